# Cases for `promtool test rules`. A sample is ten seconds, so x11 is two minutes.
rule_files: [../../deploy/prometheus/rules.yml]
evaluation_interval: 10s

tests:
  - name: separate services die by failing a scrape, or by leaving DNS
    interval: 10s
    input_series:
      - {series: 'up{job="winprob", service="ingest", instance="a"}', values: 1x30}
      - {series: 'up{job="winprob", service="model", instance="b"}', values: 1x11 stale}
      - {series: 'up{job="winprob", service="monitor", instance="c"}', values: 1x30}
      - {series: 'up{job="winprob", service="monitor", instance="d"}', values: 1x11 0x18}
      - {series: 'up{job="winprob", service="gateway", instance="e"}', values: 1x11 0x18}
    alert_rule_test:
      - {eval_time: 2m20s, alertname: ServiceDown, exp_alerts: []}
      - {eval_time: 2m20s, alertname: ReplicaDown, exp_alerts: []}
      - eval_time: 4m
        alertname: ServiceDown
        exp_alerts:
          - exp_labels: {severity: critical, service: model}
            exp_annotations: {summary: No replica of model answers.}
          - exp_labels: {severity: critical, service: gateway}
            exp_annotations: {summary: No replica of gateway answers.}
      - eval_time: 4m
        alertname: ReplicaDown
        exp_alerts:
          - exp_labels: {severity: warning, job: winprob, service: monitor, instance: d}
            exp_annotations: {summary: The monitor at d does not answer. Others do.}

  - name: under run, one child dies and then the whole of it
    interval: 10s
    input_series:
      - {series: 'up{job="winprob"}', values: 1x23 0x18}
      - {series: 'winprob_service_up{job="winprob", service="ingest"}', values: 1x23 stale}
      - {series: 'winprob_service_up{job="winprob", service="model"}', values: 1x11 0x11 stale}
      - {series: 'winprob_service_up{job="winprob", service="monitor"}', values: 1x23 stale}
      - {series: 'winprob_service_up{job="winprob", service="gateway"}', values: 1x23 stale}
    alert_rule_test:
      - {eval_time: 1m50s, alertname: ServiceDown, exp_alerts: []}
      - eval_time: 3m
        alertname: ServiceDown
        exp_alerts:
          - exp_labels: {severity: critical, service: model}
            exp_annotations: {summary: No replica of model answers.}
      - {eval_time: 6m, alertname: ReplicaDown, exp_alerts: []}
    promql_expr_test:
      - expr: count(ALERTS{alertname="ServiceDown", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{value: 4}]

  - name: a service that restarts between scrapes
    interval: 10s
    input_series:
      - {series: 'process_start_time_seconds{job="winprob", service="model"}', values: 1x5 2x5 3x5 4x5}
      - {series: 'process_start_time_seconds{job="another"}', values: 1+1x30}
    alert_rule_test:
      - {eval_time: 2m30s, alertname: ServiceRestarting, exp_alerts: []}
      - eval_time: 3m
        alertname: ServiceRestarting
        exp_alerts:
          - exp_labels: {severity: warning, service: model}
            exp_annotations: {summary: model has restarted 3 times in ten minutes.}

  - name: Redis goes away, and then the monitor
    interval: 10s
    input_series:
      - {series: 'up{job="winprob", service="monitor"}', values: 1x23 0x11}
      - {series: winprob_pulse_timestamp_seconds, values: 0+10x11 stale}
    alert_rule_test:
      - {eval_time: 2m10s, alertname: RedisAway, exp_alerts: []}
      - eval_time: 3m
        alertname: RedisAway
        exp_alerts:
          - exp_labels: {severity: critical, service: monitor}
            exp_annotations: {summary: The monitor cannot read Redis.}
      - {eval_time: 5m, alertname: RedisAway, exp_alerts: []}

  - name: figures from Redis are not doubled by a second monitor
    interval: 10s
    input_series:
      - {series: 'winprob_redis_memory_ratio{instance="a"}', values: 0.6x35 0.75x40}
      - {series: 'winprob_redis_memory_ratio{instance="b"}', values: 0.6x35 0.75x40}
      - {series: 'winprob_backlog_entries{stream="plays", instance="a"}', values: 900x35 2500x40}
      - {series: 'winprob_backlog_entries{stream="plays", instance="b"}', values: 900x35 2500x40}
    alert_rule_test:
      - {eval_time: 5m50s, alertname: RedisFilling, exp_alerts: []}
      - {eval_time: 5m50s, alertname: Backlog, exp_alerts: []}
      - eval_time: 12m
        alertname: RedisFilling
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Redis is at 75% of maxmemory. Ingest stops at 80%.}
      - eval_time: 12m
        alertname: Backlog
        exp_alerts:
          - exp_labels: {severity: warning, stream: plays}
            exp_annotations: {summary: 2500 entries wait in the plays streams.}

  - name: the pulse stops, and comes back from a clock that is ahead
    interval: 10s
    input_series:
      - {series: winprob_pulse_timestamp_seconds, values: 0+10x11 110x11 270+10x11}
    alert_rule_test:
      - {eval_time: 2m, alertname: PipelineStale, exp_alerts: []}
      - eval_time: 2m30s
        alertname: PipelineStale
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No tick has passed through every service lately. Every open game is flagged stale.
      - {eval_time: 3m50s, alertname: ClockSkew, exp_alerts: []}
      - eval_time: 5m30s
        alertname: ClockSkew
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The clock of an ingest host is ahead of Prometheus's.}

  - name: the pipeline and a feed turn slow after ten minutes
    interval: 10s
    input_series:
      - {series: 'winprob_hub_lag_seconds_bucket{le="1.0"}', values: 0+10x60 600x90}
      - {series: 'winprob_hub_lag_seconds_bucket{le="5.0"}', values: 0+10x150}
      - {series: 'winprob_hub_lag_seconds_bucket{le="+Inf"}', values: 0+10x150}
      - {series: 'winprob_ingest_lag_seconds_bucket{source="nba", le="60.0"}', values: 0+1x60 60x90}
      - {series: 'winprob_ingest_lag_seconds_bucket{source="nba", le="120.0"}', values: 0+1x150}
      - {series: 'winprob_ingest_lag_seconds_bucket{source="nba", le="+Inf"}', values: 0+1x150}
    alert_rule_test:
      - {eval_time: 10m, alertname: PipelineLag, exp_alerts: []}
      - {eval_time: 10m, alertname: FeedLag, exp_alerts: []}
      - eval_time: 14m
        alertname: PipelineLag
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A tenth of the updates leave the monitor over a second after their receipt.}
      - eval_time: 20m
        alertname: FeedLag
        exp_alerts:
          - exp_labels: {severity: warning, source: nba}
            exp_annotations: {summary: Most plays from nba arrive over a minute after they happen.}

  - name: one failure is no alert, and failures that go on are
    interval: 10s
    input_series:
      - {series: 'winprob_ingest_pushed_back_total{source="http"}', values: 0x5 1x83 2+4x90}
      - {series: 'winprob_gateway_deliveries_total{output="webhook", outcome="failed"}', values: 0x5 1x83 2+1x90}
      - {series: 'winprob_gateway_deliveries_total{output="mqtt", outcome="sent"}', values: 0+5x180}
    alert_rule_test:
      - {eval_time: 2m, alertname: IngestPushedBack, exp_alerts: []}
      - {eval_time: 12m, alertname: DeliveriesFailing, exp_alerts: []}
      - eval_time: 17m
        alertname: IngestPushedBack
        exp_alerts:
          - exp_labels: {severity: critical, source: http}
            exp_annotations: {summary: "Plays from http must wait, for Redis or for a backlog."}
      - eval_time: 26m
        alertname: DeliveriesFailing
        exp_alerts:
          - exp_labels: {severity: warning, output: webhook}
            exp_annotations: {summary: Deliveries to webhook keep failing.}

  - name: a webhook that is gone is an alert until the gateway restarts
    interval: 10s
    input_series:
      - {series: 'winprob_gateway_deliveries_total{output="webhook", outcome="failed"}', values: 1x180}
      - {series: 'winprob_gateway_deliveries_total{output="webhook", outcome="gone"}', values: _x6 1x120 stale}
    alert_rule_test:
      - {eval_time: 30s, alertname: WebhookGone, exp_alerts: []}
      - eval_time: 20m
        alertname: WebhookGone
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A webhook has answered 410 and gets no more alerts. The gateway's log names it.}
      - {eval_time: 23m, alertname: WebhookGone, exp_alerts: []}

  - name: a single message set aside is an alert, and refusals are not
    interval: 10s
    input_series:
      - {series: winprob_model_rejected_total, values: 0+1x90}
      - {series: winprob_model_set_aside_total, values: 0x90}
      - {series: winprob_monitor_set_aside_total, values: 0x11 1x78}
      - {series: winprob_hub_set_aside_total, values: 0x90}
    alert_rule_test:
      - {eval_time: 1m50s, alertname: MessageSetAside, exp_alerts: []}
      - eval_time: 2m
        alertname: MessageSetAside
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A service could not process a message. It is in the rejected stream.}
      - {eval_time: 13m, alertname: MessageSetAside, exp_alerts: []}

  - name: nba has never answered, and espn fails now and then
    interval: 10s
    input_series:
      - {series: 'winprob_ingest_errors_total{source="nba", cause="connection"}', values: 1+1x60}
      - {series: 'winprob_ingest_errors_total{source="espn", cause="connection"}', values: 1+1x60}
      - {series: 'winprob_ingest_last_heard_timestamp_seconds{source="espn"}', values: 0+10x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: FeedFailing, exp_alerts: []}
      - eval_time: 10m
        alertname: FeedFailing
        exp_alerts:
          - exp_labels: {severity: warning, source: nba}
            exp_annotations: {summary: nba gives only errors.}

  - name: a stall and a drift are one alert each, however many monitors report them
    interval: 10s
    input_series:
      - {series: 'winprob_game_stalled{league="wnba", game_id="1", away="LAL", home="BOS", origin="live", instance="a"}', values: 0x5 1x5 stale}
      - {series: 'winprob_game_stalled{league="wnba", game_id="1", away="LAL", home="BOS", origin="live", instance="b"}', values: 0x5 1x5 stale}
      - {series: 'winprob_calibration_drifting{league="wnba", pool="real", forecaster="espn", instance="a"}', values: 0x5 1x5 stale}
      - {series: 'winprob_calibration_drifting{league="wnba", pool="real", forecaster="espn", instance="b"}', values: 0x5 1x5 stale}
      - {series: 'winprob_calibration_drifting{league="nba", pool="real", forecaster="espn", instance="a"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 50s, alertname: FeedStalled, exp_alerts: []}
      - {eval_time: 50s, alertname: CalibrationDrift, exp_alerts: []}
      - eval_time: 1m
        alertname: FeedStalled
        exp_alerts:
          - exp_labels: {severity: critical, league: wnba, game_id: "1", away: LAL, home: BOS, origin: live}
            exp_annotations: {summary: The feed of LAL at BOS (1) has stalled.}
      - eval_time: 3m  # The monitors have been away for a minute.
        alertname: CalibrationDrift
        exp_alerts:
          - exp_labels: {severity: warning, league: wnba, pool: real, forecaster: espn}
            exp_annotations: {summary: The calibration of espn has drifted on real wnba games.}

  - name: a game alert, once however many monitors export it, and only while one does
    interval: 10s
    input_series:
      - series: 'winprob_alert_rarity{alert_id="a", kind="swing", league="wnba", game_id="1", away="<!here>", home="BOS", origin="live", text="It swung.", instance="a"}'
        values: _x5 40x6 stale
      - series: 'winprob_alert_rarity{alert_id="a", kind="swing", league="wnba", game_id="1", away="<!here>", home="BOS", origin="live", text="It swung.", instance="b"}'
        values: _x5 40x12 stale
      - series: 'winprob_alert_rarity{alert_id="b", kind="upset", league="fiba", game_id="2", origin="live", text="It was won."}'
        values: _x23 12x2 stale
    alert_rule_test:
      - {eval_time: 30s, alertname: ExtremeSwing, exp_alerts: []}
      - eval_time: 1m30s
        alertname: ExtremeSwing
        exp_alerts:
          - exp_labels: {severity: info, alert_id: a, kind: swing, league: wnba, game_id: "1", away: <!here>, home: BOS, origin: live, text: It swung.}
            exp_annotations: {summary: "!here at BOS: It swung."}
      - eval_time: 4m
        alertname: ExtremeSwing
        exp_alerts:
          - exp_labels: {severity: info, alert_id: b, kind: upset, league: fiba, game_id: "2", origin: live, text: It was won.}
            exp_annotations: {summary: "2: It was won."}
      - {eval_time: 5m, alertname: ExtremeSwing, exp_alerts: []}
