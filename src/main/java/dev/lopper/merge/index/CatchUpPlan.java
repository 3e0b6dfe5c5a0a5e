package dev.lopper.merge.index;

import dev.lopper.bigquery.sql.PartitionFilter;
import dev.lopper.run.LastWrite;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which partitions a catch-up reads, and which keep their entries. Any other is forgotten.
 *
 * @param listed in order
 */
public record CatchUpPlan(PartitionSet read, Set<Partition> kept, List<ListedPartition> listed) {
  /** A query's result is limited to 10 GB. */
  static final long MAX_ROWS_PER_SCAN = 20_000_000;

  /** How much earlier than its table a write may stamp a partition. */
  private static final Duration COMMIT_TIME = Duration.ofMinutes(1);

  /** It relies on the list only to split the work, and so is right even if that lags. */
  public static CatchUpPlan ofAll(Partitioning partitioning, List<ListedPartition> listed) {
    return new CatchUpPlan(partitioning.all(), Set.of(), inOrder(listed));
  }

  /** Empty if the list seems to lag, and so cannot say what has changed. */
  public static Optional<CatchUpPlan> ofChanged(
      Watermark watermark,
      Map<Partition, IndexedPartition> indexed,
      List<ListedPartition> listed,
      LiveTable live,
      LastWrite last) {
    Instant newest =
        listed.stream()
            .map(ListedPartition::modifiedAt)
            .max(Instant::compareTo)
            .orElse(Instant.EPOCH);
    Instant modifiedAt = Objects.requireNonNull(live.modifiedAt());
    boolean lacksOwnWrite =
        last.addedAt().isAfter(watermark.modifiedAt()) && newest.isBefore(last.addedAt());
    // Something must account for the table's new time, or a write that kept every count is missing.
    boolean explained =
        modifiedAt.equals(watermark.modifiedAt())
            || (newest.isAfter(watermark.modifiedAt())
                && newest.isAfter(modifiedAt.minus(COMMIT_TIME)))
            || (last.shownBy(modifiedAt) && !modifiedAt.isAfter(last.endedAt()))
            || watermark.altered(live)
            || lostRows(indexed, listed);
    if (lacksOwnWrite || !explained) {
      return Optional.empty();
    }
    Set<Partition> kept = new HashSet<>();
    Set<Partition> read = new HashSet<>();
    for (ListedPartition each : listed) {
      boolean unchanged =
          new IndexedPartition(each.rows(), false).equals(indexed.get(each.partition()))
              && !each.modifiedAt().isAfter(watermark.modifiedAt());
      (unchanged ? kept : read).add(each.partition());
    }
    return Optional.of(new CatchUpPlan(PartitionSet.of(read), kept, inOrder(listed)));
  }

  private static boolean lostRows(
      Map<Partition, IndexedPartition> indexed, List<ListedPartition> listed) {
    Map<Partition, Long> rows =
        listed.stream()
            .collect(
                Collectors.toMap(ListedPartition::partition, ListedPartition::rows, Long::sum));
    return indexed.entrySet().stream()
        .anyMatch(each -> rows.getOrDefault(each.getKey(), 0L) < each.getValue().rows());
  }

  private static List<ListedPartition> inOrder(List<ListedPartition> listed) {
    return listed.stream().sorted(Comparator.comparing(ListedPartition::partition)).toList();
  }

  Stream<ListedPartition> listedAndRead() {
    return listed.stream().filter(each -> !kept.contains(each.partition()));
  }

  /** The partitions of each query. */
  List<PartitionSet> scans(Partitioning partitioning) {
    int mostRanges = PartitionFilter.mostRanges(partitioning);
    List<PartitionSet> scans = new ArrayList<>();
    PartitionSet left = read;
    long rows = 0;
    int partitions = 0;
    for (ListedPartition next : listedAndRead().toList()) {
      boolean full =
          rows + next.rows() > MAX_ROWS_PER_SCAN
              || (partitions >= mostRanges && left.runs().size() > mostRanges);
      if (full && partitions > 0 && next.partition().ordinary()) {
        PartitionSet later = left.from(next.partition().ordinal());
        scans.add(left.minus(later));
        left = later;
        rows = 0;
        partitions = 0;
      }
      rows += next.rows();
      partitions++;
    }
    if (!left.empty()) {
      scans.add(left);
    }
    return scans;
  }
}
