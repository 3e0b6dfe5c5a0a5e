package dev.lopper.bigquery.sql;

import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the partitions of one statement, within BigQuery's limits on how many it may modify and
 * on its length. A merge's chunks are exact. A bulk write's are {@link #covering}, and never
 * overlap.
 */
public final class PartitionChunk {
  /** One statement with no partition filter. */
  public static final List<@Nullable PartitionSet> WHOLE_TABLE = Collections.singletonList(null);

  /** A little is left for __NULL__, and for a row's old partition beside its new one. */
  private static final int MAX_PER_MERGE = Partitioning.MAX_MODIFIED_PER_JOB - 4;

  /** A bulk write names its partitions up to three times, within a megabyte of text. */
  private static final int MAX_BULK_RANGES = 150;

  private final int maxPartitions;
  private final int maxRanges;
  private final Set<Partition> partitions = new HashSet<>();
  private int ranges;

  /** An empty chunk for a merge. */
  public PartitionChunk(Partitioning partitioning) {
    this(MAX_PER_MERGE, PartitionFilter.mostRanges(partitioning));
  }

  private PartitionChunk(int maxPartitions, int maxRanges) {
    this.maxPartitions = maxPartitions;
    this.maxRanges = maxRanges;
  }

  /** Takes all of them or none. An empty chunk takes any. */
  public boolean take(Collection<Partition> more) {
    long added = more.stream().filter(partition -> !partitions.contains(partition)).count();
    if (!partitions.isEmpty()
        && added > 0
        && (partitions.size() + added > maxPartitions || ranges + added > maxRanges)) {
      return false;
    }
    for (Partition partition : more) {
      if (partitions.add(partition) && partition.ordinary()) {
        ranges += 1 - neighbour(partition, -1) - neighbour(partition, 1);
      }
    }
    return true;
  }

  private int neighbour(Partition partition, int offset) {
    Partition other = new Partition(partition.ordinal() + offset);
    return other.ordinary() && partitions.contains(other) ? 1 : 0;
  }

  public PartitionSet partitions() {
    return PartitionSet.of(partitions);
  }

  /** Exact chunks for a merge, in order of partition. */
  public static List<PartitionSet> exact(
      Collection<Partition> partitions, Partitioning partitioning) {
    return split(partitions, MAX_PER_MERGE, PartitionFilter.mostRanges(partitioning));
  }

  /** Chunks for a bulk write to a whole table, all of whose rows are in these partitions. */
  public static List<? extends @Nullable PartitionSet> ofTable(Collection<Partition> partitions) {
    List<PartitionSet> chunks = ofPart(partitions);
    return chunks.size() <= 1 ? WHOLE_TABLE : chunks;
  }

  /**
   * Chunks for a bulk write that leave the rest of a table unread, as far as a short filter can.
   */
  public static List<PartitionSet> ofPart(Collection<Partition> partitions) {
    return bulk(partitions, Partitioning.MAX_MODIFIED_PER_JOB);
  }

  /** Chunks so small that one statement can move rows from any of them to any other. */
  public static List<PartitionSet> halves(Collection<Partition> partitions) {
    return bulk(partitions, Partitioning.MAX_MODIFIED_PER_JOB / 2);
  }

  private static List<PartitionSet> bulk(Collection<Partition> partitions, int maxPartitions) {
    return split(partitions, maxPartitions, Integer.MAX_VALUE).stream()
        .map(PartitionChunk::covering)
        .toList();
  }

  private static List<PartitionSet> split(
      Collection<Partition> partitions, int maxPartitions, int maxRanges) {
    List<PartitionSet> chunks = new ArrayList<>();
    List<Partition> left = partitions.stream().distinct().sorted().toList();
    while (!left.isEmpty()) {
      PartitionChunk chunk = new PartitionChunk(maxPartitions, maxRanges);
      left = left.stream().dropWhile(partition -> chunk.take(List.of(partition))).toList();
      chunks.add(chunk.partitions());
    }
    return chunks;
  }

  /** These partitions, and if they are scattered widely, the narrowest gaps between them. */
  public static PartitionSet covering(Collection<Partition> partitions) {
    return covering(PartitionSet.of(partitions));
  }

  public static PartitionSet covering(PartitionSet exact) {
    List<PartitionSet.Run> runs = exact.runs();
    for (int gap = 1; runs.size() > MAX_BULK_RANGES; gap *= 2) {
      runs = joined(runs, gap);
    }
    return new PartitionSet(runs, exact.withNull(), exact.withUnpartitioned());
  }

  private static List<PartitionSet.Run> joined(List<PartitionSet.Run> runs, int widestGap) {
    List<PartitionSet.Run> joined = new ArrayList<>();
    PartitionSet.Run open = runs.get(0);
    for (PartitionSet.Run next : runs.subList(1, runs.size())) {
      if (next.from() - open.to() <= widestGap) {
        open = new PartitionSet.Run(open.from(), next.to());
      } else {
        joined.add(open);
        open = next;
      }
    }
    joined.add(open);
    return joined;
  }
}
