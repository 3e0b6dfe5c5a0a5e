package dev.lopper.bigquery;

import java.time.Duration;

/** Waits for a job that only reads, while a user waits for its answer. */
public final class BlockingJobWait {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final long POLL_MILLIS = 250;

  private BlockingJobWait() {}

  /** Throws the job's failure, or a temporary one with {@code advice} if it takes too long. */
  public static JobStatus untilSuccess(Jobs jobs, String jobId, JobStatus first, String advice) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    JobStatus status = first;
    try {
      while (!status.done() && System.nanoTime() - deadline < 0) {
        Thread.sleep(POLL_MILLIS);
        status = jobs.status(jobId).orElse(status);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (!status.done()) {
      throw new BigQueryFailureException(
          FailureKind.UNAVAILABLE, "The job " + jobId + " is taking too long. " + advice);
    }
    BigQueryFailureException failure = status.failure();
    if (failure != null) {
      throw failure;
    }
    return status;
  }
}
