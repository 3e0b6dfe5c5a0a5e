package dev.lopper.insight.advice;

import dev.lopper.schema.Granularity;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table's bytes, as they would lie if it were partitioned at some granularity. */
final class PartitionLayout {

  private final @Nullable Partitioning actual;
  private final @Nullable Granularity granularity;
  private final long tableBytes;
  private final Instant now;

  /** By the partitions of the table or of this layout, whichever are coarser. */
  private final Map<Partition, Long> sizes = new HashMap<>();

  private final long typicalSize;
  private final long partitions;

  PartitionLayout(
      LiveTable live, Map<Partition, Long> actualSizes, @Nullable Granularity unit, Instant now) {
    this.actual = live.definition().partitioning();
    this.granularity = unit;
    this.tableBytes = live.bytes();
    this.now = now;
    actualSizes.forEach((partition, bytes) -> sizes.merge(enclosing(partition), bytes, Long::sum));
    this.typicalSize = median(sizes.values());
    this.partitions = sizes.keySet().stream().mapToLong(this::parts).sum();
  }

  /** For a finer layout, the most that it can have. */
  long partitions() {
    return partitions;
  }

  long typicalPartitionBytes() {
    return actual == null
        ? tableBytes
        : median(sizes.entrySet().stream().map(e -> e.getValue() / parts(e.getKey())).toList());
  }

  /**
   * What a merge would modify, if its keys are in these of the table's present partitions. Of finer
   * ones that is from one part to all: the keys may spread, and the rows may all lie in one.
   */
  ByteRange holding(Collection<Partition> touched) {
    if (actual == null) {
      return ByteRange.of((double) tableBytes);
    }
    Set<Partition> enclosing = touched.stream().map(this::enclosing).collect(Collectors.toSet());

    double least = 0;
    double most = 0;
    for (Partition partition : enclosing) {
      double bytes = (double) sizes.getOrDefault(partition, partition.ordinary() ? typicalSize : 0);
      least += bytes / (double) parts(partition);
      most += bytes;
    }
    return new ByteRange(least, most);
  }

  /** What so many keys would modify at worst, if each could be in any partition. */
  double scattered(double keys) {
    return (double) tableBytes * (1 - Math.pow(1 - 1.0 / (double) Math.max(1, partitions()), keys));
  }

  private Partition enclosing(Partition partition) {
    if (!partition.ordinary() || comparedToActual() <= 0) {
      return partition;
    }
    Partitioning present = Objects.requireNonNull(actual);
    return Partitioning.byTime(
            present.column(), present.type(), Objects.requireNonNull(granularity))
        .partitionAt(start(partition.ordinal()).toInstant(ZoneOffset.UTC));
  }

  /** Into how many a partition would be split. The current one holds only those that have begun. */
  private long parts(Partition partition) {
    if (!partition.ordinary() || comparedToActual() >= 0) {
      return 1;
    }
    LocalDateTime start = start(partition.ordinal());
    LocalDateTime present = LocalDateTime.ofInstant(now, ZoneOffset.UTC);
    Granularity unit = Objects.requireNonNull(granularity);
    long all = unit.unit().between(start, start(partition.ordinal() + 1));
    return start.isAfter(present) ? all : Math.min(all, unit.unit().between(start, present) + 1);
  }

  private int comparedToActual() {
    Granularity present = actual == null ? null : actual.granularity();
    return present == null || granularity == null ? 0 : granularity.compareTo(present);
  }

  private LocalDateTime start(int ordinal) {
    return Objects.requireNonNull(actual).start(ordinal);
  }

  private static long median(Collection<Long> values) {
    List<Long> sorted = values.stream().sorted().toList();
    return sorted.isEmpty() ? 0 : sorted.get(sorted.size() / 2);
  }
}
