package dev.lopper.insight.check;

import org.jspecify.annotations.Nullable;

/**
 * How much of one table a statement reads, by dry runs.
 *
 * @param partitionColumn null if the table has no partitions
 * @param share of what the same columns cost unfiltered; null if it could not be measured
 * @param readWhole whether some mention of a partitioned table skips next to nothing
 */
public record TableRead(
    String table,
    @Nullable String partitionColumn,
    @Nullable Long bytesProcessed,
    @Nullable Long bytesUnfiltered,
    @Nullable Double share,
    boolean readWhole) {}
