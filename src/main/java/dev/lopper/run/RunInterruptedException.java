package dev.lopper.run;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.support.RowDataRedaction;
import dev.lopper.table.HoldCause;
import java.time.Duration;

/** Stops a run before its end, and says what the {@link Runner} does next. */
public final class RunInterruptedException extends RuntimeException
    implements RowDataRedaction.WithoutRowData {
  enum Kind {
    WAIT,
    WAIT_FOR_JOB,
    RETRY,
    RESTART,
    STOP,
    ENDED
  }

  private final Kind kind;
  private final String label;
  private final Duration firstWait;
  private final HoldCause holdCause;

  private RunInterruptedException(
      Kind kind, String message, String label, Duration firstWait, HoldCause holdCause) {
    super(message.replace('\0', ' '), null, false, false);
    this.kind = kind;
    this.label = label;
    this.firstWait = firstWait;
    this.holdCause = holdCause;
  }

  private static RunInterruptedException of(Kind kind, String message, String label) {
    return new RunInterruptedException(
        kind, message, label, Backoff.SHORTEST, HoldCause.OPERATION_FAILED);
  }

  /** Nothing is wrong, and the run goes on in a moment. */
  public static RunInterruptedException waiting(String doing) {
    return of(Kind.WAIT, doing, "");
  }

  static RunInterruptedException waitingForJob(String jobId) {
    return of(Kind.WAIT_FOR_JOB, jobId, "");
  }

  /** A failure that may pass by itself. */
  public static RunInterruptedException retry(String error) {
    return retry(error, "INTERNAL");
  }

  public static RunInterruptedException retry(String error, String label) {
    return of(Kind.RETRY, error, label);
  }

  public static RunInterruptedException retry(BigQueryFailureException failure) {
    return new RunInterruptedException(
        Kind.RETRY,
        failure.explanation(),
        failure.kind().name(),
        failure.kind().firstWait().orElse(Backoff.LONGEST),
        HoldCause.JOB_REFUSED);
  }

  /**
   * What the run was built on no longer holds. It ends as failed, and a new one does the same work.
   */
  public static RunInterruptedException startOver(String why) {
    return of(Kind.RESTART, why, "RESTAGED");
  }

  /** An operation cannot go on until someone acts. */
  public static RunInterruptedException failure(String whyAndWhatToDo) {
    return hold(HoldCause.OPERATION_FAILED, whyAndWhatToDo);
  }

  /** The same for any run, with the cause for which its table is held. */
  public static RunInterruptedException hold(HoldCause cause, String whyAndWhatToDo) {
    String label = cause == HoldCause.REPEATED_FAILURE ? cause.name() : "DRIFT";
    return new RunInterruptedException(Kind.STOP, whyAndWhatToDo, label, Backoff.SHORTEST, cause);
  }

  static RunInterruptedException refused(BigQueryFailureException failure) {
    HoldCause cause =
        switch (failure.kind()) {
          case CREDENTIALS, DENIED, DISABLED -> HoldCause.ACCESS_DENIED;
          case BYTES_LIMIT -> HoldCause.BYTES_LIMIT;
          default -> HoldCause.JOB_REFUSED;
        };
    return new RunInterruptedException(
        Kind.STOP, failure.explanation(), failure.kind().name(), Backoff.SHORTEST, cause);
  }

  /** The run was ended, cancelled or taken over, or its table is deleted. */
  public static RunInterruptedException ended() {
    return of(Kind.ENDED, "This replica no longer has the run.", "");
  }

  public boolean runEnded() {
    return kind == Kind.ENDED;
  }

  public boolean startsOver() {
    return kind == Kind.RESTART;
  }

  Kind kind() {
    return kind;
  }

  Duration firstWait() {
    return firstWait;
  }

  /** For a job that is waited for, its ID. */
  public String why() {
    return String.valueOf(getMessage());
  }

  /** One word, by which errors are counted. */
  public String label() {
    return label;
  }

  public HoldCause holdCause() {
    return holdCause;
  }

  /** Whether retrying will not help. */
  public boolean stops() {
    return kind() == Kind.STOP;
  }
}
