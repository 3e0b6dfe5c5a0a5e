package dev.lopper.bigquery;

/**
 * A finished job's own statistics. BigQuery leaves out zeros, and may hide any figure.
 *
 * @param rows the rows that a load wrote, or that a statement affected
 * @param hidden whether row-level security hides the bytes and partitions, which are then 0
 */
public record JobStats(
    long bytesProcessed,
    long bytesBilled,
    long slotMillis,
    long durationMillis,
    long partitionsProcessed,
    long rows,
    long inserted,
    long updated,
    long deleted,
    boolean hidden) {
  public static final JobStats NONE = new JobStats(0, 0, 0, 0, 0, 0, 0, 0, 0, false);

  /** BigQuery may leave out either the total or its parts. */
  public long affected() {
    return Math.max(rows, inserted + updated + deleted);
  }
}
