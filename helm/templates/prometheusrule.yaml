{{- if .Values.prometheusRule.enabled }}
{{- $limits := .Values.prometheusRule }}
{{- $ours := printf "namespace=%q, job=\"%s-metrics\"" .Release.Namespace (include "lopper.fullname" .) }}
{{- $table := "{{ $labels.table }}" }}
{{- $source := "{{ $labels.source }}" }}
{{- $kind := "{{ $labels.kind }}" }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "lopper.metadata" (dict "root" . "labels" $limits.labels) }}
spec:
  groups:
    # Every replica reports every gauge, hence max. Counters are each replica's own, hence sum.
    - name: lopper
      rules:
        - alert: LopperDown
          expr: absent(up{ {{- $ours -}} }) or max by (namespace, job) (up{ {{- $ours -}} }) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica of Lopper answers.
            description: Nothing is merged, pushes fail, and PostgreSQL sources retain their log.
        - alert: LopperTableHeld
          expr: max by (namespace, job, table) (lopper_table_held{ {{- $ours -}} }) == 1
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: Table {{ $table }} is held.
            description: Its changes are kept. Fix the cause that its page names, then resume it.
        - alert: LopperTableStale
          expr: max by (namespace, job, table) (lopper_table_freshness_seconds{ {{- $ours -}} }) > {{ int64 $limits.staleSeconds }}
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Table {{ $table }} is stale.
            description: BigQuery is {{ "{{ $value | humanizeDuration }}" }} behind its source.
        - alert: LopperTableNotSynced
          expr: max by (namespace, job, table) (lopper_table_synced_through_known{ {{- $ours -}} }) == 0
          for: {{ int64 $limits.staleSeconds }}s
          labels: {severity: warning}
          annotations:
            summary: Table {{ $table }} is not known to be complete.
            description: It is being copied, needs a backfill, or has never been read. Its page says which.
        - alert: LopperInboxFilling
          expr: max by (namespace, job, table) (lopper_table_inbox_fill_ratio{ {{- $ours -}} }) > {{ $limits.inboxFillRatio }}
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The inbox of table {{ $table }} is {{ "{{ $value | humanizePercentage }}" }} full.
            description: Once it is full, pushes are refused and sources wait.
        - alert: LopperChangesQuarantined
          expr: max by (namespace, job, table) (lopper_table_quarantined_changes{ {{- $ours -}} }) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Table {{ $table }} has changes in quarantine.
            description: They are not in BigQuery. The table's page gives the reason for each.
        - alert: LopperTableNeedsAttention
          # A filling inbox has its own rule, and catching up ends by itself.
          expr: max by (namespace, job, table, kind) (lopper_table_alerts{ {{- $ours -}} , kind!~"INBOX_NEARLY_FULL|CATCHING_UP"}) > 0
          for: 1m
          labels: {severity: warning}
          annotations:
            summary: Table {{ $table }} has an alert of kind {{ $kind }}.
            description: The table's page explains it.
        - alert: LopperErrorsPersist
          expr: sum by (namespace, job, table, kind) (increase(lopper_errors_total{ {{- $ours -}} }[10m])) > 0
          for: 20m
          labels: {severity: warning}
          annotations:
            summary: Table {{ $table }} keeps failing with errors of kind {{ $kind }}.
            description: Lopper retries, and nothing is lost. The table's page shows the last error.
        - alert: LopperSourceDown
          expr: max by (namespace, job, source) (lopper_source_up{ {{- $ours -}} }) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Source {{ $source }} is not being read.
            description: Its tables fall behind, and its lag is unknown. The source's page shows the error.
        - alert: LopperSourceLagging
          expr: >-
            max by (namespace, job, source) (lopper_source_lag_bytes{ {{- $ours -}} }) > {{ int64 $limits.lagBytes }}
            or max by (namespace, job, source) (lopper_source_lag_messages{ {{- $ours -}} }) > {{ int64 $limits.lagMessages }}
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Source {{ $source }} has a high replication lag.
            description: Look for a full inbox, or a replica that is short of CPU.
        - alert: LopperSlotGrowing
          expr: max by (namespace, job, source) (lopper_source_retained_wal_bytes{ {{- $ours -}} }) > {{ int64 $limits.retainedWalBytes }}
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: The slot of source {{ $source }} retains {{ "{{ $value | humanize }}" }}B of log.
            description: This can fill the source database's disk.
{{- end }}
