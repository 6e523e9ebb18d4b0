# These use recording.rules.yml. Each `runbook` is a place in pincite's docs folder.
# Audit, traces and export-scores have a consumer's series under their own prefixes, hence the selectors for several names.
groups:
  - name: pincite-quality
    rules:
      # Only for what is broken from the start, and so has no better baseline.
      - alert: PinciteWeakSupportHigh
        expr: |
          app_model:pincite_weak_support:ratio_rate5m > 0.3
          and app_model:pincite_markers:increase5m >= 50
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Many markers name a source that does not back the claim.
          description: "{{ $value | humanizePercentage }} of the markers of {{ $labels.app }} on {{ $labels.model }} are weak."
          runbook: docs/monitoring.md#pinciteweaksupporthigh

      - alert: PinciteContradictedAboveBaseline
        expr: sum without (signal) (signal:pincite_flagged:ratio_recent and signal:pincite_flagged:rise{signal="contradicted"} > 0.02)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: More claims contradict their sources than usual.
          description: "The contradicted rate of {{ $labels.app }} on {{ $labels.model }}{{ with $labels.variant }} ({{ . }}){{ end }} has risen to {{ $value | humanizePercentage }}."
          runbook: docs/monitoring.md#pincitecontradictedabovebaseline

      - alert: PinciteUnsupportedAboveBaseline
        expr: sum without (signal) (signal:pincite_flagged:ratio_recent and signal:pincite_flagged:rise{signal="not_found"} > 0.05)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: More claims than usual are not in their sources.
          description: "The not-found rate of {{ $labels.app }} on {{ $labels.model }}{{ with $labels.variant }} ({{ . }}){{ end }} has risen to {{ $value | humanizePercentage }}."
          runbook: docs/monitoring.md#pinciteunsupportedabovebaseline

      - alert: PinciteUncitedAboveBaseline
        expr: sum without (signal) (signal:pincite_flagged:ratio_recent and signal:pincite_flagged:rise{signal="uncited"} > 0.05)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: More claims lack a marker than usual.
          description: "The uncited rate of {{ $labels.app }} on {{ $labels.model }}{{ with $labels.variant }} ({{ . }}){{ end }} has risen to {{ $value | humanizePercentage }}."
          runbook: docs/monitoring.md#pinciteuncitedabovebaseline

      - alert: PinciteWeakSupportAboveBaseline
        expr: sum without (signal) (signal:pincite_flagged:ratio_recent and signal:pincite_flagged:rise{signal="weak_support"} > 0.05)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Citations have become worse than they were.
          description: "The weak-support rate of {{ $labels.app }} on {{ $labels.model }}{{ with $labels.variant }} ({{ . }}){{ end }} has risen to {{ $value | humanizePercentage }}."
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
            increase({__name__=~"pincite_(audit_|traces_|scores_)?dead_letters_total"}[15m]) > 0
            or ({__name__=~"pincite_(audit_|traces_|scores_)?dead_letters_total"} > 0
              unless last_over_time({__name__=~"pincite_(audit_|traces_|scores_)?dead_letters_total"}[1h] offset 15m))
          )
        labels:
          severity: warning
        annotations:
          summary: Records are being refused.
          description: "{{ $labels.job }} has dead-lettered records as {{ $labels.reason }} in the last 15 minutes."
          runbook: docs/monitoring.md#pincitedeadletters

      - alert: PinciteRecordsSkipped
        expr: |
          sum by (job, topic) (
            increase(pincite_records_skipped_total[15m]) > 0
            or (pincite_records_skipped_total > 0
              unless last_over_time(pincite_records_skipped_total[1h] offset 15m))
          )
        labels:
          severity: critical
        annotations:
          summary: Retention removed records before they were read.
          description: "{{ $labels.job }} has lost records of {{ $labels.topic }} in the last 15 minutes."
          runbook: docs/monitoring.md#pinciterecordsskipped

      # By age, or by place in a log whose start has begun to move.
      - alert: PinciteRetentionNear
        expr: |
          group by (job, topic) (
            time() - pincite_oldest_unread_timestamp_seconds
              > pincite_retention_seconds / 2
            or {__name__=~"pincite_(audit_|traces_|scores_)?consumer_lag"}
              > pincite_retention_headroom_records
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Retention will soon remove records that are unread.
          description: "{{ $labels.job }} is behind by more than half of what {{ $labels.topic }} keeps."
          runbook: docs/monitoring.md#pinciteretentionnear

      - alert: PinciteTopicRemade
        expr: |
          sum by (job, topic) (
            increase(pincite_topics_remade_total[15m]) > 0
            or (pincite_topics_remade_total > 0
              unless last_over_time(pincite_topics_remade_total[1h] offset 15m))
          )
        labels:
          severity: warning
        annotations:
          summary: A topic was deleted and made again.
          description: "{{ $labels.job }} reads {{ $labels.topic }} from its start. What was unread in the old one is lost."
          runbook: docs/monitoring.md#pincitetopicremade

      - alert: PinciteStalled
        expr: |
          sum without (topic, partition) ({__name__=~"pincite_(audit_)?consumer_lag"}) > 0
          and rate({__name__=~"pincite_(audit_)?committed_records_total"}[2m]) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: A process has records waiting and commits none.
          description: "{{ $labels.job }} at {{ $labels.instance }} has made no progress for 4 minutes."
          runbook: docs/monitoring.md#pincitestalled

      - alert: PinciteNotReady
        expr: '{__name__=~"pincite_(audit_|traces_|scores_)?ready"} == 0'
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: A process is running but cannot consume.
          description: "{{ $labels.job }} at {{ $labels.instance }} has not been ready for 5 minutes."
          runbook: docs/monitoring.md#pincitenotready

      - alert: PinciteWorkerAbsent
        expr: absent(role:pincite_processes:count{role="worker"})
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
          absent(role:pincite_processes:count{role="analytics"})
          and on () max_over_time(role:pincite_processes:count{role="analytics"}[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No analytics process is running.
          description: Prometheus can scrape no analytics process, so document figures stand still.
          runbook: docs/monitoring.md#pinciteanalyticsabsent

      - alert: PinciteServiceAbsent
        expr: max_over_time(role:pincite_processes:count{role=~"audit|serve|traces|scores-.+"}[1d]) unless role:pincite_processes:count
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: An optional service has stopped.
          description: "Prometheus can scrape no {{ $labels.role }} process, though one ran in the last day."
          runbook: docs/monitoring.md#pinciteserviceabsent

      - alert: PinciteAuditBehind
        expr: topic:pincite_audit_consumer_lag:sum > 1000 and deriv(topic:pincite_audit_consumer_lag:sum[15m]) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Second opinions fall behind.
          description: "{{ $value | humanize }} records wait for audit on {{ $labels.topic }}, and the number is growing."
          runbook: docs/monitoring.md#pinciteauditbehind

      - alert: PinciteServeErrors
        expr: |
          sum by (job) (rate(pincite_http_requests_total{route=~"/cite|/annotate|/repair", code=~"5.."}[5m]))
          / sum by (job) (rate(pincite_http_requests_total{route=~"/cite|/annotate|/repair"}[5m])) > 0.05
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The HTTP service fails or turns away requests.
          description: "{{ $value | humanizePercentage }} of the requests to {{ $labels.job }} get no result, through no fault of theirs."
          runbook: docs/monitoring.md#pinciteserveerrors

      - alert: PinciteOpinionsFailing
        expr: |
          sum by (job) (increase({__name__=~"pincite_(opinions|audit)_failed_total"}[15m]))
          / (sum by (job) (increase({__name__=~"pincite_(audit_)?answers_total"}[15m])) >= 20) > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Second opinions fail.
          description: "{{ $value | humanizePercentage }} of the answers of {{ $labels.job }} have a claim without its second opinion."
          runbook: docs/monitoring.md#pinciteopinionsfailing

      - alert: PinciteLlmAway
        expr: max by (job) ({__name__=~"pincite_(audit_)?llm_away"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The LLM judge cannot be reached.
          description: "The endpoint that {{ $labels.job }} asks has been away for 5 minutes."
          runbook: docs/monitoring.md#pincitellmaway

      - alert: PinciteArchiveUnavailable
        expr: min by (job) (pincite_archive_available) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The archive takes nothing in.
          description: "{{ $labels.job }} has been unable to use its database for 5 minutes."
          runbook: docs/monitoring.md#pincitearchiveunavailable

      - alert: PinciteArchiveBehind
        expr: max by (job) (pincite_archive_lag > 1000 and deriv(pincite_archive_lag[5m]) > 0)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The archive falls behind.
          description: "{{ $value | humanize }} records wait for the archive, and the number is growing."
          runbook: docs/monitoring.md#pincitearchivebehind

      # Slower than PinciteStalled, because an open trace rightly holds its offset for up to 5 minutes.
      - alert: PinciteTracingStalled
        expr: |
          sum without (topic, partition) ({__name__=~"pincite_(traces|scores)_consumer_lag"}) > 0
          and rate({__name__=~"pincite_(traces|scores)_committed_records_total"}[10m]) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Spans or scores are held up.
          description: "{{ $labels.job }} at {{ $labels.instance }} has records waiting and commits none."
          runbook: docs/monitoring.md#pincitetracingstalled

      - alert: PinciteTracesClosedEarly
        expr: sum by (job) (increase(pincite_traces_closed_early_total[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Traces are closed before all their spans have come.
          description: "{{ $labels.job }} has lacked the memory to wait for spans in the last 15 minutes."
          runbook: docs/monitoring.md#pincitetracesclosedearly

      - alert: PinciteTracesWithoutContent
        expr: |
          sum by (job) (increase(pincite_traces_unanswered_total{cause="no_content"}[15m])) > 0
          unless sum by (job) (increase(pincite_traces_answers_total[15m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Traces arrive, but none holds an answer.
          description: "The model calls that reach {{ $labels.job }} have no messages, so nothing is checked."
          runbook: docs/monitoring.md#pincitetraceswithoutcontent
