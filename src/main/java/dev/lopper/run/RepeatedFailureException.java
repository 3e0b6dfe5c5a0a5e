package dev.lopper.run;

import dev.lopper.bigquery.BigQueryFailureException;

/** One step's jobs keep failing while BigQuery runs other jobs, so waiting will not help. */
public final class RepeatedFailureException extends RuntimeException {
  private final BigQueryFailureException last;

  RepeatedFailureException(String jobKind, int failures, BigQueryFailureException last) {
    super(
        "Its %s job failed %d times, while BigQuery ran other jobs.".formatted(jobKind, failures),
        null,
        false,
        false);
    this.last = last;
  }

  public String explanation() {
    return getMessage() + " The last error: " + last.sentence();
  }
}
