package dev.lopper.run;

import dev.lopper.schema.PartitionSet;
import org.jspecify.annotations.Nullable;

/**
 * SQL to run as a job.
 *
 * @param kind what the history calls it, such as MERGE or LOOKUP
 * @param writes whether running it twice, or late, could do harm
 * @param partitions those that its predicate admits, if it has one
 * @param mostAttempts after how many failed jobs a temporary failure counts as permanent
 */
public record JobStatement(
    String kind,
    String sql,
    boolean writes,
    @Nullable Long maximumBytesBilled,
    @Nullable PartitionSet partitions,
    int mostAttempts) {

  public static JobStatement writing(String kind, String sql, @Nullable Long maximumBytesBilled) {
    return new JobStatement(kind, sql, true, maximumBytesBilled, null, Integer.MAX_VALUE);
  }

  public static JobStatement reading(String kind, String sql, @Nullable Long maximumBytesBilled) {
    return new JobStatement(kind, sql, false, maximumBytesBilled, null, Integer.MAX_VALUE);
  }

  public JobStatement withFilter(@Nullable PartitionSet filter) {
    return new JobStatement(kind, sql, writes, maximumBytesBilled, filter, mostAttempts);
  }

  public JobStatement givingUpAfter(int attempts) {
    return new JobStatement(kind, sql, writes, maximumBytesBilled, partitions, attempts);
  }
}
