# SPDX-License-Identifier: MIT
# For "promtool test rules". Each case has a series that must fire, and others that must not.
rule_files:
  - ../../core/admin/prometheus-rules.yml

tests:
  - name: a queue that stays over its pool's own threshold, not a brief peak
    interval: 1m
    input_series:
      - series: tidepool_queue_usage_ratio{pool="orders"}
        values: 0.1 0.35x5
      - series: tidepool_alarm_firing{pool="orders",alarm="queue_usage"}
        values: 0 1x5
      - series: tidepool_queue_usage_ratio{pool="mail"}
        values: 0.1 0.9 1 0.9x3
      - series: tidepool_alarm_firing{pool="mail",alarm="queue_usage"}
        values: 0 0 1 0x3
    alert_rule_test:
      - alertname: TidepoolQueueNearlyFull
        eval_time: 2m
        exp_alerts:
          - exp_labels: {pool: orders, severity: warning}
            exp_annotations:
              summary: The queue of orders is 35% full.

  - name: workers that stay busy
    interval: 1m
    input_series:
      - series: tidepool_activity_ratio{pool="orders"}
        values: 1x15
      - series: tidepool_activity_ratio{pool="mail"}
        values: 0.5x10 1x5
    alert_rule_test:
      - alertname: TidepoolSaturated
        eval_time: 15m
        exp_alerts:
          - exp_labels: {pool: orders, severity: warning}
            exp_annotations:
              summary: The workers of orders are 100% busy.

  - name: new rejections, not old ones or a restart
    interval: 1m
    input_series:
      - series: tidepool_tasks_rejected_total{pool="orders"}
        values: 0x4 1
      - series: tidepool_tasks_rejected_total{pool="mail"}
        values: 7x3 0 0
    alert_rule_test:
      - alertname: TidepoolRejectingTasks
        eval_time: 5m
        exp_alerts:
          - exp_labels: {pool: orders, severity: critical}
            exp_annotations:
              summary: The pool orders refuses tasks for lack of room.

  - name: tasks that expire, not those that are cancelled
    interval: 1m
    input_series:
      - series: tidepool_tasks_ended_total{pool="orders",outcome="expired"}
        values: 0+1x5
      - series: tidepool_tasks_ended_total{pool="orders",outcome="cancelled"}
        values: 0+1x5
    alert_rule_test:
      - alertname: TidepoolDroppingTasks
        eval_time: 5m
        exp_alerts:
          - exp_labels: {pool: orders, outcome: expired, severity: warning}
            exp_annotations:
              summary: Tasks of orders end as expired without running.

  - name: a stall, not a long queue that moves or an idle pool
    interval: 1m
    input_series:
      - series: tidepool_oldest_queued_seconds{pool="orders"}
        values: 0+60x5
      - series: tidepool_task_run_seconds_count{pool="orders"}
        values: 9x5
      - series: tidepool_oldest_queued_seconds{pool="mail"}
        values: 90x5
      - series: tidepool_task_run_seconds_count{pool="mail"}
        values: 0+10x5
      - series: tidepool_oldest_queued_seconds{pool="idle"}
        values: 0x5
      - series: tidepool_task_run_seconds_count{pool="idle"}
        values: 9x5
      - series: tidepool_oldest_queued_seconds{pool="paused"}
        values: 0+60x5
      - series: tidepool_task_run_seconds_count{pool="paused"}
        values: 9x5
      - series: tidepool_paused{pool="paused"}
        values: 1x5
    alert_rule_test:
      - alertname: TidepoolStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {pool: orders, severity: critical}
            exp_annotations:
              summary: Tasks wait in orders, and its workers have finished none.

  - name: a stall that outlasts a pause, not a pool that has just been resumed
    interval: 1m
    input_series:
      - series: tidepool_paused{pool="orders"}
        values: 1x4 0x5
      - series: tidepool_oldest_queued_seconds{pool="orders"}
        values: 0+60x10
      - series: tidepool_task_run_seconds_count{pool="orders"}
        values: 9x10
      - series: tidepool_paused{pool="mail"}
        values: 1x4 0x5
      - series: tidepool_oldest_queued_seconds{pool="mail"}
        values: 0+60x10
      - series: tidepool_task_run_seconds_count{pool="mail"}
        values: 9x5 10+1x4
    alert_rule_test:
      - alertname: TidepoolStalled
        eval_time: 5m
      - alertname: TidepoolStalled
        eval_time: 9m
        exp_alerts:
          - exp_labels: {pool: orders, severity: critical}
            exp_annotations:
              summary: Tasks wait in orders, and its workers have finished none.

  - name: new failures to start
    interval: 1m
    input_series:
      - series: tidepool_thread_failures_total{pool="orders"}
        values: 0x4 2
      - series: tidepool_thread_failures_total{pool="mail"}
        values: 2x5
    alert_rule_test:
      - alertname: TidepoolCannotStartThreads
        eval_time: 5m
        exp_alerts:
          - exp_labels: {pool: orders, severity: critical}
            exp_annotations:
              summary: Workers of orders fail to start.

  - name: a pool's own alarms, even in a single sample, but queue_usage not twice
    interval: 1m
    input_series:
      - series: tidepool_alarm_firing{pool="orders",alarm="overflows"}
        values: 0 0 1 0
      - series: tidepool_alarm_firing{pool="orders",alarm="activity"}
        values: 0x2
      - series: tidepool_alarm_firing{pool="orders",alarm="queue_usage"}
        values: 1x2
    alert_rule_test:
      - alertname: TidepoolAlarm
        eval_time: 2m
        exp_alerts:
          - exp_labels: {pool: orders, alarm: overflows, severity: warning}
            exp_annotations:
              summary: The overflows alarm of orders is firing.

  - name: a file that is not mended at once
    interval: 1m
    input_series:
      - series: tidepool_config_file_ok{instance="a"}
        values: 1 0 0
      - series: tidepool_config_file_ok{instance="b"}
        values: 1 1 0
    alert_rule_test:
      - alertname: TidepoolConfigFileRefused
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: The config file was not applied, and would be refused at the next start.

  - name: a receiver that misses events
    interval: 1m
    input_series:
      - series: tidepool_events_lost_total{sink="webhook"}
        values: 0+1x5
      - series: tidepool_events_lost_total{sink="callback"}
        values: 0x5
    alert_rule_test:
      - alertname: TidepoolEventsLost
        eval_time: 5m
        exp_alerts:
          - exp_labels: {sink: webhook, severity: warning}
            exp_annotations:
              summary: Events do not reach the webhook.

  - name: a tuner that was left paused, not one that was resumed
    interval: 1m
    input_series:
      - series: tidepool_tuner_paused{pool="orders"}
        values: 1x61
      - series: tidepool_tuner_paused{pool="mail"}
        values: 1x30 0 1x29
    alert_rule_test:
      - alertname: TidepoolTunerPaused
        eval_time: 61m
        exp_alerts:
          - exp_labels: {pool: orders, severity: warning}
            exp_annotations:
              summary: The tuner of orders is still paused.

  - name: a long pause, if tasks wait
    interval: 1m
    input_series:
      - series: tidepool_paused{pool="orders"}
        values: 1x20
      - series: tidepool_queued_tasks{pool="orders"}
        values: 3x20
      - series: tidepool_paused{pool="idle"}
        values: 1x20
      - series: tidepool_queued_tasks{pool="idle"}
        values: 0x20
    alert_rule_test:
      - alertname: TidepoolPaused
        eval_time: 16m
        exp_alerts:
          - exp_labels: {pool: orders, severity: warning}
            exp_annotations:
              summary: Tasks wait in orders, which is still paused.

  - name: a file that will not start, but a refused one not twice
    interval: 1m
    input_series:
      - series: tidepool_config_file_starts{job="shop"}
        values: 0x5
      - series: tidepool_config_file_ok{job="shop"}
        values: 1x5
      - series: tidepool_config_file_starts{job="refused"}
        values: 0x5
      - series: tidepool_config_file_ok{job="refused"}
        values: 0x5
    alert_rule_test:
      - alertname: TidepoolConfigFileWillNotStart
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: shop, severity: warning}
            exp_annotations:
              summary: The config file is applied, but will not start by itself.

  - name: a store that cannot be written
    interval: 1m
    input_series:
      - series: tidepool_store_ok{job="shop"}
        values: 1 0x5
      - series: tidepool_store_ok{job="mail"}
        values: 1x6
    alert_rule_test:
      - alertname: TidepoolStoreFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: shop, severity: warning}
            exp_annotations:
              summary: Changes made over HTTP cannot be written to the store.

  - name: a webhook that keeps events waiting
    interval: 1m
    input_series:
      - series: tidepool_webhook_ok{webhook="ops"}
        values: 0x9
      - series: tidepool_webhook_waiting_events{webhook="ops"}
        values: 2x9
      - series: tidepool_webhook_ok{webhook="busy"}
        values: 1x9
      - series: tidepool_webhook_waiting_events{webhook="busy"}
        values: 2x9
    alert_rule_test:
      - alertname: TidepoolWebhookFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {webhook: ops, severity: warning}
            exp_annotations:
              summary: Events wait for the webhook ops, which fails.
