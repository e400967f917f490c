# The whole system on one machine, reachable from that machine only. See docs/deploy.md.
name: newsfold

services:
  kafka:
    image: apache/kafka:4.3.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # For an input topic that a producer creates: as long as newsfold keeps articles, so that it can rebuild.
      KAFKA_LOG_RETENTION_HOURS: 888
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  redis:
    image: valkey/valkey:9.1
    restart: unless-stopped
    command: [valkey-server, --appendonly, "yes", --maxmemory, "${REDIS_MAXMEMORY:-2gb}", --maxmemory-policy, noeviction]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 5s
      start_period: 60s

  newsfold:
    build: {context: .., dockerfile: deploy/Dockerfile}
    restart: unless-stopped
    init: true
    stop_grace_period: 45s
    ports: ["127.0.0.1:9400:9400"]
    environment:
      NEWSFOLD_KAFKA: kafka:19092
      NEWSFOLD_REDIS: redis://redis:6379
      NEWSFOLD_WORKERS: ${NEWSFOLD_WORKERS:-2}
      NEWSFOLD_TOKEN: ${NEWSFOLD_TOKEN:?choose a password for the console}
    depends_on:
      kafka: {condition: service_healthy}
      redis: {condition: service_healthy}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for the Grafana user admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/newsfold.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/newsfold.json:/etc/grafana/dashboards/newsfold.json:ro
      - grafana:/var/lib/grafana

volumes:
  kafka:
  redis:
  prometheus:
  grafana:
