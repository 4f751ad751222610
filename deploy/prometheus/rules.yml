# Every monitor exports the same figures from Redis, so those are taken with max. The counters of a
# process are its own, so those are summed. docs/operations.md says what to do about each alert.
groups:
  - name: services
    rules:
      # A stopped container leaves DNS and takes its `up` along, so each service is named here.
      - record: winprob:replicas_up
        labels: {service: ingest}
        expr: sum({__name__=~"up|winprob_service_up", job="winprob", service="ingest"}) or vector(0)
      - record: winprob:replicas_up
        labels: {service: model}
        expr: sum({__name__=~"up|winprob_service_up", job="winprob", service="model"}) or vector(0)
      - record: winprob:replicas_up
        labels: {service: monitor}
        expr: sum({__name__=~"up|winprob_service_up", job="winprob", service="monitor"}) or vector(0)
      - record: winprob:replicas_up
        labels: {service: gateway}
        expr: sum({__name__=~"up|winprob_service_up", job="winprob", service="gateway"}) or vector(0)

      - alert: ServiceDown
        expr: winprob:replicas_up == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.service }} answers.

      - alert: ReplicaDown
        expr: up{job="winprob"} == 0 and on (service) winprob:replicas_up > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.service }} at {{ $labels.instance }} does not answer. Others do.

      - alert: ServiceRestarting
        expr: max by (service) (changes(process_start_time_seconds{job="winprob"}[10m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} has restarted {{ $value }} times in ten minutes."

      - alert: RedisAway
        expr: winprob:replicas_up{service="monitor"} > 0 unless on () winprob_pulse_timestamp_seconds
        for: 20s
        labels: {severity: critical}
        annotations:
          summary: The monitor cannot read Redis.

      - alert: RedisFilling
        expr: max(winprob_redis_memory_ratio) > 0.7
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis is at {{ $value | humanizePercentage }} of maxmemory. Ingest stops at 80%.

  - name: pipeline
    rules:
      - record: winprob:pulse_age_seconds
        expr: min(timestamp(winprob_pulse_timestamp_seconds) - winprob_pulse_timestamp_seconds)

      - alert: PipelineStale
        expr: winprob:pulse_age_seconds > 15
        for: 10s
        labels: {severity: critical}
        annotations:
          summary: No tick has passed through every service lately. Every open game is flagged stale.

      - alert: ClockSkew
        expr: winprob:pulse_age_seconds < -5
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The clock of an ingest host is ahead of Prometheus's.

      - alert: PipelineLag
        expr: histogram_quantile(0.9, sum by (le) (rate(winprob_hub_lag_seconds_bucket[2m]))) > 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A tenth of the updates leave the monitor over a second after their receipt.

      - alert: Backlog
        expr: max by (stream) (winprob_backlog_entries) > 1000
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} entries wait in the {{ $labels.stream }} streams."

      - alert: IngestPushedBack
        expr: sum by (source) (rate(winprob_ingest_pushed_back_total[1m])) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Plays from {{ $labels.source }} must wait, for Redis or for a backlog.

      - alert: MessageSetAside
        expr: >-
          sum(increase(winprob_model_set_aside_total[10m]))
          + sum(increase(winprob_monitor_set_aside_total[10m]))
          + sum(increase(winprob_hub_set_aside_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A service could not process a message. It is in the rejected stream.

      - alert: DeliveriesFailing
        expr: sum by (output) (rate(winprob_gateway_deliveries_total{outcome!="sent"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Deliveries to {{ $labels.output }} keep failing.

      - alert: WebhookGone
        expr: sum(winprob_gateway_deliveries_total{outcome="gone"}) > 0
        labels: {severity: warning}
        annotations:
          summary: A webhook has answered 410 and gets no more alerts. The gateway's log names it.

  - name: feeds
    rules:
      - alert: FeedStalled
        expr: max by (league, game_id, away, home, origin) (winprob_game_stalled) == 1
        labels: {severity: critical}
        annotations:
          summary: The feed of {{ $labels.away }} at {{ $labels.home }} ({{ $labels.game_id }}) has stalled.

      # A feed that fails before tip-off leaves no game to stall.
      - alert: FeedFailing
        expr: >-
          sum by (source) (rate(winprob_ingest_errors_total[5m])) > 0
          unless on (source) time() - winprob_ingest_last_heard_timestamp_seconds < 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} gives only errors."

      - alert: FeedLag
        expr: histogram_quantile(0.5, sum by (source, le) (rate(winprob_ingest_lag_seconds_bucket[5m]))) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Most plays from {{ $labels.source }} arrive over a minute after they happen.

  - name: forecasts
    rules:
      - alert: CalibrationDrift
        # The last value outlives a restart of the monitor, which would otherwise resolve the alert.
        expr: max by (league, pool, forecaster) (last_over_time(winprob_calibration_drifting[5m])) == 1
        labels: {severity: warning}
        annotations:
          summary: The calibration of {{ $labels.forecaster }} has drifted on {{ $labels.pool }} {{ $labels.league }} games.

      # One series across replicas, so that an alert raised as a monitor is replaced is still a rise.
      - record: winprob:alerts_raised
        expr: max by (league, kind, origin) (winprob_alerts_total{status="raised"})

      # Every game alert, of any kind. For only the rare ones, end the expression with `>= 50`.
      - alert: ExtremeSwing
        expr: max by (alert_id, kind, league, game_id, away, home, origin, text) (winprob_alert_rarity)
        labels: {severity: info}
        annotations:
          # Anyone may have named a team, and a chat reads <...> or @... as a link or a mention.
          summary: >-
            {{ $game := $labels.game_id }}
            {{- if and $labels.away $labels.home }}{{ $game = print $labels.away " at " $labels.home }}{{ end }}
            {{- print $game ": " $labels.text | reReplaceAll "[<>@]" "" }}
