package dev.lopper.merge.prune;

import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import org.jspecify.annotations.Nullable;

/**
 * The one partition in which look-ups keep finding every missed key, as they do when key-only
 * deletes purge one old day. A MERGE sent straight there spares the look-up, and its count tells
 * whether it was right.
 *
 * @param times how many look-ups in a row have led there
 * @param lookupBytes what they read in all
 * @param mergeBytes what the last MERGE there read, which is about the price of being wrong
 */
public record LearnedPartition(
    Partitioning partitioning, Partition partition, int times, long lookupBytes, long mergeBytes) {
  private static final int MIN_TIMES = 3;

  /** A wrong try ends the habit, so it never wastes more than the look-ups that led to it. */
  boolean worthTrying() {
    return times >= MIN_TIMES && lookupBytes >= mergeBytes;
  }

  LearnedPartition following(@Nullable LearnedPartition earlier) {
    return earlier == null || !earlier.partition.equals(partition)
        ? this
        : new LearnedPartition(
            partitioning,
            partition,
            earlier.times + times,
            earlier.lookupBytes + lookupBytes,
            mergeBytes);
  }
}
