package dev.lopper.monitoring.metrics;

import dev.lopper.inbox.Inbox;
import dev.lopper.monitoring.TableSummaries;
import dev.lopper.monitoring.TableSummary;
import dev.lopper.source.SourceStatus;
import dev.lopper.source.SourceStatuses;
import dev.lopper.table.Alert;
import dev.lopper.table.TableState;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.springframework.stereotype.Component;

/**
 * Reads the state of tables and sources from the database at every scrape, so all replicas agree.
 */
@Component
class StatusGauges {
  private final TableSummaries summaries;
  private final Inbox inbox;
  private final Clock clock;
  private final SourceStatuses sources;

  StatusGauges(
      PrometheusRegistry registry,
      TableSummaries summaries,
      Inbox inbox,
      Clock clock,
      SourceStatuses sources) {
    this.summaries = summaries;
    this.inbox = inbox;
    this.clock = clock;
    this.sources = sources;
    registry.register(this::collect);
  }

  private MetricSnapshots collect() {
    Gauges gauges = new Gauges();
    Instant now = clock.instant();
    summaries.all().forEach(summary -> add(gauges, summary, now));
    sources.all().forEach(status -> add(gauges, status));
    return gauges.snapshots();
  }

  private void add(Gauges gauges, TableSummary summary, Instant now) {
    Labels table = Labels.of("table", summary.name());
    Instant synced = summary.syncedThrough();
    gauges.add("lopper_table_synced_through_known", table, synced == null ? 0 : 1);
    if (synced != null) {
      gauges.add("lopper_table_synced_through_seconds", table, synced.toEpochMilli() / 1000.0);
      gauges.add(
          "lopper_table_freshness_seconds",
          table,
          Math.max(0, Duration.between(synced, now).toSeconds()));
    }
    gauges.add("lopper_table_pending_changes", table, summary.pendingChanges());
    gauges.add("lopper_table_pending_bytes", table, summary.pendingBytes());
    gauges.add(
        "lopper_table_inbox_fill_ratio", table, (double) summary.pendingBytes() / inbox.capacity());
    gauges.add("lopper_table_quarantined_changes", table, summary.quarantinedChanges());
    gauges.add("lopper_table_held", table, summary.state() == TableState.Summary.HELD ? 1 : 0);
    for (Alert alert : summary.alerts()) {
      gauges.add("lopper_table_alerts", table.add("kind", alert.kind().name()), 1);
    }
  }

  private static void add(Gauges gauges, SourceStatus status) {
    Labels source = Labels.of("source", status.name());
    gauges.add("lopper_source_up", source, status.up() ? 1 : 0);
    gauges.add("lopper_source_lag_bytes", source, status.lagBytes());
    gauges.add("lopper_source_lag_messages", source, status.lagMessages());
    gauges.add("lopper_source_retained_wal_bytes", source, status.retainedWalBytes());
  }
}
