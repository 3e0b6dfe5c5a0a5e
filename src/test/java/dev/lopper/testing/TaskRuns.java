package dev.lopper.testing;

import static org.awaitility.Awaitility.await;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.event.AbstractSchedulerListener;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;

/**
 * Waits for the result of a merge or an operation. Frequent polling would cost more than the work.
 */
public final class TaskRuns {
  private static final Duration MAX_POLL_INTERVAL = Duration.ofMillis(250);
  private static final ThreadLocal<Semaphore> ENDED =
      ThreadLocal.withInitial(() -> new Semaphore(0));

  private TaskRuns() {}

  static void watch(Scheduler scheduler) {
    Semaphore ended = ENDED.get();
    scheduler.registerSchedulerListener(
        new AbstractSchedulerListener() {
          @Override
          public void onExecutionComplete(ExecutionComplete run) {
            ended.release();
          }
        });
  }

  /** Polls at once, after each task run of this thread's Lopper, and otherwise at intervals. */
  public static ConditionFactory awaitTaskRuns() {
    Semaphore ended = ENDED.get();
    ended.drainPermits();
    return await()
        .atMost(Timeouts.WAIT)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval((count, previous) -> pause(ended));
  }

  private static Duration pause(Semaphore ended) {
    try {
      if (ended.tryAcquire(MAX_POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
        ended.drainPermits();
      }
      return Duration.ZERO;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
