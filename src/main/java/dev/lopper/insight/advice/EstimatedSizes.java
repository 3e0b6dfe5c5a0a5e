package dev.lopper.insight.advice;

import dev.lopper.insight.details.PartitionSizes;
import dev.lopper.insight.details.RecentMerge;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The size of each of a table's partitions, from the best evidence that there is. */
final class EstimatedSizes {
  private static final int FITTING_ROUNDS = 6;

  private EstimatedSizes() {}

  static Map<Partition, Long> of(AdviceInput input) {
    Map<Partition, Long> sizes = readOrEqual(input.live(), input.sizes(), input.now());
    if (input.partitioning() == null) {
      return sizes;
    }
    long average = input.live().bytes() / Math.max(1, sizes.size());
    Set<Partition> touched =
        input.merges().stream()
            .flatMap(merge -> merge.touched().stream())
            .collect(Collectors.toSet());
    touched.forEach(partition -> sizes.putIfAbsent(partition, partition.ordinary() ? average : 1));
    if (input.bytes().touched() > 0) {
      fit(sizes, List.of(new Reading(touched, input.bytes().touched())));
    }
    List<Reading> readings = new ArrayList<>();
    for (RecentMerge merge : input.merges()) {
      RecentMerge.Bill bill = merge.bill();
      // A MERGE that only inserts may have read only keys.
      if (bill != null && merge.settings().predicate() && merge.changedRows() > 0) {
        readings.add(new Reading(merge.touched(), bill.mergeBytes()));
      }
    }
    for (int round = 0; round < FITTING_ROUNDS; round++) {
      fit(sizes, readings);
    }
    return sizes;
  }

  /** Some partitions were seen to hold so many bytes together. */
  private record Reading(Collection<Partition> partitions, long bytes) {}

  /** Scales each partition by how far, on average, the readings that include it are off. */
  private static void fit(Map<Partition, Long> sizes, List<Reading> readings) {
    Map<Partition, DoubleSummaryStatistics> factors = new HashMap<>();
    for (Reading reading : readings) {
      long expected =
          reading.partitions().stream().mapToLong(each -> sizes.getOrDefault(each, 0L)).sum();
      double factor = (double) reading.bytes() / (double) Math.max(1, expected);
      reading
          .partitions()
          .forEach(
              each ->
                  factors
                      .computeIfAbsent(each, any -> new DoubleSummaryStatistics())
                      .accept(factor));
    }
    factors.forEach(
        (partition, factor) ->
            sizes.computeIfPresent(
                partition,
                (any, bytes) -> Math.max(1, Math.round((double) bytes * factor.getAverage()))));
  }

  /** The sizes that were read; failing that, equal partitions that end now. */
  private static Map<Partition, Long> readOrEqual(
      LiveTable live, @Nullable PartitionSizes read, Instant now) {
    Partitioning partitioning = live.definition().partitioning();
    Map<Partition, Long> sizes = new HashMap<>();
    if (read != null) {
      read.sizes().forEach(size -> sizes.put(size.partition(), size.bytes()));
    } else if (partitioning != null) {
      long count = Math.max(1, live.partitions());
      int end =
          partitioning.range() != null ? (int) count : partitioning.partitionAt(now).ordinal() + 1;
      for (int ordinal = (int) Math.max(0, end - count); ordinal < end; ordinal++) {
        sizes.put(new Partition(ordinal), live.bytes() / count);
      }
    }
    return sizes;
  }
}
