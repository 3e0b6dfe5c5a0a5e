package dev.lopper.bigquery;

import org.jspecify.annotations.Nullable;

/** A job's state. Being done does not mean that it succeeded. */
public record JobStatus(
    boolean done,
    JobStats figures,
    @Nullable BigQueryFailureException failure,
    @Nullable JobCommit commit) {
  static final JobStatus RUNNING = new JobStatus(false, JobStats.NONE, null, null);
}
