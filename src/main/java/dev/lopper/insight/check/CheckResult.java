package dev.lopper.insight.check;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A dry run's estimate, and what keeps the statement from pruning.
 *
 * @param bytesProcessed null if BigQuery refuses the statement for want of a partition filter
 * @param bytesBilled the same after rounding and the minimum for each table
 * @param dollars null also under capacity pricing
 * @param refusal BigQuery's words, if it refuses the statement
 * @param unchecked views, wildcards and other tables whose partitioning could not be read
 */
public record CheckResult(
    @Nullable Long bytesProcessed,
    @Nullable Long bytesBilled,
    @Nullable Double dollars,
    boolean modelled,
    List<QueryFinding> findings,
    @Nullable String refusal,
    List<String> unchecked) {}
