package dev.lopper.monitoring.metrics;

import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The gauges of one scrape. Nothing outlives it, so what is deleted leaves no series behind. */
final class Gauges {
  private final Map<String, GaugeSnapshot.Builder> byName = new LinkedHashMap<>();

  /** A null value is one that is unknown, or does not apply. */
  void add(String name, Labels labels, @Nullable Number value) {
    if (value != null) {
      byName
          .computeIfAbsent(name, unused -> GaugeSnapshot.builder().name(name))
          .dataPoint(
              GaugeDataPointSnapshot.builder().labels(labels).value(value.doubleValue()).build());
    }
  }

  MetricSnapshots snapshots() {
    MetricSnapshots.Builder snapshots = MetricSnapshots.builder();
    byName.values().forEach(gauge -> snapshots.metricSnapshot(gauge.build()));
    return snapshots.build();
  }
}
