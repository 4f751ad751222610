# deploy/make-env && docker compose up -d --build
# See docs/operations.md. Every published port is on loopback.
name: winprob

x-container: &container
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}  # It rotates, which the default does not.

x-health: &health
  interval: 10s
  timeout: 5s
  start_period: 60s
  start_interval: 1s

x-open-files: &open-files
  nofile: {soft: 131072, hard: 131072}

x-service: &service
  <<: *container
  # Each service has its own name for the image. The layers are built once.
  build: {context: ., dockerfile: deploy/Dockerfile}
  env_file: [{path: .env, required: false}]  # Any WINPROB_* setting.
  depends_on:
    valkey: {condition: service_healthy}
  healthcheck:
    <<: *health
    test:
      - CMD-SHELL
      - no_proxy=127.0.0.1 python -c "from urllib.request import urlopen; urlopen('http://127.0.0.1:$$WINPROB_PORT/readyz')"

x-settings: &settings
  WINPROB_HOST: 0.0.0.0
  WINPROB_WRITE_TOKEN: ${WINPROB_WRITE_TOKEN:?run deploy/make-env}
  WINPROB_REDIS_URL: ${WINPROB_REDIS_URL:-redis://:${VALKEY_PASSWORD-}@valkey:6379}
  GRAFANA_PASSWORD: ""  # It is in .env too, and the services have no use for it.

services:
  ingest:
    <<: *service
    command: winprob ingest ${SOURCES-nba espn} mqtt://winprob@mosquitto:1883
    environment:
      <<: *settings
      WINPROB_PORT: 8001
      WINPROB_MQTT_PASSWORD: ${MQTT_WINPROB_PASSWORD-}

  model:
    <<: *service
    command: winprob model
    environment: {<<: *settings, WINPROB_PORT: 8002}

  monitor:
    <<: *service
    command: winprob monitor
    environment: {<<: *settings, WINPROB_PORT: 8003}

  gateway:
    <<: *service
    command: winprob gateway
    environment:
      <<: *settings
      WINPROB_PORT: 8000
      WINPROB_MQTT_OUT: ${WINPROB_MQTT_OUT-mqtt://winprob:${MQTT_WINPROB_PASSWORD-}@mosquitto:1883}
    ulimits: *open-files

  # One port for every replica of ingest and the gateway.
  proxy:
    <<: *container
    image: haproxy:3.2-alpine
    command: haproxy -f /usr/local/etc/haproxy/haproxy.cfg
    stop_signal: SIGTERM  # The image's own signal waits for streams, which never end.
    ports: ["127.0.0.1:8000:8080"]
    volumes: [./deploy/haproxy:/usr/local/etc/haproxy:ro]
    ulimits: *open-files
    healthcheck:
      <<: *health
      test: wget -q -O /dev/null http://127.0.0.1:8080/healthz

  valkey:
    <<: *container
    image: valkey/valkey:9.1-alpine
    user: valkey
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?run deploy/make-env}
    # The settings come on standard input, which keeps the password out of the process list.
    command:
      - sh
      - -c
      - |
        exec valkey-server - <<END
        bind 0.0.0.0
        port 6379
        requirepass $$REDISCLI_AUTH
        dir /data
        save ""
        appendonly yes
        appendfsync always
        maxmemory ${VALKEY_MAXMEMORY:-4gb}
        maxmemory-policy noeviction
        END
    stop_grace_period: 1m
    volumes: [valkey:/data]
    healthcheck:
      <<: *health
      test: valkey-cli -p 6379 ping | grep -q PONG

  mosquitto:
    <<: *container
    image: eclipse-mosquitto:2.0.22
    user: mosquitto
    environment:
      WINPROB_PASSWORD: ${MQTT_WINPROB_PASSWORD:?run deploy/make-env}
      FEED_PASSWORD: ${MQTT_FEED_PASSWORD:?run deploy/make-env}
      VIEWER_PASSWORD: ${MQTT_VIEWER_PASSWORD:?run deploy/make-env}
    command:
      - sh
      - -ec
      - |
        umask 077
        printf '%s:%s\n' winprob "$$WINPROB_PASSWORD" feed "$$FEED_PASSWORD" viewer "$$VIEWER_PASSWORD" \
          > /tmp/passwords
        mosquitto_passwd -U /tmp/passwords
        cat /mosquitto/config/acl > /tmp/acl  # Mosquitto wants a private file of its own.
        exec mosquitto -c /mosquitto/config/mosquitto.conf
    ports: ["127.0.0.1:1883:1883"]
    volumes: [./deploy/mosquitto:/mosquitto/config:ro, mosquitto:/mosquitto/data]
    healthcheck:
      <<: *health
      test: mosquitto_sub -h 127.0.0.1 -p 1883 -u viewer -P "$$VIEWER_PASSWORD" -t winprob/health -E

  prometheus:
    <<: *container
    image: prom/prometheus:v3.5.0
    environment:
      READ_TOKEN: ${WINPROB_READ_TOKEN:-}
    # Prometheus takes a token only from a file.
    entrypoint: [sh, -ec, 'echo "$$READ_TOKEN" > /tmp/read-token; exec prometheus "$$@"', sh]
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=400d
      - --storage.tsdb.retention.size=10GB
      - --web.listen-address=0.0.0.0:9090
      - --web.external-url=http://localhost:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes: [./deploy/prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    healthcheck:
      <<: *health
      test: wget -q -O /dev/null http://127.0.0.1:9090/-/ready

  alertmanager:
    <<: *container
    image: prom/alertmanager:v0.28.1
    entrypoint: [alertmanager]
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.listen-address=0.0.0.0:9093
      - --web.external-url=http://localhost:9093
      - --cluster.listen-address=
    ports: ["127.0.0.1:9093:9093"]
    volumes: [./deploy/alertmanager:/etc/alertmanager:ro, alertmanager:/alertmanager]
    healthcheck:
      <<: *health
      test: wget -q -O /dev/null http://127.0.0.1:9093/-/ready

  grafana:
    <<: *container
    image: grafana/grafana:12.2.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/make-env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/operations.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *health
      test: wget -q -O /dev/null http://127.0.0.1:3000/api/health

volumes:
  valkey:
  mosquitto:
  prometheus:
  alertmanager:
  grafana:
