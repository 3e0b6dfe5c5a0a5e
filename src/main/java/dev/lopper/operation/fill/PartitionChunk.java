package dev.lopper.operation.fill;

import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that one statement writes to; null means all. It may take in partitions that were
 * not asked for, but never one of another share's.
 */
public record PartitionChunk(@Nullable PartitionSet partitions) {
  public static final PartitionChunk EVERYTHING = new PartitionChunk(null);

  /** A statement names its partitions up to three times, within a megabyte of text. */
  private static final int MAX_RANGES = 150;

  /** Shares for writing to a whole table, all of whose rows are in these partitions. */
  public static List<PartitionChunk> ofTable(Collection<Partition> partitions) {
    List<PartitionChunk> shares = ofPart(partitions);
    return shares.size() <= 1 ? List.of(EVERYTHING) : shares;
  }

  /** Shares that leave the rest of a table unread, as far as a short filter can. */
  public static List<PartitionChunk> ofPart(Collection<Partition> partitions) {
    return cut(partitions, Partitioning.MAX_MODIFIED_PER_JOB).stream()
        .map(PartitionChunk::new)
        .toList();
  }

  /** Sets so small that one statement can move rows from any of them to any other such set. */
  static List<PartitionSet> halves(Collection<Partition> partitions) {
    return cut(partitions, Partitioning.MAX_MODIFIED_PER_JOB / 2);
  }

  private static List<PartitionSet> cut(Collection<Partition> partitions, int most) {
    List<Partition> sorted = partitions.stream().distinct().sorted().toList();
    List<PartitionSet> sets = new ArrayList<>();
    for (int from = 0; from < sorted.size(); from += most) {
      sets.add(covering(sorted.subList(from, Math.min(sorted.size(), from + most))));
    }
    return sets;
  }

  /** These partitions, and if they are scattered widely, the narrowest gaps between them. */
  public static PartitionSet covering(Collection<Partition> partitions) {
    return covering(PartitionSet.of(partitions));
  }

  public static PartitionSet covering(PartitionSet exact) {
    List<PartitionSet.Run> runs = exact.runs();
    for (int gap = 1; runs.size() > MAX_RANGES; gap *= 2) {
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
