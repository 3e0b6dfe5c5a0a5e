package dev.lopper.merge.index;

import dev.lopper.run.LastWrite;
import dev.lopper.schema.LiveTable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * All of an index but its entries and partitions.
 *
 * @param version rises whenever its answers may change
 * @param watermark null until it is built
 * @param catchUp the one that is under way, during which the index is not used
 */
record StoredIndex(
    long settingsVersion,
    boolean turnedOff,
    long version,
    int nextGeneration,
    @Nullable Watermark watermark,
    long keys,
    long bytes,
    @Nullable BegunCatchUp catchUp,
    boolean due,
    int failures,
    @Nullable String problem) {

  /**
   * What a catch-up began with, so that whoever takes it over writes the same SQL.
   *
   * @param readsAll whether it reads every partition, whatever the metadata says has changed
   */
  record BegunCatchUp(
      long runId,
      IndexShape shape,
      LiveTable live,
      LastWrite lastWrite,
      boolean readsAll,
      Instant startedAt) {}

  boolean describes(IndexShape shape, LiveTable live, LastWrite last) {
    return catchUp == null && watermark != null && watermark.describes(shape, live, last);
  }

  boolean builtFor(IndexShape shape) {
    return watermark != null && watermark.shape().equals(shape);
  }
}
