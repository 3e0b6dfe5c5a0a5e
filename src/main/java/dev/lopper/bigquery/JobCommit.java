package dev.lopper.bigquery;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a job that changed rows says of its commit, which lies between its start and its end.
 *
 * @param table the bare name of the table that it wrote, if BigQuery gives it
 * @param addsRows whether it inserted or updated any
 */
public record JobCommit(@Nullable String table, Instant start, Instant end, boolean addsRows) {}
