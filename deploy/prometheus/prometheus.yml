global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  # The rules and dashboards need this job name, and a `service` label on every series.
  # `winprob run` sets that label itself, so it needs only its one port in static_configs.
  - job_name: winprob
    authorization:
      credentials_file: /tmp/read-token
    # A name gives the address of every replica, and an address passes the services' Host check.
    dns_sd_configs:
      - {names: [ingest], port: 8001, type: A, refresh_interval: 5s}
      - {names: [model], port: 8002, type: A, refresh_interval: 5s}
      - {names: [monitor], port: 8003, type: A, refresh_interval: 5s}
      - {names: [gateway], port: 8000, type: A, refresh_interval: 5s}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
