# SPDX-License-Identifier: MIT
# Alerts for the metrics of tidepool-admin. List this file under rule_files in prometheus.yml.
groups:
  - name: tidepool
    rules:
      # At the pool's own alarm.queue_usage.
      - alert: TidepoolQueueNearlyFull
        expr: >
          tidepool_queue_usage_ratio
          and ignoring (alarm) tidepool_alarm_firing{alarm="queue_usage"} == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: The queue of {{ $labels.pool }} is {{ $value | humanizePercentage }} full.

      - alert: TidepoolSaturated
        expr: avg_over_time(tidepool_activity_ratio[5m]) >= 0.9
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The workers of {{ $labels.pool }} are {{ $value | humanizePercentage }} busy.

      - alert: TidepoolRejectingTasks
        expr: increase(tidepool_tasks_rejected_total[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: The pool {{ $labels.pool }} refuses tasks for lack of room.

      - alert: TidepoolDroppingTasks
        expr: increase(tidepool_tasks_ended_total{outcome=~"discarded|expired"}[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Tasks of {{ $labels.pool }} end as {{ $labels.outcome }} without running.

      # Tasks grow old in a pause and none finishes, so wait until it is out of the window.
      - alert: TidepoolStalled
        expr: >
          tidepool_oldest_queued_seconds > 60
          and increase(tidepool_task_run_seconds_count[2m]) == 0
          unless max_over_time(tidepool_paused[3m]) == 1
        labels:
          severity: critical
        annotations:
          summary: Tasks wait in {{ $labels.pool }}, and its workers have finished none.

      - alert: TidepoolPaused
        expr: tidepool_paused == 1 and tidepool_queued_tasks > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Tasks wait in {{ $labels.pool }}, which is still paused.

      - alert: TidepoolCannotStartThreads
        expr: increase(tidepool_thread_failures_total[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: Workers of {{ $labels.pool }} fail to start.

      # The pool's own thresholds. The first rule covers queue_usage. An overflow may show in only
      # one sample, so there is no "for" here: set the pool's alarm.for instead.
      - alert: TidepoolAlarm
        expr: tidepool_alarm_firing{alarm!="queue_usage"} == 1
        labels:
          severity: warning
        annotations:
          summary: The {{ $labels.alarm }} alarm of {{ $labels.pool }} is firing.

      - alert: TidepoolTunerPaused
        expr: tidepool_tuner_paused == 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: The tuner of {{ $labels.pool }} is still paused.

      - alert: TidepoolConfigFileRefused
        expr: tidepool_config_file_ok == 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: The config file was not applied, and would be refused at the next start.

      - alert: TidepoolConfigFileWillNotStart
        expr: tidepool_config_file_starts == 0 and tidepool_config_file_ok == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: The config file is applied, but will not start by itself.

      - alert: TidepoolStoreFailing
        expr: tidepool_store_ok == 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Changes made over HTTP cannot be written to the store.

      - alert: TidepoolWebhookFailing
        expr: tidepool_webhook_ok == 0 and tidepool_webhook_waiting_events > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Events wait for the webhook {{ $labels.webhook }}, which fails.

      - alert: TidepoolEventsLost
        expr: increase(tidepool_events_lost_total[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Events do not reach the {{ $labels.sink }}.
