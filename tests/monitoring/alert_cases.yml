# For `promtool test rules`. Series have one sample a minute.
rule_files:
  - ../../deploy/prometheus/recording.rules.yml
  - ../../deploy/prometheus/alerts.rules.yml
evaluation_interval: 1m
group_eval_order: [pincite-recording, pincite-baseline, pincite-quality, pincite-delivery]

tests:
  - name: a high weak-support rate fires, summed over workers, but only with volume
    interval: 1m
    input_series:
      - {series: 'pincite_markers_total{app="legal",model="bad",verdict="ok",instance="a"}', values: 0+60x20}
      - {series: 'pincite_markers_total{app="legal",model="bad",verdict="weak_support",instance="b"}', values: 0+40x20}
      - {series: 'pincite_markers_total{app="legal",model="good",verdict="ok"}', values: 0+90x20}
      - {series: 'pincite_markers_total{app="legal",model="good",verdict="weak_support"}', values: 0+10x20}
      - {series: 'pincite_markers_total{app="legal",model="rare",verdict="weak_support"}', values: 0+2x20}
      - {series: 'pincite_markers_total{app="legal",model="idle",verdict="weak_support"}', values: 0+0x20}
    alert_rule_test:
      - {alertname: PinciteWeakSupportHigh, eval_time: 4m}
      - alertname: PinciteWeakSupportHigh
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, app: legal, model: bad}
            exp_annotations:
              summary: Many markers name a source that does not support the claim.
              description: 40% of the markers of legal on bad are weak.
              runbook: docs/monitoring.md#pinciteweaksupporthigh
      # There is no history to compare with.
      - {alertname: PinciteWeakSupportAboveBaseline, eval_time: 15m}

  - name: a rise from 5% to 20% fires within minutes, while a steady 20% and a rise from 1% to 3% do not
    interval: 1m
    input_series:
      - {series: 'pincite_markers_total{app="legal",model="m1",verdict="ok"}', values: 0+95x60 5780+80x20}
      - {series: 'pincite_markers_total{app="legal",model="m1",verdict="weak_support"}', values: 0+5x60 320+20x20}
      - {series: 'pincite_markers_total{app="legal",model="steady",verdict="ok"}', values: 0+80x80}
      - {series: 'pincite_markers_total{app="legal",model="steady",verdict="weak_support"}', values: 0+20x80}
      - {series: 'pincite_markers_total{app="legal",model="slight",verdict="ok"}', values: 0+99x60 6037+97x20}
      - {series: 'pincite_markers_total{app="legal",model="slight",verdict="weak_support"}', values: 0+1x60 63+3x20}
    alert_rule_test:
      - {alertname: PinciteWeakSupportAboveBaseline, eval_time: 60m}
      - {alertname: PinciteWeakSupportHigh, eval_time: 75m}
      - alertname: PinciteWeakSupportAboveBaseline
        eval_time: 68m
        exp_alerts:
          - exp_labels: {severity: warning, app: legal, model: m1}
            exp_annotations:
              summary: Citations have become worse than they were.
              description: The weak-support rate of legal on m1 has risen to 20%.
              runbook: docs/monitoring.md#pinciteweaksupportabovebaseline

  - name: a new model is compared with what its app did before
    interval: 1m
    input_series:
      - {series: 'pincite_markers_total{app="legal",model="old",verdict="ok"}', values: 0+95x60}
      - {series: 'pincite_markers_total{app="legal",model="old",verdict="weak_support"}', values: 0+5x60}
      - {series: 'pincite_markers_total{app="legal",model="new",verdict="ok"}', values: _x60 0+80x20}
      - {series: 'pincite_markers_total{app="legal",model="new",verdict="weak_support"}', values: _x60 0+20x20}
    alert_rule_test:
      - alertname: PinciteWeakSupportAboveBaseline
        eval_time: 68m
        exp_alerts:
          - exp_labels: {severity: warning, app: legal, model: new}
            exp_annotations:
              summary: Citations have become worse than they were.
              description: The weak-support rate of legal on new has risen to 20%.
              runbook: docs/monitoring.md#pinciteweaksupportabovebaseline

  - name: missing sources
    interval: 1m
    input_series:
      - {series: 'pincite_markers_total{app="legal",model="bad",verdict="ok"}', values: 0+90x20}
      - {series: 'pincite_markers_total{app="legal",model="bad",verdict="missing_source"}', values: 0+10x20}
      - {series: 'pincite_markers_total{app="legal",model="good",verdict="ok"}', values: 0+99x20}
      - {series: 'pincite_markers_total{app="legal",model="good",verdict="missing_source"}', values: 0+1x20}
      - {series: 'pincite_markers_total{app="legal",model="rare",verdict="missing_source"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: PinciteMissingSources, eval_time: 4m}
      - alertname: PinciteMissingSources
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, app: legal, model: bad}
            exp_annotations:
              summary: Answers cite sources that they were not given.
              description: 10% of the markers of legal on bad name no source.
              runbook: docs/monitoring.md#pincitemissingsources

  - name: latency fires when 2% of the answers are slow, and not for 0.5% or for none at all
    interval: 1m
    input_series:
      - {series: 'pincite_end_to_end_seconds_bucket{job="slow",le="1.0"}', values: 0+980x20}
      - {series: 'pincite_end_to_end_seconds_bucket{job="slow",le="5.0"}', values: 0+1000x20}
      - {series: 'pincite_end_to_end_seconds_bucket{job="slow",le="+Inf"}', values: 0+1000x20}
      - {series: 'pincite_end_to_end_seconds_bucket{job="quick",le="1.0"}', values: 0+995x20}
      - {series: 'pincite_end_to_end_seconds_bucket{job="quick",le="5.0"}', values: 0+1000x20}
      - {series: 'pincite_end_to_end_seconds_bucket{job="quick",le="+Inf"}', values: 0+1000x20}
      - {series: 'pincite_end_to_end_seconds_bucket{job="idle",le="5.0"}', values: 0+0x20}
      - {series: 'pincite_end_to_end_seconds_bucket{job="idle",le="+Inf"}', values: 0+0x20}
    alert_rule_test:
      - {alertname: PinciteLatencyHigh, eval_time: 9m}
      - alertname: PinciteLatencyHigh
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: slow}
            exp_annotations:
              summary: Citations arrive late.
              description: The p99 from an answer to its citation event is 3s.
              runbook: docs/monitoring.md#pincitelatencyhigh

  - name: lag fires when it is large and growing, not when it is small or draining
    interval: 1m
    input_series:
      - {series: 'pincite_consumer_lag{topic="growing",partition="0"}', values: 0+300x20}
      - {series: 'pincite_consumer_lag{topic="growing",partition="1"}', values: 0+200x20}
      - {series: 'pincite_consumer_lag{topic="draining",partition="0"}', values: 90000-2000x20}
      - {series: 'pincite_consumer_lag{topic="small",partition="0"}', values: 0+5x20}
    alert_rule_test:
      - {alertname: PinciteLagGrowing, eval_time: 10m}
      - alertname: PinciteLagGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, topic: growing}
            exp_annotations:
              summary: Records arrive faster than they are processed.
              description: 10k records wait on growing, and the number is growing.
              runbook: docs/monitoring.md#pincitelaggrowing

  - name: one dead letter fires, and the alert ends by itself
    interval: 1m
    input_series:
      - {series: 'pincite_dead_letters_total{job="worker",reason="invalid_json"}', values: 0x20 1x30}
      - {series: 'pincite_dead_letters_total{job="worker",reason="tombstone"}', values: 0x50}
    alert_rule_test:
      - {alertname: PinciteDeadLetters, eval_time: 19m}
      - alertname: PinciteDeadLetters
        eval_time: 22m
        exp_alerts: &dead_letter
          - exp_labels: {severity: warning, job: worker, reason: invalid_json}
            exp_annotations:
              summary: Records are being refused.
              description: worker has dead-lettered records as invalid_json in the last 15 minutes.
              runbook: docs/monitoring.md#pincitedeadletters
      - {alertname: PinciteDeadLetters, eval_time: 40m}

  - name: a dead letter from before the first scrape fires too
    interval: 1m
    input_series:
      - {series: 'pincite_dead_letters_total{job="worker",reason="invalid_json"}', values: _x10 1x40}
    alert_rule_test:
      - {alertname: PinciteDeadLetters, eval_time: 12m, exp_alerts: *dead_letter}
      - {alertname: PinciteDeadLetters, eval_time: 30m}

  - name: of a stalled, a busy and an idle process only the first fires
    interval: 1m
    input_series:
      - {series: 'pincite_consumer_lag{job="worker",instance="stuck",topic="t",partition="0"}', values: 7x20}
      - {series: 'pincite_committed_records_total{job="worker",instance="stuck"}', values: 0+10x10 100x10}
      - {series: 'pincite_consumer_lag{job="worker",instance="busy",topic="t",partition="1"}', values: 500x20}
      - {series: 'pincite_committed_records_total{job="worker",instance="busy"}', values: 0+10x20}
      - {series: 'pincite_consumer_lag{job="worker",instance="idle",topic="t",partition="2"}', values: 0x20}
      - {series: 'pincite_committed_records_total{job="worker",instance="idle"}', values: 0x20}
    alert_rule_test:
      - {alertname: PinciteStalled, eval_time: 11m}
      - alertname: PinciteStalled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: worker, instance: stuck}
            exp_annotations:
              summary: A process has records waiting and commits none.
              description: worker at stuck has made no progress for 4 minutes.
              runbook: docs/monitoring.md#pincitestalled

  - name: a rebalance does not fire, a process that never becomes ready does
    interval: 1m
    input_series:
      - {series: 'pincite_ready{job="worker",instance="rebalanced"}', values: 1 1 0 0 1x10}
      - {series: 'pincite_ready{job="worker",instance="cut-off"}', values: 1 1 0x12}
    alert_rule_test:
      - {alertname: PinciteNotReady, eval_time: 4m}
      - alertname: PinciteNotReady
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: worker, instance: cut-off}
            exp_annotations:
              summary: A process is running but cannot consume.
              description: worker at cut-off has not been ready for 5 minutes.
              runbook: docs/monitoring.md#pincitenotready

  - name: the last worker and the last analytics process are missed
    interval: 1m
    input_series:
      - {series: 'pincite_build_info{role="worker",instance="a"}', values: 1x3 stale}
      - {series: 'pincite_build_info{role="worker",instance="b"}', values: 1x10 stale}
      - {series: 'pincite_build_info{role="analytics",instance="c"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: PinciteWorkerAbsent, eval_time: 10m}
      - {alertname: PinciteAnalyticsAbsent, eval_time: 10m}
      - alertname: PinciteWorkerAbsent
        eval_time: 14m
        exp_alerts: &no_worker
          - exp_labels: {severity: critical, role: worker}
            exp_annotations:
              summary: No worker is running.
              description: Prometheus can scrape no worker, so answers are not being checked.
              runbook: docs/monitoring.md#pinciteworkerabsent
      - alertname: PinciteAnalyticsAbsent
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, role: analytics}
            exp_annotations:
              summary: No analytics process is running.
              description: Prometheus can scrape no analytics process, so document figures stand still.
              runbook: docs/monitoring.md#pinciteanalyticsabsent

  - name: with no series at all, only the absent worker fires
    interval: 1m
    input_series: []
    alert_rule_test:
      - {alertname: PinciteWorkerAbsent, eval_time: 20m, exp_alerts: *no_worker}
      - {alertname: PinciteAnalyticsAbsent, eval_time: 20m}
      - {alertname: PinciteWeakSupportHigh, eval_time: 20m}
      - {alertname: PinciteWeakSupportAboveBaseline, eval_time: 20m}
      - {alertname: PinciteMissingSources, eval_time: 20m}
      - {alertname: PinciteLatencyHigh, eval_time: 20m}
      - {alertname: PinciteLagGrowing, eval_time: 20m}
      - {alertname: PinciteDeadLetters, eval_time: 20m}
      - {alertname: PinciteStalled, eval_time: 20m}
      - {alertname: PinciteNotReady, eval_time: 20m}
