# For `promtool test rules`. Series have one sample a minute.
rule_files:
  - ../../deploy/prometheus/recording.rules.yml
  - ../../deploy/prometheus/alerts.rules.yml
evaluation_interval: 1m
group_eval_order: [pincite-recording, pincite-baseline, pincite-quality, pincite-delivery]

tests:
  - name: a weak-support rate of 80% fires and one of 20% does not, summed over workers and only with volume
    interval: 1m
    input_series:
      - {series: 'pincite_markers_total{app="legal",model="bad",verdict="ok",instance="a"}', values: 0+20x20}
      - {series: 'pincite_markers_total{app="legal",model="bad",verdict="weak_support",instance="b"}', values: 0+80x20}
      - {series: 'pincite_markers_total{app="legal",model="good",verdict="ok"}', values: 0+80x20}
      - {series: 'pincite_markers_total{app="legal",model="good",verdict="weak_support"}', values: 0+20x20}
      - {series: 'pincite_markers_total{app="legal",model="rare",verdict="weak_support"}', values: 0+2x20}
      - {series: 'pincite_markers_total{app="legal",model="idle",verdict="weak_support"}', values: 0+0x20}
    alert_rule_test:
      - {alertname: PinciteWeakSupportHigh, eval_time: 4m}
      - alertname: PinciteWeakSupportHigh
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, app: legal, model: bad}
            exp_annotations:
              summary: Many markers name a source that does not back the claim.
              description: 80% of the markers of legal on bad are weak.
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

  - name: contradictions fire for the variant that rose from 2% to 8%, and not for one that stands at 15%
    interval: 1m
    input_series:
      - {series: 'pincite_findings_total{app="legal",model="m1",variant="a",finding="backed"}', values: 0+196x60 11944+184x60}
      - {series: 'pincite_findings_total{app="legal",model="m1",variant="a",finding="contradicted"}', values: 0+4x60 256+16x60}
      - {series: 'pincite_findings_total{app="legal",model="m1",variant="b",finding="backed"}', values: 0+170x120}
      - {series: 'pincite_findings_total{app="legal",model="m1",variant="b",finding="contradicted"}', values: 0+30x120}
    alert_rule_test:
      - {alertname: PinciteContradictedAboveBaseline, eval_time: 60m}
      - alertname: PinciteContradictedAboveBaseline
        eval_time: 72m
        exp_alerts:
          - exp_labels: {severity: warning, app: legal, model: m1, variant: a}
            exp_annotations:
              summary: More claims contradict their sources than usual.
              description: The contradicted rate of legal on m1 (a) has risen to 8%.
              runbook: docs/monitoring.md#pincitecontradictedabovebaseline

  - name: a new variant is compared with its model, and a model with its own past rather than its app's
    interval: 1m
    input_series:
      - {series: 'pincite_findings_total{app="legal",model="m1",finding="undecided"}', values: 0+90x80}
      - {series: 'pincite_findings_total{app="legal",model="m1",finding="not_found"}', values: 0+10x80}
      - {series: 'pincite_findings_total{app="legal",model="m1",variant="new",finding="undecided"}', values: _x60 0+70x20}
      - {series: 'pincite_findings_total{app="legal",model="m1",variant="new",finding="not_found"}', values: _x60 0+30x20}
      - {series: 'pincite_findings_total{app="legal",model="free",finding="undecided"}', values: 0+50x80}
      - {series: 'pincite_findings_total{app="legal",model="free",finding="not_found"}', values: 0+50x80}
    alert_rule_test:
      - {alertname: PinciteUnsupportedAboveBaseline, eval_time: 60m}
      - alertname: PinciteUnsupportedAboveBaseline
        eval_time: 72m
        exp_alerts:
          - exp_labels: {severity: warning, app: legal, model: m1, variant: new}
            exp_annotations:
              summary: More claims than usual are not in their sources.
              description: The not-found rate of legal on m1 (new) has risen to 30%.
              runbook: docs/monitoring.md#pinciteunsupportedabovebaseline

  - name: thin traffic needs half an hour and a rise that chance does not explain
    interval: 1m
    input_series:
      - {series: 'pincite_findings_total{app="thin",model="m1",finding="undecided"}', values: 0+9x120 1085+5x60}
      - {series: 'pincite_findings_total{app="thin",model="m1",finding="not_found"}', values: 0+1x120 125+5x60}
      - {series: 'pincite_findings_total{app="noisy",model="m1",finding="undecided"}', values: 0+4.5x120 544+4x60}
      - {series: 'pincite_findings_total{app="noisy",model="m1",finding="not_found"}', values: 0+0.5x120 61+1x60}
    alert_rule_test:
      - {alertname: PinciteUnsupportedAboveBaseline, eval_time: 127m}
      - alertname: PinciteUnsupportedAboveBaseline
        eval_time: 156m
        exp_alerts:
          - exp_labels: {severity: warning, app: thin, model: m1}
            exp_annotations:
              summary: More claims than usual are not in their sources.
              description: The not-found rate of thin on m1 has risen to 50%.
              runbook: docs/monitoring.md#pinciteunsupportedabovebaseline

  - name: uncited claims fire from 70% to 95%, but not for an app that never cites
    interval: 1m
    input_series:
      - {series: 'pincite_findings_total{app="legal",model="m1",finding="undecided"}', values: 0+100x80}
      - {series: 'pincite_uncited_claims_total{app="legal",model="m1",status="supported"}', values: 0+70x60 4295+95x20}
      - {series: 'pincite_findings_total{app="plain",model="m1",finding="undecided"}', values: 0+100x80}
      - {series: 'pincite_uncited_claims_total{app="plain",model="m1",status="supported"}', values: 0+100x80}
    alert_rule_test:
      - {alertname: PinciteUncitedAboveBaseline, eval_time: 60m}
      - alertname: PinciteUncitedAboveBaseline
        eval_time: 72m
        exp_alerts:
          - exp_labels: {severity: warning, app: legal, model: m1}
            exp_annotations:
              summary: More claims lack a marker than usual.
              description: The uncited rate of legal on m1 has risen to 95%.
              runbook: docs/monitoring.md#pinciteuncitedabovebaseline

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
      - {series: 'pincite_end_to_end_seconds_bucket{job="just-in-time",le="1.0"}', values: 0+0x20}
      - {series: 'pincite_end_to_end_seconds_bucket{job="just-in-time",le="2.0"}', values: 0+1000x20}
      - {series: 'pincite_end_to_end_seconds_bucket{job="just-in-time",le="+Inf"}', values: 0+1000x20}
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

  - name: a dead letter of the audit fires too
    interval: 1m
    input_series:
      - {series: 'pincite_audit_dead_letters_total{job="worker",reason="invalid_json"}', values: 0x20 1x30}
    alert_rule_test:
      - {alertname: PinciteDeadLetters, eval_time: 22m, exp_alerts: *dead_letter}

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
      - {series: 'pincite_build_info{role="serve",instance="d"}', values: 1x20}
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

  - name: skipped records fire, also when they were counted before the first scrape
    interval: 1m
    input_series:
      - {series: 'pincite_records_skipped_total{job="worker",topic="t",instance="old"}', values: 0x20 900x70}
      - {series: 'pincite_records_skipped_total{job="worker",topic="t",instance="new"}', values: _x60 40x30}
      - {series: 'pincite_records_skipped_total{job="worker",topic="whole"}', values: 0x90}
    alert_rule_test:
      - {alertname: PinciteRecordsSkipped, eval_time: 19m}
      - alertname: PinciteRecordsSkipped
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: critical, job: worker, topic: t}
            exp_annotations:
              summary: Retention removed records before they were read.
              description: worker has lost records of t in the last 15 minutes.
              runbook: docs/monitoring.md#pinciterecordsskipped
      - {alertname: PinciteRecordsSkipped, eval_time: 50m}
      - alertname: PinciteRecordsSkipped
        eval_time: 62m
        exp_alerts:
          - exp_labels: {severity: critical, job: worker, topic: t}
            exp_annotations:
              summary: Retention removed records before they were read.
              description: worker has lost records of t in the last 15 minutes.
              runbook: docs/monitoring.md#pinciterecordsskipped
      - {alertname: PinciteRecordsSkipped, eval_time: 80m}

  - name: audit's own losses and failures fire too
    interval: 1m
    input_series:
      - {series: 'pincite_records_skipped_total{job="audit",topic="t"}', values: 0x5 900x5}
      - {series: 'pincite_audit_ready{job="audit",instance="a"}', values: 0x10}
    alert_rule_test:
      - alertname: PinciteRecordsSkipped
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, job: audit, topic: t}
            exp_annotations:
              summary: Retention removed records before they were read.
              description: audit has lost records of t in the last 15 minutes.
              runbook: docs/monitoring.md#pinciterecordsskipped
      - alertname: PinciteNotReady
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, job: audit, instance: a}
            exp_annotations:
              summary: A process is running but cannot consume.
              description: audit at a has not been ready for 5 minutes.
              runbook: docs/monitoring.md#pincitenotready

  - name: a record that has waited for half its topic's retention fires
    interval: 1m
    input_series:
      - {series: 'pincite_oldest_unread_timestamp_seconds{job="worker",topic="t"}', values: 0x60}
      - {series: 'pincite_retention_seconds{job="worker",topic="t"}', values: 3600x60}
      - {series: 'pincite_oldest_unread_timestamp_seconds{job="worker",topic="moving"}', values: 0+59x60}
      - {series: 'pincite_retention_seconds{job="worker",topic="moving"}', values: 3600x60}
    alert_rule_test:
      - {alertname: PinciteRetentionNear, eval_time: 30m}
      - alertname: PinciteRetentionNear
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job: worker, topic: t}
            exp_annotations:
              summary: Retention will soon remove records that are unread.
              description: worker is behind by more than half of what t keeps.
              runbook: docs/monitoring.md#pinciteretentionnear

  - name: a log whose start gains on a consumer fires, and one that is trimmed behind it does not
    interval: 1m
    input_series:
      - {series: 'pincite_audit_consumer_lag{job="audit",topic="t",partition="0"}', values: 0+100x90}
      - {series: 'pincite_retention_headroom_records{job="audit",topic="t",partition="0"}', values: 9000-100x90}
      - {series: 'pincite_consumer_lag{job="worker",topic="t",partition="0"}', values: 20x90}
      - {series: 'pincite_retention_headroom_records{job="worker",topic="t",partition="0"}', values: 9000x90}
    alert_rule_test:
      - {alertname: PinciteRetentionNear, eval_time: 40m}
      - alertname: PinciteRetentionNear
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning, job: audit, topic: t}
            exp_annotations:
              summary: Retention will soon remove records that are unread.
              description: audit is behind by more than half of what t keeps.
              runbook: docs/monitoring.md#pinciteretentionnear
      - {alertname: PinciteLagGrowing, eval_time: 55m}
      - {alertname: PinciteAuditBehind, eval_time: 30m}
      - alertname: PinciteAuditBehind
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning, topic: t}
            exp_annotations:
              summary: Second opinions fall behind.
              description: 5k records wait for audit on t, and the number is growing.
              runbook: docs/monitoring.md#pinciteauditbehind

  - name: a topic that is made again fires
    interval: 1m
    input_series:
      - {series: 'pincite_topics_remade_total{job="worker",topic="t"}', values: 0x20 1x10}
    alert_rule_test:
      - {alertname: PinciteTopicRemade, eval_time: 19m}
      - alertname: PinciteTopicRemade
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, job: worker, topic: t}
            exp_annotations:
              summary: A topic was deleted and made again.
              description: worker reads t from its start. What was unread in the old one is lost.
              runbook: docs/monitoring.md#pincitetopicremade

  - name: the service's own failures fire, and bad requests or failed probes do not
    interval: 1m
    input_series:
      - {series: 'pincite_http_requests_total{job="busy",route="/cite",code="200"}', values: 0+90x20}
      - {series: 'pincite_http_requests_total{job="busy",route="/cite",code="503"}', values: 0+10x20}
      - {series: 'pincite_http_requests_total{job="fine",route="/cite",code="400"}', values: 0+50x20}
      - {series: 'pincite_http_requests_total{job="fine",route="/readyz",code="503"}', values: 0+50x20}
    alert_rule_test:
      - {alertname: PinciteServeErrors, eval_time: 4m}
      - alertname: PinciteServeErrors
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: busy}
            exp_annotations:
              summary: The HTTP service fails or turns away requests.
              description: 10% of the requests to busy get no result, through no fault of theirs.
              runbook: docs/monitoring.md#pinciteserveerrors

  - name: an optional service is missed only if it has run
    interval: 1m
    input_series:
      - {series: 'pincite_build_info{role="audit",instance="a"}', values: 1x10 stale}
      - {series: 'pincite_build_info{role="worker",instance="b"}', values: 1x20}
    alert_rule_test:
      - {alertname: PinciteServiceAbsent, eval_time: 10m}
      - alertname: PinciteServiceAbsent
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, role: audit}
            exp_annotations:
              summary: An optional service has stopped.
              description: Prometheus can scrape no audit process, though one ran in the last day.
              runbook: docs/monitoring.md#pinciteserviceabsent
      - {alertname: PinciteWorkerAbsent, eval_time: 17m}

  - name: a rise in undecided claims, and in the forced guesses that go with it, raises nothing
    interval: 1m
    input_series:
      - {series: 'pincite_findings_total{app="legal",model="m1",finding="backed"}', values: 0+90x60 5405+5x40}
      - {series: 'pincite_findings_total{app="legal",model="m1",finding="undecided"}', values: 0+8x60 573+93x40}
      - {series: 'pincite_findings_total{app="legal",model="m1",finding="not_found"}', values: 0+1x100}
      - {series: 'pincite_findings_total{app="legal",model="m1",finding="contradicted"}', values: 0+1x100}
      - {series: 'pincite_claims_total{app="legal",model="m1",status="supported"}', values: 0+95x60 5710+10x40}
      - {series: 'pincite_claims_total{app="legal",model="m1",status="unsupported"}', values: 0+5x60 390+90x40}
    alert_rule_test:
      - {alertname: PinciteUnsupportedAboveBaseline, eval_time: 75m}
      - {alertname: PinciteContradictedAboveBaseline, eval_time: 75m}

  - name: opinions that fail for a fifth of the answers fire, and a rare failure or a short outage does not
    interval: 1m
    input_series:
      - {series: 'pincite_answers_total{job="worker",app="legal"}', values: 0+100x30}
      - {series: 'pincite_opinions_failed_total{job="worker",app="legal"}', values: 0x10 1+1x19}
      - {series: 'pincite_audit_answers_total{job="audit"}', values: 0+10x30}
      - {series: 'pincite_audit_failed_total{job="audit"}', values: 0+2x30}
      - {series: 'pincite_llm_away{job="worker"}', values: 0x10 1 1 0x18}
      - {series: 'pincite_audit_llm_away{job="audit"}', values: 0x10 1x20}
    alert_rule_test:
      - {alertname: PinciteOpinionsFailing, eval_time: 4m}
      - alertname: PinciteOpinionsFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: audit}
            exp_annotations:
              summary: Second opinions fail.
              description: 20% of the answers of audit have a claim without its second opinion.
              runbook: docs/monitoring.md#pinciteopinionsfailing
      - {alertname: PinciteLlmAway, eval_time: 13m}
      - alertname: PinciteLlmAway
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: audit}
            exp_annotations:
              summary: The LLM judge cannot be reached.
              description: The endpoint that audit asks has been away for 5 minutes.
              runbook: docs/monitoring.md#pincitellmaway

  - name: an archive without its database fires, and so does its growing lag
    interval: 1m
    input_series:
      - {series: 'pincite_archive_available{job="analytics",instance="a"}', values: 1x5 0x25}
      - {series: 'pincite_archive_lag{job="analytics",instance="a"}', values: 0+500x30}
      - {series: 'pincite_archive_lag{job="draining",instance="b"}', values: 90000-1000x30}
    alert_rule_test:
      - {alertname: PinciteArchiveUnavailable, eval_time: 9m}
      - alertname: PinciteArchiveUnavailable
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: analytics}
            exp_annotations:
              summary: The archive takes nothing in.
              description: analytics has been unable to use its database for 5 minutes.
              runbook: docs/monitoring.md#pincitearchiveunavailable
      - {alertname: PinciteArchiveBehind, eval_time: 15m}
      - alertname: PinciteArchiveBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: analytics}
            exp_annotations:
              summary: The archive falls behind.
              description: 10k records wait for the archive, and the number is growing.
              runbook: docs/monitoring.md#pincitearchivebehind

  - name: scores that cannot be sent fire, and traces that commit every 5 minutes do not
    interval: 1m
    input_series:
      - {series: 'pincite_scores_consumer_lag{job="scores",instance="a",topic="t",partition="0"}', values: 40x30}
      - {series: 'pincite_scores_committed_records_total{job="scores",instance="a"}', values: 7x30}
      - {series: 'pincite_traces_consumer_lag{job="traces",instance="b",topic="s",partition="0"}', values: 40x30}
      - {series: 'pincite_traces_committed_records_total{job="traces",instance="b"}', values: 0x5 10x5 20x5 30x5 40x6}
    alert_rule_test:
      - {alertname: PinciteStalled, eval_time: 11m}
      - {alertname: PinciteTracingStalled, eval_time: 9m}
      - alertname: PinciteTracingStalled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: scores, instance: a}
            exp_annotations:
              summary: Spans or scores are held up.
              description: scores at a has records waiting and commits none.
              runbook: docs/monitoring.md#pincitetracingstalled

  - name: traces that close early fire, and those without content do only where no other gives an answer
    interval: 1m
    input_series:
      - {series: 'pincite_traces_closed_early_total{job="blind"}', values: 0x10 3x20}
      - {series: 'pincite_traces_unanswered_total{job="blind",cause="no_content"}', values: 0+5x30}
      - {series: 'pincite_traces_answers_total{job="blind"}', values: 0x30}
      - {series: 'pincite_traces_unanswered_total{job="mixed",cause="no_content"}', values: 0+5x30}
      - {series: 'pincite_traces_answers_total{job="mixed"}', values: 0+1x30}
    alert_rule_test:
      - {alertname: PinciteTracesClosedEarly, eval_time: 9m}
      - alertname: PinciteTracesClosedEarly
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, job: blind}
            exp_annotations:
              summary: Traces are closed before all their spans have come.
              description: blind has lacked the memory to wait for spans in the last 15 minutes.
              runbook: docs/monitoring.md#pincitetracesclosedearly
      - {alertname: PinciteTracesWithoutContent, eval_time: 10m}
      - alertname: PinciteTracesWithoutContent
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: blind}
            exp_annotations:
              summary: Traces arrive, but none holds an answer.
              description: The model calls that reach blind have no messages, so nothing is checked.
              runbook: docs/monitoring.md#pincitetraceswithoutcontent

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
