route:
  receiver: operators
  group_by: [alertname, league]
  group_wait: 10s
  group_interval: 1m
  routes:
    # Rehearsals show in Alertmanager, and wake nobody.
    - matchers: ['origin=~"simulated|replay"']
      receiver: nobody
    - matchers: ['pool=~"simulated|preseason"']
      receiver: nobody
    # A swing happens once and has no end. It is sent at once and alone, and its next notification, which
    # would say "resolved", is put off until Alertmanager has forgotten the first, which takes five days at most.
    - matchers: ['alertname="ExtremeSwing"']
      receiver: analysts
      group_by: [alertname, league, alert_id]
      group_wait: 0s
      group_interval: 6d
    - matchers: ['alertname="CalibrationDrift"']
      receiver: analysts
      group_wait: 0s

# Nothing is sent until a receiver has an integration, such as:
#   webhook_configs: [{url: "https://example.com/hook"}]
#   slack_configs:
#     - api_url: https://hooks.slack.com/services/...
#       title: "{{ .CommonLabels.alertname }}"
#       text: "{{ range .Alerts }}{{ .Annotations.summary }}\n{{ end }}"
receivers:
  - name: operators
  - name: analysts
  - name: nobody

inhibit_rules:
  # The cause is enough.
  - source_matchers: ['alertname=~"ServiceDown|RedisAway"', 'service!="gateway"']
    target_matchers: ['alertname=~"PipelineStale|PipelineLag|Backlog|IngestPushedBack"']
