apiVersion: 1
providers:
  - name: winprob
    folder: winprob
    type: file
    options:
      path: /etc/grafana/dashboards
