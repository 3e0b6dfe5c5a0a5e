package dev.lopper.insight.check;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A dry run's estimate, and what keeps the statement from pruning.
 *
 * @param bytesProcessed null if BigQuery requires a partition filter, or hides the bytes
 * @param bytesBilled the same after rounding and the minimum for each table
 * @param dollars null also under capacity pricing
 * @param refusal BigQuery's words, if it refuses the statement
 * @param unchecked views, wildcards and other tables whose partitioning could not be read
 * @param notes facts that are no fault, such as that a table has no partitions
 */
public record CheckResult(
    @Nullable Long bytesProcessed,
    @Nullable Long bytesBilled,
    @Nullable Double dollars,
    boolean modelled,
    List<QueryFinding> findings,
    @Nullable String refusal,
    List<String> unchecked,
    List<TableRead> tables,
    List<String> notes) {
  /** Whether there is no finding, and dry runs confirm that every partitioned table is pruned. */
  public boolean allClear() {
    List<TableRead> partitioned =
        tables.stream().filter(read -> read.partitionColumn() != null).toList();
    return findings.isEmpty()
        && unchecked.isEmpty()
        && !partitioned.isEmpty()
        && partitioned.stream().allMatch(read -> read.share() != null);
  }
}
