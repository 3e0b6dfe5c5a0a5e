package dev.lopper.operation.verify;

import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.lopper.merge.DueTurns;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationQueue;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import dev.lopper.table.UniqueKeys;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/**
 * Starts the one duplicate check of a table whose keys are in doubt, and cancels a check whose
 * answer no longer counts. It waits for the table's other operations, which may settle the doubt.
 */
@Component
class AutomaticChecks {
  private static final String TASK = "duplicate-check";
  private static final String DUE =
      """
      SELECT table_id FROM key_doubt JOIN table_state USING (table_id)
      WHERE state = 'CHECK_DUE' AND operation IS NULL
      UNION
      SELECT table_id FROM operation WHERE background AND ending IS NULL
        AND table_id NOT IN (SELECT table_id FROM key_doubt WHERE state IN ('CHECK_STARTED', 'DUPLICATES'))
      LIMIT 8
      """;

  private final Tables tables;
  private final TableStates states;
  private final UniqueKeys keys;
  private final OperationQueue queue;

  AutomaticChecks(Tables tables, TableStates states, UniqueKeys keys, OperationQueue queue) {
    this.tables = tables;
    this.states = states;
    this.keys = keys;
    this.queue = queue;
  }

  @Transactional
  public void startOrCancel(long tableId) {
    boolean free = states.lock(tableId).filter(state -> state.operation() == null).isPresent();
    ReplicatedTable table = tables.find(tableId).orElse(null);
    UniqueKeys.State state = keys.lock(tableId);
    if (table == null
        || state == UniqueKeys.State.CHECK_STARTED
        || state == UniqueKeys.State.DUPLICATES) {
      return;
    }
    queue.cancelBackground(table, "The table changed, or was checked in another way.");
    if (free && state == UniqueKeys.State.CHECK_DUE) {
      keys.checkStarted(tableId);
      queue.startInBackground(
          table,
          OperationKind.VERIFICATION,
          Verification.Request.DUPLICATES,
          "The target's keys are not known to be unique. Merges go on during this check.");
    }
  }

  @Configuration(proxyBeanMethods = false)
  static class Task {
    // The checks come late, since what they use needs the scheduler.
    @Bean
    OneTimeTask<Void> duplicateCheck(ObjectProvider<AutomaticChecks> checks) {
      return Tasks.oneTime(TASK)
          .onFailure((complete, operations) -> operations.remove())
          .execute(
              (instance, context) ->
                  checks.getObject().startOrCancel(Long.parseLong(instance.getId())));
    }

    @Bean
    DueTurns dueDuplicateChecks(JdbcClient jdbc) {
      return () ->
          jdbc.sql(DUE)
              .query((row, index) -> new TaskInstance<Void>(TASK, row.getString(1)))
              .list();
    }
  }
}
