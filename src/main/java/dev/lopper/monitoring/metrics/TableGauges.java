package dev.lopper.monitoring.metrics;

import dev.lopper.inbox.Inbox;
import dev.lopper.monitoring.TableSummaries;
import dev.lopper.monitoring.TableSummary;
import dev.lopper.table.Alert;
import dev.lopper.table.TableState;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.springframework.stereotype.Component;

/** Reads the tables' state from the database at every scrape, so all replicas agree. */
@Component
class TableGauges {
  private final TableSummaries summaries;
  private final Inbox inbox;
  private final Clock clock;

  TableGauges(PrometheusRegistry registry, TableSummaries summaries, Inbox inbox, Clock clock) {
    this.summaries = summaries;
    this.inbox = inbox;
    this.clock = clock;
    registry.register(this::collect);
  }

  private MetricSnapshots collect() {
    Gauges gauges = new Gauges();
    Instant now = clock.instant();
    summaries.all().forEach(summary -> add(gauges, summary, now));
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
}
