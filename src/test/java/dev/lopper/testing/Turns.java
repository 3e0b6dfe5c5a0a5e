package dev.lopper.testing;

import static org.awaitility.Awaitility.await;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.event.AbstractSchedulerListener;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;

/** Waits for what a flush or an operation brings about. Asking often would cost more than they. */
public final class Turns {
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);
  private static final ThreadLocal<Semaphore> ENDED =
      ThreadLocal.withInitial(() -> new Semaphore(0));

  private Turns() {}

  static void watch(Scheduler scheduler) {
    Semaphore ended = ENDED.get();
    scheduler.registerSchedulerListener(
        new AbstractSchedulerListener() {
          @Override
          public void onExecutionComplete(ExecutionComplete turn) {
            ended.release();
          }
        });
  }

  /** Asks at once, whenever this thread's Lopper ends a turn, and otherwise now and then. */
  public static ConditionFactory awaitTurns() {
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
      if (ended.tryAcquire(LONGEST_PAUSE.toMillis(), TimeUnit.MILLISECONDS)) {
        ended.drainPermits();
      }
      return Duration.ZERO;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
