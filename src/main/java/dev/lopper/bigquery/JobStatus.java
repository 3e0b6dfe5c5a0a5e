package dev.lopper.bigquery;

import org.jspecify.annotations.Nullable;

/** Where a job stands. Being done does not mean that it succeeded. */
public record JobStatus(
    boolean done, JobStats figures, @Nullable BigQueryFailureException failure) {
  static final JobStatus RUNNING = new JobStatus(false, JobStats.NONE, null);
}
