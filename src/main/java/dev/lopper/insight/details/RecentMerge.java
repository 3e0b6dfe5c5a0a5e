package dev.lopper.insight.details;

import dev.lopper.bigquery.Pricing;
import dev.lopper.merge.prune.Placement;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A flush that was done, with what details and advice need of it.
 *
 * @param oldestChangeAt when the first of its changes was accepted
 * @param settings those under which it ran
 * @param bill null if row-level security hides it
 * @param changedRows how many stored rows it updated or deleted
 */
public record RecentMerge(
    Instant oldestChangeAt,
    Instant startedAt,
    MergeSettings settings,
    @Nullable Bill bill,
    long changes,
    long insertedRows,
    long changedRows,
    Placement placement) {

  /**
   * What its jobs read and billed.
   *
   * @param mergeBytes what its MERGE statements processed
   * @param billedBytes what all of its jobs billed
   * @param viewBytes what a live view billed to show its changes before it
   */
  public record Bill(long mergeBytes, long billedBytes, long viewBytes) {
    /** What was billed beyond one MERGE: look-ups, and the minimum of each further statement. */
    public long overhead() {
      return Math.max(0, billedBytes - Pricing.billed((double) mergeBytes, 2));
    }
  }

  public List<Partition> touched() {
    PartitionSet set = placement.touched();
    return Stream.concat(
            Stream.of(Partition.NULL, Partition.UNPARTITIONED).filter(set::contains),
            set.runs().stream()
                .flatMap(run -> IntStream.range(run.from(), run.to()).mapToObj(Partition::new)))
        .toList();
  }
}
