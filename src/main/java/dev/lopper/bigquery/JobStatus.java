package dev.lopper.bigquery;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A job's state. Being done does not mean that it succeeded. */
public record JobStatus(
    boolean done,
    JobStats figures,
    @Nullable BigQueryFailureException failure,
    @Nullable JobCommit commit,
    @Nullable Instant endedAt) {
  static final JobStatus RUNNING = new JobStatus(false, JobStats.NONE, null, null, null);
}
