package dev.lopper.schema;

/** Integer partitions of width {@code interval}, from {@code start} up to but not {@code end}. */
public record IntegerRange(long start, long end, long interval) {
  /** The number of partitions. Unsigned, because the distance can exceed a long. */
  long count() {
    return Long.divideUnsigned(end - start - 1, interval) + 1;
  }

  /** Whether BigQuery would accept it. */
  public boolean valid() {
    return start < end
        && interval > 0
        && Long.compareUnsigned(count(), Partitioning.MAX_PER_TABLE) <= 0;
  }

  @Override
  public String toString() {
    return start + " to " + end + " in steps of " + interval;
  }
}
