# Scrape the servers as the job "cogd-server", and the workers as "cogd-worker".
groups:
  - name: cogd
    rules:
      # Workers are scaled on this.
      - record: cogd:open_jobs
        expr: sum(max by (state) (cogd_jobs))

      - alert: CogdDown
        expr: absent(up{job="cogd-server"} == 1)
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "No server is up."
          runbook: ops/runbooks.md#cogddown

      - alert: CogdDatabaseDown
        expr: cogd_database_up == 0 unless cogd_database_read_only == 1
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Postgres."
          runbook: ops/runbooks.md#cogddatabasedown

      - alert: CogdDatabaseReadOnly
        expr: max(cogd_database_read_only) == 1
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "Postgres takes no writes."
          runbook: ops/runbooks.md#cogddatabasereadonly

      - alert: CogdNodeDown
        expr: max(cogd_unreachable_courses) > 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "Some courses are on a node of Citus that does not answer."
          runbook: ops/runbooks.md#cogdnodedown

      - alert: CogdDiskFull
        expr: max(cogd_database_disk_full) == 1
        labels: {severity: page}
        annotations:
          summary: "No space left on the database's disk."
          runbook: ops/runbooks.md#cogddiskfull

      - alert: CogdCallsFail
        expr: >-
          sum(rate(grpc_server_handled_total{job="cogd-server",
                                             grpc_code=~"Internal|Unavailable|DataLoss|Unknown"}[5m]))
          / sum(rate(grpc_server_handled_total{job="cogd-server"}[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "More than 1% of calls fail."
          runbook: ops/runbooks.md#cogdcallsfail

      - alert: CogdOverloaded
        expr: >-
          sum(rate(grpc_server_handled_total{job="cogd-server", grpc_code="ResourceExhausted"}[5m]))
          / sum(rate(grpc_server_handled_total{job="cogd-server"}[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "More than 1% of calls are refused."
          runbook: ops/runbooks.md#cogdoverloaded

      - alert: CogdSlow
        expr: >-
          histogram_quantile(0.99, sum by (le, grpc_method) (rate(grpc_server_handling_seconds_bucket{
            grpc_method=~"RecordResponses|Diagnose|SelectNextExercises|BatchGetProficiency"}[5m]))) > 0.5
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "One in a hundred calls of {{ $labels.grpc_method }} takes over half a second."
          runbook: ops/runbooks.md#cogdslow

      - alert: CogdResponsesDropped
        expr: >-
          sum(rate(cogd_responses_total{outcome=~"conflicting|rejected"}[5m]))
          / sum(rate(cogd_responses_total[5m])) > 0.01
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "More than 1% of the responses sent are not stored."
          runbook: ops/runbooks.md#cogdresponsesdropped

      - alert: CogdJobsWait
        expr: max(cogd_job_longest_wait_seconds) > 1800
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "A job has waited half an hour for a worker."
          runbook: ops/runbooks.md#cogdjobswait

      - alert: CogdTrainerStarved
        expr: rate(cogd_trainer_starved_seconds_total[5m]) > 0.5
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "The trainer of {{ $labels.instance }} gets hardly any processor time."
          runbook: ops/runbooks.md#cogdtrainerstarved

      - alert: CogdJobFailed
        expr: >-
          max by (course) (cogd_course_last_job_failed unless cogd_course_last_job_rejected == 1) == 1
        labels: {severity: ticket}
        annotations:
          summary: "The last job of {{ $labels.course }} failed."
          runbook: ops/runbooks.md#cogdjobfailed

      - alert: CogdOtherCoursesFailing
        expr: >-
          max(cogd_failing_courses)
          - (sum(max by (course) (cogd_course_last_job_failed)) or vector(0)) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "The last job failed in {{ $value }} courses that have no metrics of their own."
          runbook: ops/runbooks.md#cogdothercoursesfailing

      - alert: CogdModelRejected
        expr: max by (course) (cogd_course_last_job_rejected) == 1
        labels: {severity: ticket}
        annotations:
          summary: "The quality gate rejected the last model of {{ $labels.course }}."
          runbook: ops/runbooks.md#cogdmodelrejected

      - alert: CogdModelStale
        expr: >-
          max by (course) (cogd_course_model_age_seconds > 7 * 86400
                           and cogd_course_responses_since_training > 10000)
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "The model of {{ $labels.course }} is a week old and lacks many responses."
          runbook: ops/runbooks.md#cogdmodelstale

      - alert: CogdForecastsPoor
        expr: >-
          max by (course) (
            cogd_course_live_answers >= 500
            and (cogd_course_live_log_loss > 1.05 * cogd_course_live_constant_log_loss
                 or cogd_course_live_calibration_error > 0.1))
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "The forecasts of {{ $labels.course }} do not fit its new answers."
          runbook: ops/runbooks.md#cogdforecastspoor

      - alert: CogdModelDamaged
        expr: max(cogd_damaged_models) > 0
        labels: {severity: page}
        annotations:
          summary: "An earlier model stands in for a damaged one."
          runbook: ops/runbooks.md#cogdmodeldamaged
