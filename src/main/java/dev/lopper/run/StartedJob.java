package dev.lopper.run;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.JobStatus;
import dev.lopper.bigquery.Jobs;
import java.util.Optional;

/** A job as it was last seen, and the project's jobs among which it is. */
record StartedJob(Jobs jobs, JobStatus seen) {
  static Optional<StartedJob> find(Jobs jobs, String jobId) {
    return jobs.status(jobId).map(status -> new StartedJob(jobs, status));
  }

  /**
   * For a write that BigQuery does not have, although its request may yet arrive: uses up its ID.
   * Empty if BigQuery takes no job there at all.
   */
  static Optional<StartedJob> withdraw(Jobs jobs, String jobId) {
    try {
      return Optional.of(new StartedJob(jobs, jobs.withdraw(jobId)));
    } catch (BigQueryFailureException refusal) {
      refusal.rethrowIfTemporary();
      return find(jobs, jobId);
    }
  }

  /** Asks BigQuery to stop the job. It may succeed all the same, so its end must still be seen. */
  void cancel(String jobId) {
    try {
      if (!seen.done()) {
        jobs.cancel(jobId);
      }
    } catch (BigQueryFailureException refusal) {
      refusal.rethrowIfTemporary();
    }
  }
}
