package dev.lopper.table;

import dev.lopper.access.AuditLog;
import dev.lopper.api.StoredJson;
import dev.lopper.schema.LiveTable;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Each table's running state, and its target as last seen. */
@Service
public class TableStates {
  private static final Logger LOG = LoggerFactory.getLogger(TableStates.class);
  private static final String SELECT =
      "SELECT paused, held, last_error, operation, failures, retry_at FROM table_state"
          + " WHERE table_id = ?";
  private static final String CLEAR_ERROR =
      "held = false, last_error = NULL, failures = 0, retry_at = NULL";

  private final JdbcClient jdbc;
  private final AuditLog audit;
  private final ApplicationEventPublisher events;

  TableStates(JdbcClient jdbc, AuditLog audit, ApplicationEventPublisher events) {
    this.jdbc = jdbc;
    this.audit = audit;
    this.events = events;
  }

  /** Empty once the table is deleted. */
  public Optional<TableState> find(long tableId) {
    return jdbc.sql(SELECT).param(tableId).query(TableState.class).optional();
  }

  /** The same, and nobody can change it until the transaction ends. */
  @Transactional(propagation = Propagation.MANDATORY)
  public Optional<TableState> lock(long tableId) {
    return jdbc.sql(SELECT + " FOR UPDATE").param(tableId).query(TableState.class).optional();
  }

  /** The target at the last save or flush. Reading it needs no call to BigQuery. */
  public Optional<LiveTable> lastSeen(long tableId) {
    return jdbc.sql("SELECT last_seen FROM table_state WHERE table_id = ?")
        .param(tableId)
        .query(String.class)
        .optional()
        .map(json -> StoredJson.read(json, LiveTable.class));
  }

  void saw(long tableId, LiveTable live) {
    jdbc.sql("UPDATE table_state SET last_seen = ? WHERE table_id = ?")
        .params(StoredJson.write(live), tableId)
        .update();
  }

  void ready(long tableId, LiveTable live, boolean keepsHold) {
    jdbc.sql(
            "INSERT INTO table_state (table_id, last_seen) VALUES (?, ?) ON CONFLICT (table_id)"
                + " DO UPDATE SET last_seen = excluded.last_seen")
        .params(tableId, StoredJson.write(live))
        .update();
    jdbc.sql("UPDATE table_state SET " + CLEAR_ERROR + " WHERE table_id = ? AND NOT (held AND ?)")
        .params(tableId, keepsHold)
        .update();
  }

  /** No new flush starts. One that is under way finishes, and changes are still accepted. */
  @Transactional
  public void pause(ReplicatedTable table) {
    String sql = "UPDATE table_state SET paused = true WHERE table_id = ? AND NOT paused";
    if (jdbc.sql(sql).param(table.id()).update() > 0) {
      audit.record("pause", "table", table.name(), null, null);
    }
  }

  /** Lifts a pause and a hold, and ends any wait for a retry. */
  @Transactional
  public void resume(ReplicatedTable table) {
    boolean stopped = lock(table.id()).filter(state -> state.paused() || state.held()).isPresent();
    jdbc.sql("UPDATE table_state SET paused = false, " + CLEAR_ERROR + " WHERE table_id = ?")
        .param(table.id())
        .update();
    if (stopped) {
      audit.record("resume", "table", table.name(), null, null);
      events.publishEvent(new TableEvent.Resumed(table));
    }
  }

  /** Stops a table, keeping its changes, until a user resumes it or saves its settings. */
  public void hold(ReplicatedTable table, String whyAndHowToFix) {
    LOG.warn("Holding table {}: {}", table.name(), whyAndHowToFix.replaceAll("\\p{Cntrl}", " "));
    jdbc.sql("UPDATE table_state SET held = true, last_error = ? WHERE table_id = ?")
        .params(whyAndHowToFix, table.id())
        .update();
  }

  /** Notes a failure that is tried again later. The reason for a hold is not overwritten. */
  public void failed(long tableId, String error, Instant retryAt) {
    jdbc.sql(
            """
            UPDATE table_state SET failures = failures + 1, retry_at = ?,
                last_error = CASE WHEN held THEN last_error ELSE ? END
            WHERE table_id = ?
            """)
        .params(Timestamp.from(retryAt), error, tableId)
        .update();
  }

  /** Waits, though nothing has failed. */
  public void postpone(long tableId, Instant until) {
    jdbc.sql("UPDATE table_state SET retry_at = ? WHERE table_id = ?")
        .params(Timestamp.from(until), tableId)
        .update();
  }

  public void succeeded(long tableId) {
    jdbc.sql("UPDATE table_state SET " + CLEAR_ERROR + " WHERE table_id = ? AND NOT held")
        .param(tableId)
        .update();
  }

  /**
   * Reserves the target for a long operation, so that no new flush starts; false if another has it.
   * The operation must still wait for a flush that is under way.
   */
  public boolean reserve(long tableId, String operation) {
    return jdbc.sql(
                "UPDATE table_state SET operation = :operation WHERE table_id = :id"
                    + " AND (operation IS NULL OR operation = :operation)")
            .param("operation", operation)
            .param("id", tableId)
            .update()
        > 0;
  }

  public void release(long tableId, String operation) {
    jdbc.sql("UPDATE table_state SET operation = NULL WHERE table_id = ? AND operation = ?")
        .params(tableId, operation)
        .update();
  }
}
