package dev.lopper.run;

import com.github.kagkarlsson.scheduler.task.TaskInstance;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Tells this replica's {@link Dispatcher} that work has become due, so that it need not wait for
 * its next poll.
 */
@Component
public class DispatchSignal {
  private final Semaphore signals = new Semaphore(0);
  private final Set<TaskInstance<Void>> requested = ConcurrentHashMap.newKeySet();

  /** Within a transaction, this takes effect at the commit. */
  public void send() {
    if (!TransactionSynchronizationManager.isSynchronizationActive()) {
      signals.release();
      return;
    }
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            signals.release();
          }
        });
  }

  /** Has one task scheduled at once, without the query for all that are due. */
  public void request(String taskName, long id) {
    requested.add(new TaskInstance<>(taskName, Long.toString(id)));
    send();
  }

  /** False if no signal came in that time. */
  boolean await(Duration timeout) throws InterruptedException {
    boolean signalled = signals.tryAcquire(timeout.toMillis(), TimeUnit.MILLISECONDS);
    signals.drainPermits();
    return signalled;
  }

  List<TaskInstance<Void>> takeRequests() {
    return List.copyOf(requested).stream().filter(requested::remove).toList();
  }
}
