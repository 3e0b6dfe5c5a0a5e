package dev.lopper.insight.advice;

import dev.lopper.bigquery.Pricing;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Prices a table's traffic at each granularity and flush interval. */
final class AdviceOptions {
  private static final List<Duration> INTERVALS =
      List.of(
          Duration.ofMinutes(1),
          Duration.ofMinutes(5),
          Duration.ofMinutes(15),
          Duration.ofHours(1),
          Duration.ofDays(1));

  private final AdviceInput input;
  private final Map<Partition, Long> sizes;
  private final Map<Duration, List<MergeTraffic.Batch>> batches = new TreeMap<>();

  private AdviceOptions(AdviceInput input) {
    this.input = input;
    this.sizes = PartitionLayout.sizesOf(input.live(), input.sizes(), input.now());
    if (!input.merges().isEmpty()) {
      MergeTraffic traffic = input.traffic();
      INTERVALS.forEach(interval -> batches.put(interval, traffic.at(interval)));
      batches.computeIfAbsent(input.table().settings().flushInterval(), traffic::at);
    }
  }

  /** Finest first. They have no costs until the table has merged. */
  static List<Advice.Option> of(AdviceInput input) {
    AdviceOptions options = new AdviceOptions(input);
    Partitioning partitioning = input.partitioning();
    if (partitioning == null || partitioning.granularity() == null) {
      return List.of(options.option(null, true, null));
    }
    return Arrays.stream(Granularity.values())
        .filter(unit -> unit.suits(partitioning.type()))
        .map(
            unit ->
                options.option(
                    unit,
                    unit == partitioning.granularity(),
                    input.repartitionLink(partitioning.column(), unit)))
        .toList();
  }

  private Advice.Option option(@Nullable Granularity unit, boolean current, @Nullable String link) {
    PartitionLayout layout = new PartitionLayout(input.live(), sizes, unit, input.now());
    long partitions = layout.partitions();
    boolean overLimit = partitions > Partitioning.MAX_PER_TABLE;
    List<Advice.DailyCost> costs = new ArrayList<>();
    batches.forEach((interval, each) -> costs.add(cost(layout, interval, each, current)));
    return new Advice.Option(
        unit,
        current,
        partitions,
        layout.typicalPartitionBytes(),
        overLimit,
        current || overLimit ? null : link,
        costs);
  }

  private Advice.DailyCost cost(
      PartitionLayout layout,
      Duration interval,
      List<MergeTraffic.Batch> sample,
      boolean currentLayout) {
    double merges = 0;
    double least = 0;
    double most = 0;
    for (MergeTraffic.Batch batch : sample) {
      PartitionLayout.ScannedBytes scanned = layout.scanned(batch.touched(), batch.keys());
      merges += batch.perDay();
      least += batch.perDay() * ((double) Pricing.billed(scanned.least(), 2) + batch.lookupBytes());
      most += batch.perDay() * ((double) Pricing.billed(scanned.most(), 2) + batch.lookupBytes());
    }
    return new Advice.DailyCost(
        interval,
        currentLayout && interval.equals(input.table().settings().flushInterval()),
        merges,
        Math.round(least),
        Math.round(most),
        input.pricing().ofBytes(Math.round(least)),
        input.pricing().ofBytes(Math.round(most)));
  }
}
