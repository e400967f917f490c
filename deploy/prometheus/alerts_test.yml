# For `promtool test rules`. In each case the job "newsfold" has the fault, and "newsfold-calm" comes close.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="newsfold", instance="a"}', values: 1 1 0x10}
      - {series: 'up{job="newsfold-calm", instance="a"}', values: 0x12}
      - {series: 'up{job="newsfold-calm", instance="b"}', values: 1x12}
      - {series: 'newsfold_paused{job="newsfold", cause="redis_full"}', values: 1x12}
      - {series: 'newsfold_paused{job="newsfold-calm", cause="redis_full"}', values: 0x6 1x5}
    alert_rule_test:
      - {eval_time: 3m, alertname: NewsfoldDown}
      - eval_time: 5m
        alertname: NewsfoldDown
        exp_alerts:
          - exp_labels: {job: newsfold, severity: critical}
            exp_annotations: {summary: No newsfold service answers. Articles wait in Kafka.}
      - eval_time: 10m
        alertname: NewsfoldPaused
        exp_alerts:
          - exp_labels: {job: newsfold, cause: redis_full, severity: critical}
            exp_annotations: {summary: "A worker has stopped consuming: redis_full."}

  # Under the annotations of kubernetes/newsfold.yml, beside another program's pod that is down.
  - interval: 1m
    input_series:
      - {series: 'up{job="kubernetes-pods", app="newsfold"}', values: 1x6 0x6}
      - {series: 'up{job="kubernetes-pods", app="other"}', values: 0x6 1x6}
    alert_rule_test:
      - {eval_time: 5m, alertname: NewsfoldDown}
      - eval_time: 12m
        alertname: NewsfoldDown
        exp_alerts:
          - exp_labels: {job: kubernetes-pods, severity: critical}
            exp_annotations: {summary: No newsfold service answers. Articles wait in Kafka.}

  # Scraped under a name of the operator's own.
  - interval: 1m
    input_series:
      - {series: 'newsfold_consumer_lag{job="news"}', values: 0x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: NewsfoldDown}

  - interval: 1m
    input_series:
      - {series: 'newsfold_rejects_total{job="newsfold", reason="malformed"}', values: 0x5 150x15}
      - {series: 'newsfold_rejects_total{job="newsfold-calm", reason="malformed"}', values: 0x5 50x15}
      - {series: 'newsfold_missing_messages{job="newsfold"}', values: 765x20}
      - {series: 'newsfold_missing_messages{job="newsfold-calm"}', values: 0x20}
      - {series: 'newsfold_labels_not_learned_total{job="newsfold"}', values: 0+1x20}
      - {series: 'newsfold_labels_not_learned_total{job="newsfold-calm"}', values: 7x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: NewsfoldDeadLetters
        exp_alerts:
          - exp_labels: {job: newsfold, severity: warning}
            exp_annotations:
              summary: Over 100 messages became dead letters in an hour. Mend the cause, then run newsfold resend.
      - eval_time: 20m
        alertname: NewsfoldIncomplete
        exp_alerts:
          - exp_labels: {job: newsfold, severity: critical}
            exp_annotations:
              summary: A rebuild could not read all of its input, so articles are missing. /readyz names the gap.
      - eval_time: 20m
        alertname: NewsfoldLabelsNotLearned
        exp_alerts:
          - exp_labels: {job: newsfold, severity: warning}
            exp_annotations:
              summary: The classifier has no room for more labels. Check what the feed sends as a label.

  # With no target at all, as when the last pod is gone.
  - interval: 1m
    alert_rule_test:
      - eval_time: 5m
        alertname: NewsfoldDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No newsfold service answers. Articles wait in Kafka.}

  - interval: 1m
    input_series:
      - {series: 'newsfold_consumer_lag{job="newsfold"}', values: 20000+100x40}
      - {series: 'newsfold_consumer_lag{job="newsfold-calm"}', values: 900000-1000x40}
      - {series: 'newsfold_articles_total{job="newsfold", status="new"}', values: 0+100x40}
      - {series: 'newsfold_articles_total{job="newsfold", status="moved"}', values: 0+900x40}
      - {series: 'newsfold_articles_total{job="newsfold-calm", status="new"}', values: 0+100x40}
      - {series: 'newsfold_rejects_total{job="newsfold", reason="malformed"}', values: 0+6x40}
      - {series: 'newsfold_rejects_total{job="newsfold-calm", reason="malformed"}', values: 0+4x40}
      - {series: 'newsfold_duplicates_total{job="newsfold"}', values: 0+95x40}
      - {series: 'newsfold_duplicates_total{job="newsfold-calm"}', values: 0+85x40}
      - {series: 'newsfold_redis_memory_bytes{job="newsfold"}', values: 90x40}
      - {series: 'newsfold_redis_memory_limit_bytes{job="newsfold"}', values: 100x40}
      - {series: 'newsfold_redis_memory_bytes{job="newsfold-calm"}', values: 90x40}
      - {series: 'newsfold_redis_memory_limit_bytes{job="newsfold-calm"}', values: 0x40}
      - {series: 'newsfold_recoveries_total{job="newsfold", cause="rollback"}', values: 0+1x40}
      - {series: 'newsfold_recoveries_total{job="newsfold-calm", cause="rollback"}', values: 0x20 4x20}
    alert_rule_test:
      - eval_time: 30m
        alertname: NewsfoldFallingBehind
        exp_alerts:
          - exp_labels: &warning {job: newsfold, severity: warning}
            exp_annotations: {summary: "The backlog is not shrinking. Add workers, up to one for each partition."}
      - eval_time: 30m
        alertname: NewsfoldRejectingInput
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: Over one message is rejected for every 20 accepted. The dead letters' headers say why.
      - eval_time: 30m
        alertname: NewsfoldHidingNearlyEverything
        exp_alerts:
          - exp_labels: *warning
            exp_annotations: {summary: Over 90% of new articles are duplicates. Check what the crawlers send as text.}
      - eval_time: 30m
        alertname: NewsfoldRedisNearlyFull
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: Redis is past 85% of its limit, where work pauses. Raise the limit or shorten --retention.
      - eval_time: 30m
        alertname: NewsfoldKeepsRecovering
        exp_alerts:
          - exp_labels: {job: newsfold, cause: rollback, severity: warning}
            exp_annotations: {summary: "Over 10 recoveries in half an hour: rollback."}

  - interval: 5m
    input_series:
      - {series: 'newsfold_model_timestamp_seconds{job="newsfold", model="topics"}', values: 1x310}
      - {series: 'newsfold_articles_total{job="newsfold", status="new"}', values: 0+100x310}
      - {series: 'newsfold_model_timestamp_seconds{job="newsfold-calm", model="topics"}', values: 1x310}
      - {series: 'newsfold_articles_total{job="newsfold-calm", status="new"}', values: 0+1x310}
    alert_rule_test:
      - {eval_time: 23h, alertname: NewsfoldTopicsStale}
      - eval_time: 25h
        alertname: NewsfoldTopicsStale
        exp_alerts:
          - exp_labels: *warning
            exp_annotations: {summary: "Articles arrive, but topics have not been re-centered for a day."}
