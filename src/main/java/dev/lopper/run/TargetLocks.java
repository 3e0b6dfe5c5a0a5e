package dev.lopper.run;

import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * Gives a BigQuery table to one run at a time, whichever of Lopper's tables the runs belong to. A
 * run keeps its lock until it is closed, and an abandoned job that writes keeps it until it ends.
 */
@Repository
public class TargetLocks {
  /** Each table's target as it is set now, written as {@code run.target} is. */
  static final String TARGETS =
      """
      (SELECT t.id, t.destination, t.dataset, t.table_name,
           d.project || '.' || t.dataset || '.' || t.table_name AS target
       FROM replicated_table t JOIN destination d ON d.name = t.destination)""";

  private static final String ACQUIRE =
      """
      UPDATE run r SET target = t.target FROM %s t
      WHERE r.id = ? AND r.state = 'RUNNING' AND t.id = r.table_id
        AND (t.destination, t.dataset, t.table_name) = (?, ?, ?)
        AND (r.target = t.target OR r.target IS NULL
          AND NOT EXISTS (SELECT FROM run WHERE target = t.target AND NOT closed)
          AND NOT EXISTS (SELECT FROM open_job
              WHERE target = t.target AND writes AND run_id IS DISTINCT FROM r.id))
      """
          .formatted(TARGETS);

  private final JdbcClient jdbc;

  TargetLocks(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /**
   * Call it in each attempt, before looking at the target. The run waits while another has the
   * target.
   */
  public void acquire(long runId, ReplicatedTable table) {
    if (!tryAcquire(runId, table.settings())) {
      throw outdated(runId)
          ? RunInterruptedException.startOver("The table was given another target meanwhile.")
          : RunInterruptedException.waiting("Waiting for an earlier job on the target to end");
    }
  }

  private boolean tryAcquire(long runId, TableSettings settings) {
    try {
      return jdbc.sql(ACQUIRE)
              .params(runId, settings.destination(), settings.dataset(), settings.table())
              .update()
          > 0;
    } catch (DuplicateKeyException anotherRunWasFirst) {
      return false;
    }
  }

  boolean outdated(long runId) {
    return jdbc.sql(
            """
            SELECT EXISTS (SELECT FROM run r JOIN %s t ON t.id = r.table_id
                WHERE r.id = ? AND r.state = 'RUNNING' AND r.target <> t.target)
            """
                .formatted(TARGETS))
        .param(runId)
        .query(Boolean.class)
        .single();
  }
}
