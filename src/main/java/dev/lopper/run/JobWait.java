package dev.lopper.run;

import dev.lopper.bigquery.JobStatus;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/**
 * Waits for a job on the caller's thread, but only for so long and on so many threads at once.
 * Beyond that it throws {@link RunInterruptedException}.
 */
final class JobWait {
  private final Duration timeout;
  private final Semaphore threads;
  private volatile boolean stopped;

  JobWait(Duration timeout, int threads) {
    this.timeout = timeout;
    this.threads = new Semaphore(threads);
  }

  /** The job's status once it is done. */
  JobStatus await(String jobId, StartedJob started) {
    if (started.seen().done()) {
      return started.seen();
    }
    if (!threads.tryAcquire()) {
      throw RunInterruptedException.waitingForJob(jobId);
    }
    try {
      JobStatus status = started.jobs().await(jobId, started.seen(), timeout, this::stopped);
      if (!status.done()) {
        throw RunInterruptedException.waitingForJob(jobId);
      }
      return status;
    } finally {
      threads.release();
    }
  }

  boolean stopped() {
    return stopped;
  }

  void stop() {
    stopped = true;
  }
}
