package dev.lopper.operation;

import dev.lopper.support.StoredJson;
import dev.lopper.table.HoldCause;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The rows of operations and their steps. {@link OperationTransitions} says when they may change.
 */
@Repository
class OperationStore {
  /** Not per table, or a schedule's runs would push out the findings of a user's verification. */
  private static final int KEPT_PER_REQUESTER = 200;

  /** After a silence this long, the pace before it says nothing of the time left. */
  private static final Duration BREAK_IN_PACE = Duration.ofMinutes(2);

  private static final String SELECT =
      """
      SELECT id, table_id, kind, request, reason, requested_by, requested_at, state, run_id, holder,
          background, stopping, ending, doing, fraction, reported_at, paced_from, paced_fraction,
          error, failures, started_at, ended_at, summary
      FROM operation WHERE\s""";

  private final JdbcClient jdbc;
  private final Clock clock;

  OperationStore(JdbcClient jdbc, Clock clock) {
    this.jdbc = jdbc;
    this.clock = clock;
  }

  Optional<Operation> find(long id) {
    return select("id = ?", id).stream().findFirst();
  }

  /** The one that has the table, and then those that wait for it. */
  List<Operation> unfinished(long tableId) {
    return select(
        "table_id = ? AND ended_at IS NULL AND NOT background ORDER BY state = 'QUEUED', id",
        tableId);
  }

  /** Those that run beside the table's queue, and have not begun to end. */
  List<Operation> inBackground(long tableId) {
    return select("table_id = ? AND background AND ending IS NULL", tableId);
  }

  List<Operation> before(long tableId, long id, int limit) {
    return select("table_id = ? AND id < ? ORDER BY id DESC LIMIT ?", tableId, id, limit);
  }

  /** Those that followed a migration of the source, newest first. */
  List<Operation> migrations(long tableId, int limit) {
    return select(
        "table_id = ? AND kind IN ('MIGRATION', 'RECOPY', 'WIDENING') ORDER BY id DESC LIMIT ?",
        tableId,
        limit);
  }

  Optional<Operation> lastDone(long tableId, OperationKind kind) {
    String condition = "table_id = ? AND kind = ? AND state = 'DONE' ORDER BY id DESC LIMIT 1";
    return select(condition, tableId, kind.name()).stream().findFirst();
  }

  List<Operation> doneAfter(long tableId, OperationKind kind, long id) {
    String condition = "table_id = ? AND kind = ? AND state = 'DONE' AND id > ? ORDER BY id DESC";
    return select(condition, tableId, kind.name(), id);
  }

  /**
   * Longest waiting first. One that has said that it waits for a flush is not due until the flush
   * is closed.
   */
  List<Long> due() {
    return jdbc.sql(
            """
            SELECT id FROM operation WHERE state = 'RUNNING' AND due_at <= ?
              AND (doing IS NULL OR ending IS NOT NULL OR background
                OR table_id NOT IN (SELECT table_id FROM run WHERE NOT closed AND kind = 'FLUSH'))
            ORDER BY due_at
            """)
        .param(now())
        .query((row, index) -> row.getLong(1))
        .list();
  }

  private List<Operation> select(String condition, Object... parameters) {
    return jdbc.sql(SELECT + condition).params(parameters).query(Operation.class).list();
  }

  long add(long tableId, OperationKind kind, String request, String reason, String by) {
    // Each kind's last success stays: it tells which findings have been fixed since.
    jdbc.sql(
            """
            DELETE FROM operation WHERE id IN (SELECT id FROM operation
                WHERE table_id = ? AND requested_by = ? AND ended_at IS NOT NULL
                ORDER BY id DESC OFFSET ?)
              AND id NOT IN (SELECT max(id) FROM operation
                WHERE table_id = ? AND state = 'DONE' GROUP BY kind)
            """)
        .params(tableId, by, KEPT_PER_REQUESTER, tableId)
        .update();
    return jdbc.sql(
            "INSERT INTO operation (table_id, kind, request, reason, requested_by, requested_at,"
                + " due_at) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id")
        .params(tableId, kind.name(), request, reason, by, now(), now())
        .query(Long.class)
        .single();
  }

  void start(long id, long runId) {
    set(id, "state = 'RUNNING', run_id = ?, started_at = ?", runId, now());
  }

  void moveToBackground(long id) {
    set(id, "background = true");
  }

  Optional<Operation> takeUp(long id) {
    return jdbc.sql(
            "UPDATE operation SET holder = holder + 1 WHERE id = ? AND state = 'RUNNING' RETURNING *")
        .param(id)
        .query(Operation.class)
        .optional();
  }

  /** False if the worker no longer has the operation. */
  boolean report(Operation held, String doing, double fraction) {
    return jdbc.sql(
                """
                UPDATE operation SET doing = :doing, fraction = :fraction, reported_at = :now,
                    paced_from = CASE WHEN reported_at > :recently AND fraction > 0
                        THEN paced_from ELSE :now END,
                    paced_fraction = CASE WHEN reported_at > :recently AND fraction > 0
                        THEN paced_fraction ELSE :fraction END
                WHERE id = :id AND holder = :holder
                """)
            .param("doing", doing)
            .param("fraction", fraction)
            .param("now", now())
            .param("recently", Timestamp.from(clock.instant().minus(BREAK_IN_PACE)))
            .param("id", held.id())
            .param("holder", held.holder())
            .update()
        > 0;
  }

  /** The outcomes of the steps that it has taken so far. */
  Map<String, String> steps(long id) {
    Map<String, String> outcomes = new HashMap<>();
    jdbc.sql("SELECT name, outcome FROM operation_step WHERE operation_id = ?")
        .param(id)
        .query(
            row -> {
              outcomes.put(row.getString(1), row.getString(2));
            });
    return outcomes;
  }

  void addStep(long id, String name, String outcome) {
    jdbc.sql("INSERT INTO operation_step VALUES (?, ?, ?)").params(id, name, outcome).update();
  }

  void replaceStep(long id, String name, String outcome) {
    jdbc.sql(
            "INSERT INTO operation_step VALUES (?, ?, ?)"
                + " ON CONFLICT (operation_id, name) DO UPDATE SET outcome = excluded.outcome")
        .params(id, name, outcome)
        .update();
  }

  void postpone(long id, Instant until) {
    set(id, "due_at = ?", Timestamp.from(until));
  }

  void makeDue(long runId) {
    jdbc.sql("UPDATE operation SET due_at = ? WHERE run_id = ?").params(now(), runId).update();
  }

  void failed(long id, String error, Instant retryAt) {
    set(id, "error = ?, failures = failures + 1, due_at = ?", error, Timestamp.from(retryAt));
  }

  void hold(long id, HoldCause cause, String error) {
    set(id, "state = 'HELD', hold_cause = ?, error = ?", cause.name(), error);
  }

  boolean heldFor(long id, HoldCause cause) {
    return !select("id = ? AND state = 'HELD' AND hold_cause = ?", id, cause.name()).isEmpty();
  }

  void proceed(long id) {
    set(id, "state = 'RUNNING', error = NULL, failures = 0, due_at = ?", now());
  }

  void limitStopping(long id, CancelPolicy stopping) {
    set(id, "stopping = ?", stopping.name());
  }

  /** Also takes the operation from whichever worker has it. */
  void beginEnding(long id, OperationState ending, String summary, @Nullable Object result) {
    jdbc.sql(
            """
            UPDATE operation SET ending = ?, summary = ?, result = ?, holder = holder + 1,
                doing = 'Cleaning up', error = NULL, failures = 0, due_at = ?
            WHERE id = ?
            """)
        .params(ending.name(), summary)
        .param(result == null ? null : StoredJson.write(result))
        .params(now(), id)
        .update();
  }

  void end(Operation operation) {
    long id = operation.id();
    set(
        id,
        "state = ending, doing = NULL, error = NULL, ended_at = ?, spent = ?,"
            + " fraction = CASE WHEN ending = 'DONE' THEN 1 ELSE fraction END",
        now(),
        StoredJson.write(spent(operation)));
    for (String table : List.of("operation_step", "unfit_row")) {
      jdbc.sql("DELETE FROM " + table + " WHERE operation_id = ?").param(id).update();
    }
  }

  OperationView.Spent spent(Operation operation) {
    return jdbc.sql(
            "SELECT bytes_processed, bytes_billed, bytes_hidden, slot_millis, modelled FROM run WHERE id = ?::bigint")
        .param(operation.runId())
        .query(OperationView.Spent.class)
        .optional()
        .or(
            () ->
                jdbc.sql("SELECT spent FROM operation WHERE id = ? AND spent IS NOT NULL")
                    .param(operation.id())
                    .query(String.class)
                    .optional()
                    .map(json -> StoredJson.read(json, OperationView.Spent.class)))
        .orElse(OperationView.Spent.NOTHING);
  }

  Optional<String> result(long id) {
    return jdbc.sql("SELECT result FROM operation WHERE id = ? AND result IS NOT NULL")
        .param(id)
        .query(String.class)
        .optional();
  }

  List<Operation> ofKind(long tableId, OperationKind kind) {
    return select("table_id = ? AND kind = ?", tableId, kind.name());
  }

  void replaceRequest(long id, Object request) {
    set(id, "request = ?", StoredJson.write(request));
  }

  void replaceResult(long id, Object result) {
    set(id, "result = ?", StoredJson.write(result));
  }

  private void set(long id, String assignments, Object... values) {
    jdbc.sql("UPDATE operation SET " + assignments + " WHERE id = ?")
        .params(values)
        .param(id)
        .update();
  }

  private Timestamp now() {
    return Timestamp.from(clock.instant());
  }
}
