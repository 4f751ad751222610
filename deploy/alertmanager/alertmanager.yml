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
    - matchers: ['alertname=~"ExtremeSwing|CalibrationDrift"']
      receiver: analysts
      group_wait: 0s

# Nothing is sent until a receiver has an integration, such as:
#   slack_configs: [{api_url: "https://hooks.slack.com/services/...", text: "{{ .CommonAnnotations.summary }}"}]
receivers:
  - name: operators
  - name: analysts
  - name: nobody

inhibit_rules:
  # The cause is enough.
  - source_matchers: ['alertname=~"ServiceDown|RedisAway"', 'service!="gateway"']
    target_matchers: ['alertname=~"PipelineStale|PipelineLag|Backlog|IngestPushedBack"']
