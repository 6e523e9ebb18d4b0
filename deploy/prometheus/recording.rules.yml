groups:
  - name: pincite-recording
    rules:
      - record: app_model:pincite_answers:rate5m
        expr: sum by (app, model) (rate(pincite_answers_total[5m]))

      - record: app_model:pincite_markers:increase5m
        expr: sum by (app, model) (increase(pincite_markers_total[5m]))

      # Dividing by `total > 0` gives no series, rather than NaN, while nothing comes in.
      - record: app_model:pincite_weak_support:ratio_rate5m
        expr: |
          sum by (app, model) (rate(pincite_markers_total{verdict="weak_support"}[5m]))
          / (sum by (app, model) (rate(pincite_markers_total[5m])) > 0)

      - record: app_model:pincite_missing_source:ratio_rate5m
        expr: |
          sum by (app, model) (rate(pincite_markers_total{verdict="missing_source"}[5m]))
          / (sum by (app, model) (rate(pincite_markers_total[5m])) > 0)

      - record: app_model:pincite_unsupported:ratio_rate5m
        expr: |
          sum by (app, model) (rate(pincite_claims_total{status="unsupported"}[5m]))
          / (sum by (app, model) (rate(pincite_claims_total{status!="not_a_claim"}[5m])) > 0)

      - record: job:pincite_align_seconds:p99_5m
        expr: histogram_quantile(0.99, sum by (job, le) (rate(pincite_align_seconds_bucket[5m])))

      - record: job:pincite_end_to_end_seconds:p99_5m
        expr: histogram_quantile(0.99, sum by (job, le) (rate(pincite_end_to_end_seconds_bucket[5m])))

      # In a rebalance, two processes may report one partition for a scrape.
      - record: topic:pincite_consumer_lag:sum
        expr: sum by (topic) (max by (topic, partition) (pincite_consumer_lag))

  - name: pincite-baseline
    interval: 1m
    rules:
      # The offset keeps a change out of the baseline that it is compared with.
      - record: app_model_verdict:pincite_markers:increase6h_offset30m
        expr: sum by (app, model, verdict) (increase(pincite_markers_total[6h] offset 30m))

      # A model with too little history of its own, such as a new one, is compared with its app's.
      - record: app_model:pincite_weak_support:baseline
        expr: |
          sum by (app, model) (app_model_verdict:pincite_markers:increase6h_offset30m{verdict="weak_support"})
          / (sum by (app, model) (app_model_verdict:pincite_markers:increase6h_offset30m) >= 200)
          or
          group by (app, model) (pincite_markers_total)
          * on (app) group_left ()
          sum by (app) (app_model_verdict:pincite_markers:increase6h_offset30m{verdict="weak_support"})
          / on (app) group_left ()
          (sum by (app) (app_model_verdict:pincite_markers:increase6h_offset30m) >= 200)
