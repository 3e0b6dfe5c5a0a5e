# For promtool. Where two pods report a gauge, its alert must still fire once.
rule_files: [rules.json]
evaluation_interval: 1m
tests:
  - name: all is well
    interval: 1m
    input_series:
      - series: 'up{namespace="data", job="lopper-metrics", pod="a"}'
        values: 1x30
      - series: 'up{namespace="data", job="lopper-metrics", pod="b"}'
        values: 0x30
      - series: 'lopper_table_held{namespace="data", job="lopper-metrics", pod="a", table="t"}'
        values: 0x30
      - series: 'lopper_table_held{namespace="other", job="lopper-metrics", pod="a", table="t"}'
        values: 1x30
      - series: 'lopper_table_freshness_seconds{namespace="data", job="lopper-metrics", pod="a", table="t"}'
        values: 1800x30
      - series: 'lopper_table_synced_through_known{namespace="data", job="lopper-metrics", pod="a", table="t"}'
        values: 1x5 0x25
      - series: 'lopper_table_inbox_fill_ratio{namespace="data", job="lopper-metrics", pod="a", table="t"}'
        values: 0.5x30
      - series: 'lopper_table_inbox_fill_ratio{namespace="data", job="lopper-metrics", pod="b", table="t"}'
        values: 0.5x30
      - series: 'lopper_table_quarantined_changes{namespace="data", job="lopper-metrics", pod="a", table="t"}'
        values: 0x30
      - series: 'lopper_table_alerts{namespace="data", job="lopper-metrics", pod="a", table="t", kind="DUPLICATE_KEYS"}'
        values: 0x30
      - series: 'lopper_errors_total{namespace="data", job="lopper-metrics", pod="a", table="t", kind="TEMPORARY"}'
        values: 0x20 3x10
      - series: 'lopper_source_up{namespace="data", job="lopper-metrics", pod="a", source="s"}'
        values: 1x30
      - series: 'lopper_source_up{namespace="data", job="lopper-metrics", pod="b", source="s"}'
        values: 0x30
      - series: 'lopper_source_lag_bytes{namespace="data", job="lopper-metrics", pod="a", source="s"}'
        values: 900000000x30
      - series: 'lopper_source_lag_bytes{namespace="data", job="lopper-metrics", pod="b", source="s"}'
        values: 900000000x30
      - series: 'lopper_source_retained_wal_bytes{namespace="data", job="lopper-metrics", pod="a", source="s"}'
        values: 9000000000x30
      - series: 'lopper_source_retained_wal_bytes{namespace="data", job="lopper-metrics", pod="b", source="s"}'
        values: 9000000000x30
    promql_expr_test:
      - expr: sum by (alertname, table, source, kind) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []

  - name: no replica answers
    interval: 1m
    input_series:
      - series: 'up{namespace="data", job="lopper-metrics", pod="a"}'
        values: 0x30
      - series: 'up{namespace="data", job="lopper-metrics", pod="b"}'
        values: 0x30
    promql_expr_test:
      - expr: sum by (alertname, table, source, kind) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="LopperDown"}', value: 1}

  - name: no replica exists
    interval: 1m
    input_series:
      - series: 'up{namespace="data", job="lopper-metrics", pod="a"}'
        values: 1x5
    promql_expr_test:
      - expr: sum by (alertname, table, source, kind) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="LopperDown"}', value: 1}

  - name: a table in trouble
    interval: 1m
    input_series:
      - series: 'up{namespace="data", job="lopper-metrics", pod="a"}'
        values: 1x30
      - series: 'lopper_table_held{namespace="data", job="lopper-metrics", pod="a", table="t"}'
        values: 1x30
      - series: 'lopper_table_held{namespace="data", job="lopper-metrics", pod="b", table="t"}'
        values: 1x30
      - series: 'lopper_table_freshness_seconds{namespace="data", job="lopper-metrics", pod="a", table="t"}'
        values: 1200+60x30
      - series: 'lopper_table_synced_through_known{namespace="data", job="lopper-metrics", pod="a", table="u"}'
        values: 0x30
      - series: 'lopper_table_synced_through_known{namespace="data", job="lopper-metrics", pod="b", table="u"}'
        values: 0x30
      - series: 'lopper_table_freshness_seconds{namespace="data", job="lopper-metrics", pod="b", table="t"}'
        values: 1200+60x30
      - series: 'lopper_table_inbox_fill_ratio{namespace="data", job="lopper-metrics", pod="a", table="t"}'
        values: 0.9x30
      - series: 'lopper_table_inbox_fill_ratio{namespace="data", job="lopper-metrics", pod="b", table="t"}'
        values: 0.9x30
      - series: 'lopper_table_quarantined_changes{namespace="data", job="lopper-metrics", pod="a", table="t"}'
        values: 2x30
      - series: 'lopper_table_quarantined_changes{namespace="data", job="lopper-metrics", pod="b", table="t"}'
        values: 2x30
      - series: 'lopper_table_alerts{namespace="data", job="lopper-metrics", pod="a", table="t", kind="DUPLICATE_KEYS"}'
        values: 1x30
      - series: 'lopper_table_alerts{namespace="data", job="lopper-metrics", pod="b", table="t", kind="DUPLICATE_KEYS"}'
        values: 1x30
      - series: 'lopper_table_alerts{namespace="data", job="lopper-metrics", pod="a", table="t", kind="INBOX_NEARLY_FULL"}'
        values: 1x30
      - series: 'lopper_errors_total{namespace="data", job="lopper-metrics", pod="a", table="t", kind="TEMPORARY"}'
        values: 0+1x30
      - series: 'lopper_errors_total{namespace="data", job="lopper-metrics", pod="b", table="t", kind="TEMPORARY"}'
        values: 0+1x30
    promql_expr_test:
      - expr: sum by (alertname, table, source, kind) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="LopperTableHeld", table="t"}', value: 1}
          - {labels: '{alertname="LopperTableStale", table="t"}', value: 1}
          - {labels: '{alertname="LopperTableNotSynced", table="u"}', value: 1}
          - {labels: '{alertname="LopperInboxFilling", table="t"}', value: 1}
          - {labels: '{alertname="LopperChangesQuarantined", table="t"}', value: 1}
          - {labels: '{alertname="LopperTableNeedsAttention", table="t", kind="DUPLICATE_KEYS"}', value: 1}
          - {labels: '{alertname="LopperErrorsPersist", table="t", kind="TEMPORARY"}', value: 1}

  - name: sources in trouble
    interval: 1m
    input_series:
      - series: 'up{namespace="data", job="lopper-metrics", pod="a"}'
        values: 1x30
      - series: 'lopper_source_up{namespace="data", job="lopper-metrics", pod="a", source="s"}'
        values: 0x30
      - series: 'lopper_source_up{namespace="data", job="lopper-metrics", pod="b", source="s"}'
        values: 0x30
      - series: 'lopper_source_lag_bytes{namespace="data", job="lopper-metrics", pod="a", source="s"}'
        values: 2000000000x30
      - series: 'lopper_source_lag_bytes{namespace="data", job="lopper-metrics", pod="b", source="s"}'
        values: 2000000000x30
      - series: 'lopper_source_retained_wal_bytes{namespace="data", job="lopper-metrics", pod="a", source="s"}'
        values: 20000000000x30
      - series: 'lopper_source_retained_wal_bytes{namespace="data", job="lopper-metrics", pod="b", source="s"}'
        values: 20000000000x30
      - series: 'lopper_source_lag_messages{namespace="data", job="lopper-metrics", pod="a", source="k"}'
        values: 2000000x30
      - series: 'lopper_source_lag_messages{namespace="data", job="lopper-metrics", pod="b", source="k"}'
        values: 2000000x30
    promql_expr_test:
      - expr: sum by (alertname, table, source, kind) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="LopperSourceDown", source="s"}', value: 1}
          - {labels: '{alertname="LopperSourceLagging", source="s"}', value: 1}
          - {labels: '{alertname="LopperSourceLagging", source="k"}', value: 1}
          - {labels: '{alertname="LopperSlotGrowing", source="s"}', value: 1}
