package dev.lopper.run;

import dev.lopper.bigquery.JobStatus;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/**
 * Waits for a job on the caller's thread, but only for so long and on so many threads at once.
 * Beyond that it throws {@link RunInterruptedException}.
 */
final class JobWait {
  private static final long FIRST_POLL_MILLIS = 20;
  private static final long SLOWEST_POLL_MILLIS = 1000;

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
      return poll(jobId, started);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw RunInterruptedException.waitingForJob(jobId);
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

  private JobStatus poll(String jobId, StartedJob started) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    JobStatus status = started.seen();
    for (long pause = FIRST_POLL_MILLIS; !status.done(); pause += pause / 2) {
      if (stopped || System.nanoTime() - deadline > 0) {
        throw RunInterruptedException.waitingForJob(jobId);
      }
      Thread.sleep(Math.min(pause, SLOWEST_POLL_MILLIS));
      status =
          started
              .jobs()
              .status(jobId)
              .orElseThrow(() -> RunInterruptedException.waitingForJob(jobId));
    }
    return status;
  }
}
