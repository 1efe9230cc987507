# Each fault starts at the tenth minute.
rule_files: [rules.yml]
tests:
  - name: cogd:open_jobs
    interval: 1m
    input_series:
      - {series: 'cogd_jobs{state="waiting", instance="a"}', values: "3"}
      - {series: 'cogd_jobs{state="waiting", instance="b"}', values: "3"}
      - {series: 'cogd_jobs{state="running", instance="a"}', values: "2"}
    promql_expr_test:
      - {expr: "cogd:open_jobs", eval_time: 0m, exp_samples: [{labels: "cogd:open_jobs", value: 5}]}

  - name: CogdDown
    interval: 1m
    input_series:
      - series: 'up{job="cogd-server", instance="a"}'
        values: 1x9 0x20
      - series: 'up{job="cogd-server", instance="b"}'
        values: 0x30
    alert_rule_test:
      - {alertname: CogdDown, eval_time: 9m, exp_alerts: []}
      - alertname: CogdDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: No server is up.
              runbook: ops/runbooks.md#cogddown

  - name: CogdDatabaseDown
    interval: 1m
    input_series:
      - series: 'cogd_database_up{instance="a"}'
        values: 1x9 0x20
    alert_rule_test:
      - {alertname: CogdDatabaseDown, eval_time: 9m, exp_alerts: []}
      - alertname: CogdDatabaseDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page, instance: a}
            exp_annotations:
              summary: a cannot reach Postgres.
              runbook: ops/runbooks.md#cogddatabasedown

  - name: CogdDatabaseReadOnly
    interval: 1m
    input_series:
      - series: 'cogd_database_read_only{instance="a"}'
        values: 0x9 1x20
      - series: 'cogd_database_up{instance="a"}'
        values: 1x9 0x20
    alert_rule_test:
      - {alertname: CogdDatabaseReadOnly, eval_time: 9m, exp_alerts: []}
      - {alertname: CogdDatabaseDown, eval_time: 25m, exp_alerts: []}
      - alertname: CogdDatabaseReadOnly
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Postgres takes no writes.
              runbook: ops/runbooks.md#cogddatabasereadonly

  - name: CogdNodeDown
    interval: 1m
    input_series:
      - series: 'cogd_unreachable_courses{instance="a"}'
        values: 0x9 3x20
    alert_rule_test:
      - {alertname: CogdNodeDown, eval_time: 9m, exp_alerts: []}
      - alertname: CogdNodeDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Some courses are on a node of Citus that does not answer.
              runbook: ops/runbooks.md#cogdnodedown

  - name: CogdDiskFull
    interval: 1m
    input_series:
      - series: 'cogd_database_disk_full{instance="a"}'
        values: 0x9 1x20
      - series: 'cogd_database_disk_full{instance="b"}'
        values: 0x30
    alert_rule_test:
      - {alertname: CogdDiskFull, eval_time: 9m, exp_alerts: []}
      - alertname: CogdDiskFull
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: No space left on the database's disk.
              runbook: ops/runbooks.md#cogddiskfull

  - name: CogdCallsFail
    interval: 1m
    input_series:
      - series: 'grpc_server_handled_total{job="cogd-server", grpc_code="NotFound"}'
        values: 0+100x30
      - series: 'grpc_server_handled_total{job="cogd-server", grpc_code="Internal"}'
        values: 0x9 5+5x20
    alert_rule_test:
      - {alertname: CogdCallsFail, eval_time: 9m, exp_alerts: []}
      - alertname: CogdCallsFail
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: More than 1% of calls fail.
              runbook: ops/runbooks.md#cogdcallsfail

  - name: CogdOverloaded
    interval: 1m
    input_series:
      - series: 'grpc_server_handled_total{job="cogd-server", grpc_code="OK"}'
        values: 0+100x30
      - series: 'grpc_server_handled_total{job="cogd-server", grpc_code="ResourceExhausted"}'
        values: 0x9 5+5x20
    alert_rule_test:
      - {alertname: CogdOverloaded, eval_time: 9m, exp_alerts: []}
      - alertname: CogdOverloaded
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: More than 1% of calls are refused.
              runbook: ops/runbooks.md#cogdoverloaded

  - name: CogdSlow
    interval: 1m
    input_series:
      - series: 'grpc_server_handling_seconds_bucket{grpc_method="Diagnose", le="0.5"}'
        values: 0+100x9 950+50x20
      - series: 'grpc_server_handling_seconds_bucket{grpc_method="Diagnose", le="1"}'
        values: 0+100x30
      - series: 'grpc_server_handling_seconds_bucket{grpc_method="Diagnose", le="+Inf"}'
        values: 0+100x30
    alert_rule_test:
      - {alertname: CogdSlow, eval_time: 9m, exp_alerts: []}
      - alertname: CogdSlow
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket, grpc_method: Diagnose}
            exp_annotations:
              summary: One in a hundred calls of Diagnose takes over half a second.
              runbook: ops/runbooks.md#cogdslow

  - name: CogdResponsesDropped
    interval: 1m
    input_series:
      - series: 'cogd_responses_total{outcome="duplicate"}'
        values: 0+100x30
      - series: 'cogd_responses_total{outcome="rejected"}'
        values: 0x9 5+5x20
    alert_rule_test:
      - {alertname: CogdResponsesDropped, eval_time: 9m, exp_alerts: []}
      - alertname: CogdResponsesDropped
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: More than 1% of the responses sent are not stored.
              runbook: ops/runbooks.md#cogdresponsesdropped

  - name: CogdJobsWait
    interval: 1m
    input_series:
      - series: 'cogd_job_longest_wait_seconds'
        values: 1200+60x30
    alert_rule_test:
      - {alertname: CogdJobsWait, eval_time: 9m, exp_alerts: []}
      - alertname: CogdJobsWait
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: A job has waited half an hour for a worker.
              runbook: ops/runbooks.md#cogdjobswait

  - name: CogdTrainerStarved
    interval: 1m
    input_series:
      - series: 'cogd_trainer_starved_seconds_total{instance="a"}'
        values: 0x9 60+60x20
      - series: 'cogd_trainer_starved_seconds_total{instance="b"}'
        values: 0+5x30
    alert_rule_test:
      - {alertname: CogdTrainerStarved, eval_time: 9m, exp_alerts: []}
      - alertname: CogdTrainerStarved
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a}
            exp_annotations:
              summary: The trainer of a gets hardly any processor time.
              runbook: ops/runbooks.md#cogdtrainerstarved

  - name: CogdJobFailed
    interval: 1m
    input_series:
      - series: 'cogd_course_last_job_failed{course="maths", instance="a"}'
        values: 0x9 1x20
      - series: 'cogd_course_last_job_failed{course="maths", instance="b"}'
        values: 0x9 1x20
    alert_rule_test:
      - {alertname: CogdJobFailed, eval_time: 9m, exp_alerts: []}
      - alertname: CogdJobFailed
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket, course: maths}
            exp_annotations:
              summary: The last job of maths failed.
              runbook: ops/runbooks.md#cogdjobfailed

  - name: CogdModelRejected
    interval: 1m
    input_series:
      - series: 'cogd_course_last_job_rejected{course="maths", instance="a"}'
        values: 0x9 1x20
      - series: 'cogd_course_last_job_failed{course="maths", instance="a"}'
        values: 0x9 1x20
    alert_rule_test:
      - {alertname: CogdModelRejected, eval_time: 9m, exp_alerts: []}
      - {alertname: CogdJobFailed, eval_time: 25m, exp_alerts: []}
      - alertname: CogdModelRejected
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket, course: maths}
            exp_annotations:
              summary: The quality gate rejected the last model of maths.
              runbook: ops/runbooks.md#cogdmodelrejected

  - name: CogdOtherCoursesFailing
    interval: 1m
    input_series:
      - series: 'cogd_failing_courses{instance="a"}'
        values: 1x9 3x20
      - series: 'cogd_course_last_job_failed{course="maths", instance="a"}'
        values: 1x30
    alert_rule_test:
      - {alertname: CogdOtherCoursesFailing, eval_time: 9m, exp_alerts: []}
      - alertname: CogdOtherCoursesFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: The last job failed in 2 courses that have no metrics of their own.
              runbook: ops/runbooks.md#cogdothercoursesfailing

  - name: CogdModelStale
    interval: 1m
    input_series:
      - series: 'cogd_course_model_age_seconds{course="maths"}'
        values: 700000x30
      - series: 'cogd_course_responses_since_training{course="maths"}'
        values: 0x9 20000x20
    alert_rule_test:
      - {alertname: CogdModelStale, eval_time: 9m, exp_alerts: []}
      - alertname: CogdModelStale
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket, course: maths}
            exp_annotations:
              summary: The model of maths is a week old and lacks many responses.
              runbook: ops/runbooks.md#cogdmodelstale

  - name: CogdForecastsPoor
    interval: 1m
    input_series:
      - series: 'cogd_course_live_answers{course="maths"}'
        values: 900x30
      - series: 'cogd_course_live_log_loss{course="maths"}'
        values: 0.5x9 0.7x20
      - series: 'cogd_course_live_constant_log_loss{course="maths"}'
        values: 0.6x30
      - series: 'cogd_course_live_calibration_error{course="maths"}'
        values: 0.02x30
      - series: 'cogd_course_live_answers{course="physics"}'
        values: 900x30
      - series: 'cogd_course_live_log_loss{course="physics"}'
        values: 0.5x30
      - series: 'cogd_course_live_constant_log_loss{course="physics"}'
        values: 0.6x30
      - series: 'cogd_course_live_calibration_error{course="physics"}'
        values: 0.02x9 0.2x20
      - series: 'cogd_course_live_answers{course="small"}'
        values: 40x30
      - series: 'cogd_course_live_log_loss{course="small"}'
        values: 0.9x30
      - series: 'cogd_course_live_constant_log_loss{course="small"}'
        values: 0.6x30
      - series: 'cogd_course_live_calibration_error{course="small"}'
        values: 0.3x30
    alert_rule_test:
      - {alertname: CogdForecastsPoor, eval_time: 15m, exp_alerts: []}
      - alertname: CogdForecastsPoor
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket, course: maths}
            exp_annotations:
              summary: The forecasts of maths do not fit its new answers.
              runbook: ops/runbooks.md#cogdforecastspoor
          - exp_labels: {severity: ticket, course: physics}
            exp_annotations:
              summary: The forecasts of physics do not fit its new answers.
              runbook: ops/runbooks.md#cogdforecastspoor

  - name: CogdModelDamaged
    interval: 1m
    input_series:
      - series: 'cogd_damaged_models'
        values: 0x9 1x20
    alert_rule_test:
      - {alertname: CogdModelDamaged, eval_time: 9m, exp_alerts: []}
      - alertname: CogdModelDamaged
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: An earlier model stands in for a damaged one.
              runbook: ops/runbooks.md#cogdmodeldamaged
