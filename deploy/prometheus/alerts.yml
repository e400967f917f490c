groups:
  - name: newsfold
    rules:
      # Pods that are found by their annotations share one job, and keep their own labels.
      - alert: NewsfoldDown
        expr: |
          max by (job) (up{job=~"newsfold.*"} or up{app="newsfold"}) == 0
          or absent(up{job=~"newsfold.*"} or up{app="newsfold"} or newsfold_consumer_lag)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No newsfold service answers. Articles wait in Kafka.

      - alert: NewsfoldPaused
        expr: max by (job, cause) (newsfold_paused) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A worker has stopped consuming: {{ $labels.cause }}."

      # A backlog that is shrinking, as in a backfill, is no fault.
      - alert: NewsfoldFallingBehind
        expr: |
          sum by (job) (newsfold_consumer_lag) > 10000
          and sum by (job) (newsfold_consumer_lag) >= sum by (job) (newsfold_consumer_lag offset 5m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The backlog is not shrinking. Add workers, up to one for each partition.

      - alert: NewsfoldRejectingInput
        expr: |
          sum by (job) (rate(newsfold_rejects_total[10m]))
          > 0.05 * sum by (job) (rate(newsfold_articles_total{status!="moved"}[10m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over one message is rejected for every 20 accepted. The dead letters' headers say why.

      - alert: NewsfoldDeadLetters
        expr: sum by (job) (increase(newsfold_rejects_total[1h])) >= 100
        labels: {severity: warning}
        annotations:
          summary: Over 100 messages became dead letters in an hour. Mend the cause, then run newsfold resend.

      - alert: NewsfoldIncomplete
        expr: max by (job) (newsfold_missing_messages) > 0
        labels: {severity: critical}
        annotations:
          summary: A rebuild could not read all of its input, so articles are missing. /readyz names the gap.

      - alert: NewsfoldLabelsNotLearned
        expr: sum by (job) (increase(newsfold_labels_not_learned_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: The classifier has no room for more labels. Check what the feed sends as a label.

      - alert: NewsfoldHidingNearlyEverything
        expr: |
          sum by (job) (increase(newsfold_duplicates_total[30m]))
          > 0.9 * (sum by (job) (increase(newsfold_articles_total{status="new"}[30m])) > 100)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 90% of new articles are duplicates. Check what the crawlers send as text.

      - alert: NewsfoldRedisNearlyFull
        expr: max by (job) (newsfold_redis_memory_bytes) > 0.85 * (max by (job) (newsfold_redis_memory_limit_bytes) > 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Redis is past 85% of its limit, where work pauses. Raise the limit or shorten --retention.

      - alert: NewsfoldKeepsRecovering
        expr: sum by (job, cause) (increase(newsfold_recoveries_total[30m])) > 10
        labels: {severity: warning}
        annotations:
          summary: "Over 10 recoveries in half an hour: {{ $labels.cause }}."

      - alert: NewsfoldTopicsStale
        expr: |
          time() - max by (job) (newsfold_model_timestamp_seconds{model="topics"}) > 24 * 3600
          and sum by (job) (increase(newsfold_articles_total{status="new"}[6h])) > 1000
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Articles arrive, but topics have not been re-centered for a day.
