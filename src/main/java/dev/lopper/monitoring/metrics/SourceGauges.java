package dev.lopper.monitoring.metrics;

import dev.lopper.source.SourceStatus;
import dev.lopper.source.SourceStatuses;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import org.springframework.stereotype.Component;

/** Reads each source's status from the database at every scrape, so all replicas agree. */
@Component
class SourceGauges {
  SourceGauges(PrometheusRegistry registry, SourceStatuses statuses) {
    registry.register(() -> collect(statuses));
  }

  private static MetricSnapshots collect(SourceStatuses statuses) {
    Gauges gauges = new Gauges();
    for (SourceStatus status : statuses.all()) {
      Labels source = Labels.of("source", status.name());
      gauges.add("lopper_source_up", source, status.up() ? 1 : 0);
      gauges.add("lopper_source_lag_bytes", source, status.lagBytes());
      gauges.add("lopper_source_lag_messages", source, status.lagMessages());
      gauges.add("lopper_source_retained_wal_bytes", source, status.retainedWalBytes());
    }
    return gauges.snapshots();
  }
}
