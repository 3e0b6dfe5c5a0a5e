package dev.lopper.run;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.inbox.TableDeletedException;
import dev.lopper.support.NewerFormatException;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RowDataRedaction;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionException;

/** Runs flushes and operations, and is the one place that sorts their failures. */
@Component
public class Runner {
  private static final Logger LOG = LoggerFactory.getLogger(Runner.class);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(400);

  /** A run that waits for a job is resumed this often anyway, and then checks its target. */
  private static final Duration LONGEST_JOB_WAIT = Duration.ofMinutes(5);

  private final OpenJobs openJobs;
  private final Clock clock;

  Runner(OpenJobs openJobs, Clock clock) {
    this.openJobs = openJobs;
    this.clock = clock;
  }

  public void run(Attempt attempt) {
    try {
      if (perform(attempt, attempt::run)) {
        perform(attempt, attempt::cleanUp);
      }
    } catch (RunInterruptedException takenOver) {
      LOG.debug("A run of {} is no longer this replica's", attempt.table().name());
    }
  }

  /** False if the rest is left to a later attempt. */
  private boolean perform(Attempt attempt, Runnable part) {
    try {
      part.run();
      return true;
    } catch (RuntimeException problem) {
      RunInterruptedException interruption = classify(attempt, problem);
      switch (interruption.kind()) {
        case ENDED -> throw interruption;
        case WAIT ->
            attempt.postpone(interruption.why(), () -> clock.instant().plus(POLL_INTERVAL));
        case WAIT_FOR_JOB -> attempt.postpone(null, () -> watch(interruption.why()));
        case RETRY -> attempt.retry(interruption, retryTime(attempt, interruption));
        case RESTART -> attempt.startOver(interruption, retryTime(attempt, interruption));
        case STOP -> attempt.stop(interruption);
      }
      return interruption.startsOver() || interruption.kind() == RunInterruptedException.Kind.STOP;
    }
  }

  private static RunInterruptedException classify(Attempt attempt, RuntimeException problem) {
    if (problem instanceof RunInterruptedException known) {
      return known;
    } else if (problem instanceof BigQueryFailureException failure) {
      return failure.kind().temporary()
          ? RunInterruptedException.retry(failure)
          : RunInterruptedException.refused(failure);
    } else if (problem instanceof DataAccessException || problem instanceof TransactionException) {
      Throwable cause = NestedExceptionUtils.getMostSpecificCause(problem);
      return RunInterruptedException.retry(
          "Lopper's database failed: " + RowDataRedaction.messageOf(cause), "DATABASE");
    } else if (problem instanceof TableDeletedException) {
      return RunInterruptedException.ended();
    } else if (problem instanceof RefusedException refusal) {
      return RunInterruptedException.retry(refusal.detail());
    } else if (problem instanceof NewerFormatException) {
      return RunInterruptedException.retry(problem.getMessage() + " The changes are kept.");
    }
    LOG.error("A run of {} failed unexpectedly", attempt.table().name(), problem);
    return RunInterruptedException.retry(
        "An unexpected fault, whose details are in the log: %s. The changes are kept, and Lopper keeps trying."
            .formatted(problem.getClass().getSimpleName()));
  }

  /** Hands a job to the {@link JobWatcher}, so that waiting for it takes no thread. */
  private Instant watch(String jobId) {
    return openJobs.startPolling(jobId) ? clock.instant().plus(LONGEST_JOB_WAIT) : clock.instant();
  }

  private Instant retryTime(Attempt attempt, RunInterruptedException failure) {
    Duration wait = Backoff.after(failure.firstWait(), attempt.earlierFailures());
    LOG.warn(
        "Table {} waits {} s: {}",
        attempt.table().name(),
        wait.toSeconds(),
        failure.why().replaceAll("\\p{Cntrl}", " "));
    // Tables that one outage stopped together should not all come back at once.
    long jitter = ThreadLocalRandom.current().nextLong(wait.toMillis() / 5 + 1);
    return clock.instant().plus(wait).plusMillis(jitter);
  }
}
