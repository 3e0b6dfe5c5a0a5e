package dev.lopper.operation.verify;

import dev.lopper.bigquery.PartitionCounts;
import dev.lopper.operation.verify.Coverage.PartitionGroup;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the first pass over both sides found of each partition.
 *
 * @param equalDigests null if the pass only counted
 * @param unplacedRows the source's rows whose partition value does not fit the target
 */
record Survey(
    PartitionCounts inSource,
    PartitionCounts inTarget,
    @Nullable Set<Partition> equalDigests,
    long expiredRows,
    @Nullable Long softDeletedRows,
    long unplacedRows) {
  /** How many rows are compared unasked, only to name the keys behind unequal counts. */
  static final long MAX_UNASKED_ROWS = 1_000_000;

  List<Partition> unequalCounts() {
    return partitions(partition -> gap(partition) > 0);
  }

  long gap(Partition partition) {
    return Math.abs(inSource.in(partition) - inTarget.in(partition));
  }

  /**
   * The chosen partitions and those whose digests differ, and then as many with unequal counts as
   * the limit allows. A partition that one side lacks has no values to compare, and may be years of
   * history that the source has purged, so it comes under the limit.
   */
  List<Partition> toCompareByRows(PartitionSet chosen) {
    Predicate<Partition> required = p -> chosen.contains(p) || valuesMayDiffer(p);
    List<Partition> taken = new ArrayList<>(partitions(required));
    List<Partition> smallestFirst =
        unequalCounts().stream()
            .filter(required.negate())
            .sorted(Comparator.comparingLong(this::size))
            .toList();
    long rows = 0;
    for (Partition partition : smallestFirst) {
      rows += size(partition);
      if (rows <= MAX_UNASKED_ROWS) {
        taken.add(partition);
      }
    }
    return taken;
  }

  Coverage coverage(ComparedColumns columns, PartitionSet byRows) {
    return new Coverage(
        columns.names(),
        columns.skipped(),
        group(p -> !byRows.contains(p) && equal(p), columns),
        group(byRows::contains, columns),
        group(p -> !byRows.contains(p) && !equal(p), columns),
        expiredRows,
        softDeletedRows);
  }

  private boolean valuesMayDiffer(Partition partition) {
    return equalDigests != null && !equal(partition) && gap(partition) < size(partition);
  }

  private boolean equal(Partition partition) {
    return equalDigests != null && equalDigests.contains(partition);
  }

  private long size(Partition partition) {
    return Math.max(inSource.in(partition), inTarget.in(partition));
  }

  private PartitionGroup group(Predicate<Partition> member, ComparedColumns columns) {
    return PartitionGroup.of(partitions(member), inSource, columns.partitioning());
  }

  private List<Partition> partitions(Predicate<Partition> wanted) {
    return Stream.concat(inSource.partitions().stream(), inTarget.partitions().stream())
        .distinct()
        .filter(wanted)
        .sorted()
        .toList();
  }
}
