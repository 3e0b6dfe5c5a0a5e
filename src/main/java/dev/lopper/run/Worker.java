package dev.lopper.run;

import com.github.kagkarlsson.scheduler.task.ExecutionContext;
import com.github.kagkarlsson.scheduler.task.FailureHandler;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * One kind of background work. The {@link Dispatcher} schedules each ID that is due as a task of
 * db-scheduler, which gives it to one replica and revives it if that replica dies.
 */
public abstract class Worker extends OneTimeTask<Void> {
  private final Semaphore permits;

  /** The name is stored. {@code maxConcurrent} holds for each replica. */
  protected Worker(String taskName, int maxConcurrent) {
    super(taskName, Void.class, new FailureHandler.OnFailureRetryLater<>(Backoff.SHORTEST));
    this.permits = new Semaphore(maxConcurrent);
  }

  /** The IDs that need work now, longest waiting first. */
  protected abstract List<Long> due();

  /** It may be called on a view that is a moment old. */
  protected abstract void work(long id);

  /**
   * Makes the work of a run due, if it is this worker's, once the job that it waited for has ended.
   */
  protected void jobEnded(Run run) {}

  int freePermits() {
    return permits.availablePermits();
  }

  @Override
  public final void executeOnce(TaskInstance<Void> instance, ExecutionContext context) {
    if (permits.tryAcquire()) {
      try {
        work(Long.parseLong(instance.getId()));
      } finally {
        permits.release();
      }
    }
  }
}
