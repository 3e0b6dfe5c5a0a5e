package dev.lopper.merge.prune;

import dev.lopper.bigquery.sql.PartitionFilter;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** Gathers partitions for one job, within BigQuery's limits on what it modifies and on its text. */
final class JobRoom {
  /** A little is left for __NULL__, and for a row's old partition beside its new one. */
  private static final int MAX_PARTITIONS = Partitioning.MAX_MODIFIED_PER_JOB - 4;

  private final int mostRanges;
  private final Set<Partition> partitions = new HashSet<>();
  private int ranges;

  JobRoom(Partitioning partitioning) {
    this.mostRanges = PartitionFilter.mostRanges(partitioning);
  }

  /** Takes all of them or none. An empty room takes any. */
  boolean take(Collection<Partition> more) {
    long added = more.stream().filter(partition -> !partitions.contains(partition)).count();
    if (!partitions.isEmpty()
        && added > 0
        && (partitions.size() + added > MAX_PARTITIONS || ranges + added > mostRanges)) {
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

  PartitionSet partitions() {
    return PartitionSet.of(partitions);
  }
}
