package dev.lopper.operation;

import com.github.kagkarlsson.scheduler.task.FailureHandler;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.lopper.merge.DueTurns;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives each due operation to one replica, through db-scheduler, which revives a dead turn. */
@Configuration(proxyBeanMethods = false)
class OperationTasks {
  private static final String TURN = "operation";

  /** Each holds an upload's buffer and a thread, and flushes need the other threads. */
  private static final int MAX_AT_ONCE = 4;

  private final Semaphore places = new Semaphore(MAX_AT_ONCE);

  // The worker comes late, since what it uses needs the scheduler.
  @Bean
  OneTimeTask<Void> operationTurn(ObjectProvider<OperationWorker> worker) {
    return Tasks.oneTime(TURN)
        .onFailure(new FailureHandler.OnFailureRetryLater<>(Duration.ofSeconds(2)))
        .execute(
            (instance, context) -> {
              if (places.tryAcquire()) {
                try {
                  worker
                      .getObject()
                      .takeTurn(
                          Long.parseLong(instance.getId()),
                          context.getSchedulerState()::isShuttingDown);
                } finally {
                  places.release();
                }
              }
            });
  }

  @Bean
  DueTurns dueOperations(OperationStore store) {
    return () ->
        store.dueAndUnscheduled(TURN, places.availablePermits()).stream()
            .map(id -> new TaskInstance<Void>(TURN, Long.toString(id)))
            .toList();
  }
}
