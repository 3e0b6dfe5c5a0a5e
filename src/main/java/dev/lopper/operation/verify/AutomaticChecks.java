package dev.lopper.operation.verify;

import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationQueue;
import dev.lopper.run.Worker;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import dev.lopper.table.UniqueKeys;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Starts the one duplicate check of a table whose keys are in doubt, and cancels a check whose
 * answer no longer counts. It waits for the table's other operations, which may settle the doubt. A
 * key index does the check in its place, unless that is off or failing.
 */
@Component
class AutomaticChecks extends Worker {

  private static final String DUE =
      """
      SELECT table_id FROM key_doubt JOIN table_state USING (table_id)
      WHERE state = 'CHECK_DUE' AND operation IS NULL AND table_id NOT IN (
          SELECT id FROM replicated_table t LEFT JOIN key_index i ON i.table_id = t.id
          WHERE t.use_merge_predicate
            AND (t.version = i.settings_version AND i.turned_off OR i.failures > 1) IS NOT TRUE)
      UNION
      SELECT table_id FROM operation WHERE background AND ending IS NULL
        AND table_id NOT IN (SELECT table_id FROM key_doubt WHERE state IN ('CHECK_STARTED', 'DUPLICATES'))
      """;

  private final Tables tables;
  private final TableStates states;
  private final UniqueKeys keys;
  private final OperationQueue queue;
  private final JdbcClient jdbc;
  private final TransactionTemplate transaction;

  AutomaticChecks(
      Tables tables,
      TableStates states,
      UniqueKeys keys,
      OperationQueue queue,
      JdbcClient jdbc,
      TransactionTemplate transaction) {
    super("duplicate-check", 8);
    this.jdbc = jdbc;
    this.transaction = transaction;
    this.tables = tables;
    this.states = states;
    this.keys = keys;
    this.queue = queue;
  }

  @Override
  protected List<Long> due() {
    return jdbc.sql(DUE).query((row, index) -> row.getLong(1)).list();
  }

  @Override
  protected void work(long tableId) {
    transaction.executeWithoutResult(status -> startOrCancel(tableId));
  }

  private void startOrCancel(long tableId) {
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
}
