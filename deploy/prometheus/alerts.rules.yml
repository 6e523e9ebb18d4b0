# These use recording.rules.yml. Each `runbook` is a place in pincite's docs folder.
groups:
  - name: pincite-quality
    rules:
      - alert: PinciteWeakSupportHigh
        expr: |
          app_model:pincite_weak_support:ratio_rate5m > 0.25
          and app_model:pincite_markers:increase5m >= 50
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Many markers name a source that does not support the claim.
          description: "{{ $value | humanizePercentage }} of the markers of {{ $labels.app }} on {{ $labels.model }} are weak."
          runbook: docs/monitoring.md#pinciteweaksupporthigh

      - alert: PinciteWeakSupportAboveBaseline
        expr: |
          app_model:pincite_weak_support:ratio_rate5m > 1.5 * app_model:pincite_weak_support:baseline
          and app_model:pincite_weak_support:ratio_rate5m > 0.05 + app_model:pincite_weak_support:baseline
          and app_model:pincite_markers:increase5m >= 50
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Citations have become worse than they were.
          description: "The weak-support rate of {{ $labels.app }} on {{ $labels.model }} has risen to {{ $value | humanizePercentage }}."
          runbook: docs/monitoring.md#pinciteweaksupportabovebaseline

      - alert: PinciteMissingSources
        expr: |
          app_model:pincite_missing_source:ratio_rate5m > 0.02
          and app_model:pincite_markers:increase5m >= 50
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Answers cite sources that they were not given.
          description: "{{ $value | humanizePercentage }} of the markers of {{ $labels.app }} on {{ $labels.model }} name no source."
          runbook: docs/monitoring.md#pincitemissingsources

  - name: pincite-delivery
    rules:
      - alert: PinciteLatencyHigh
        expr: job:pincite_end_to_end_seconds:p99_5m > 2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Citations arrive late.
          description: "The p99 from an answer to its citation event is {{ $value | humanizeDuration }}."
          runbook: docs/monitoring.md#pincitelatencyhigh

      - alert: PinciteLagGrowing
        expr: topic:pincite_consumer_lag:sum > 1000 and deriv(topic:pincite_consumer_lag:sum[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Records arrive faster than they are processed.
          description: "{{ $value | humanize }} records wait on {{ $labels.topic }}, and the number is growing."
          runbook: docs/monitoring.md#pincitelaggrowing

      # The second half sees a reason whose series begins above zero, as when a process
      # refuses a record before its first scrape.
      - alert: PinciteDeadLetters
        expr: |
          sum by (job, reason) (
            increase(pincite_dead_letters_total[15m]) > 0
            or (pincite_dead_letters_total > 0 unless last_over_time(pincite_dead_letters_total[1h] offset 15m))
          )
        labels:
          severity: warning
        annotations:
          summary: Records are being refused.
          description: "{{ $labels.job }} has dead-lettered records as {{ $labels.reason }} in the last 15 minutes."
          runbook: docs/monitoring.md#pincitedeadletters

      - alert: PinciteStalled
        expr: |
          sum without (topic, partition) (pincite_consumer_lag) > 0
          and rate(pincite_committed_records_total[2m]) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: A process has records waiting and commits none.
          description: "{{ $labels.job }} at {{ $labels.instance }} has made no progress for 4 minutes."
          runbook: docs/monitoring.md#pincitestalled

      - alert: PinciteNotReady
        expr: pincite_ready == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: A process is running but cannot consume.
          description: "{{ $labels.job }} at {{ $labels.instance }} has not been ready for 5 minutes."
          runbook: docs/monitoring.md#pincitenotready

      - alert: PinciteWorkerAbsent
        expr: absent(pincite_build_info{role="worker"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No worker is running.
          description: Prometheus can scrape no worker, so answers are not being checked.
          runbook: docs/monitoring.md#pinciteworkerabsent

      # Analytics is optional, so it is missed only where it has run in the last day.
      - alert: PinciteAnalyticsAbsent
        expr: |
          absent(pincite_build_info{role="analytics"})
          and on () max_over_time(pincite_build_info{role="analytics"}[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No analytics process is running.
          description: Prometheus can scrape no analytics process, so document figures stand still.
          runbook: docs/monitoring.md#pinciteanalyticsabsent
