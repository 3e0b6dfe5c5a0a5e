package dev.lopper.merge;

import dev.lopper.access.Actor;
import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.JobStats;
import dev.lopper.run.Job;
import dev.lopper.run.RunState;
import dev.lopper.schema.PartitionSet;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One job in the history, with the figures from its own statistics.
 *
 * @param kind LOAD, LOOKUP, MERGE, INSERT, TRUNCATE or PROBE in a flush
 * @param error whole for an editor; for a viewer, without the values that it quotes
 * @param partitionsAdmitted how many its predicate admits; null if it has none
 * @param bytesHidden whether row-level security hides its bytes and partitions, which are then 0
 * @param rows the rows that it loaded or affected
 * @param link its page in Google's console; null for the sandbox's
 */
public record JobSummary(
    String kind,
    String jobId,
    String sql,
    RunState state,
    @Nullable String error,
    Instant startedAt,
    long bytesProcessed,
    long bytesBilled,
    boolean bytesHidden,
    long slotMillis,
    long durationMillis,
    @Nullable Integer partitionsAdmitted,
    long partitionsProcessed,
    long rows,
    long inserted,
    long updated,
    long deleted,
    @Nullable String link) {

  /** {@code destination} is null if it has been deleted since. */
  public static JobSummary of(Job job, @Nullable Destination destination) {
    JobStats figures = job.figures();
    BigQueryFailureException failure = job.failure();
    PartitionSet filter = job.statement().partitions();
    return new JobSummary(
        job.statement().kind(),
        job.jobId(),
        job.statement().sql(),
        job.state(),
        failure == null ? null : Actor.maySeeRows() ? failure.verbatim() : failure.detail(),
        job.createdAt(),
        figures.bytesProcessed(),
        figures.bytesBilled(),
        figures.hidden(),
        figures.slotMillis(),
        figures.durationMillis(),
        filter == null ? null : filter.size(),
        figures.partitionsProcessed(),
        figures.rows(),
        figures.inserted(),
        figures.updated(),
        figures.deleted(),
        destination == null ? null : destination.consoleLink(job.jobId()).orElse(null));
  }
}
