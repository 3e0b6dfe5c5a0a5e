package dev.lopper.merge.index;

import dev.lopper.table.ReplicatedTable;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** When an index needs work, and how long a flush waits for that. */
@Repository
class IndexSchedule {
  /** Recent changes take seven times the room of folded ones, so they are kept to a small share. */
  private static final String NEEDS_FOLD =
      "i.catch_up IS NULL AND i.changes > greatest(2000, i.keys / 64)";

  /** No flush or operation of the table may be writing. A flush that only waits has no plan yet. */
  private static final String IDLE =
      """
      s.operation IS NULL AND t.id NOT IN (SELECT table_id FROM run JOIN flush ON run_id = id
          WHERE kind = 'FLUSH' AND state = 'RUNNING' AND plan IS NOT NULL)""";

  private static final String NEEDS_CHECK =
      """
      (i.catch_up IS NOT NULL OR %s)
        AND (i.settings_version IS DISTINCT FROM t.version AND i.catch_up IS NULL
          OR coalesce(i.due_at <= :now, NOT i.turned_off AND (w.started_at > i.written_through
            OR t.id IN (SELECT table_id FROM key_doubt WHERE state = 'CHECK_DUE'))))"""
          .formatted(IDLE);

  private static final String NEEDS_CLOSING =
      """
      EXISTS (SELECT FROM run WHERE table_id = t.id AND NOT closed AND kind = 'KEY_INDEX'
          AND id IS DISTINCT FROM i.run_id)""";

  private static final String NEEDS_WORK =
      "%s OR (%s OR %s) AND (i.due_at IS NULL OR i.due_at <= :now)"
          .formatted(NEEDS_CHECK, NEEDS_FOLD, NEEDS_CLOSING);

  private static final String TABLES =
      """
      SELECT t.id FROM replicated_table t JOIN table_state s ON s.table_id = t.id
      LEFT JOIN key_index i ON i.table_id = t.id LEFT JOIN last_write w ON w.target = i.target
      WHERE (t.use_merge_predicate OR i.table_id IS NOT NULL) AND (%s)
      """;

  /**
   * A flush that goes on outdates the catch-up, so it waits long enough for one like the last. It
   * never waits for all of a long build, nor for an index that keeps failing.
   */
  private static final String AWAIT =
      """
      UPDATE key_index SET due_at = coalesce(due_at, :now),
          awaited_since = coalesce(awaited_since, :now)
      WHERE table_id = :id
      RETURNING failures < 2 AND :now < awaited_since + interval '20 seconds'
          + least(2 * catch_up_millis * interval '1 millisecond', interval '10 minutes')
      """;

  private final JdbcClient jdbc;
  private final Clock clock;

  IndexSchedule(JdbcClient jdbc, Clock clock) {
    this.jdbc = jdbc;
    this.clock = clock;
  }

  List<Long> due() {
    return jdbc.sql(TABLES.formatted(NEEDS_WORK))
        .param("now", now())
        .query((row, index) -> row.getLong(1))
        .list();
  }

  boolean needsCheck(long tableId) {
    return holds(NEEDS_CHECK, tableId);
  }

  boolean needsFold(long tableId) {
    return holds(NEEDS_FOLD, tableId);
  }

  boolean idle(long tableId) {
    return holds(IDLE, tableId);
  }

  /** Whether a write is missing from the index, other than those of a flush that is not done. */
  boolean behind(long tableId) {
    return holds(
        "w.started_at > i.written_through AND (s.operation IS NOT NULL OR " + IDLE + ")", tableId);
  }

  private boolean holds(String condition, long tableId) {
    return jdbc.sql(TABLES.formatted(condition) + "AND t.id = :id")
        .param("now", now())
        .param("id", tableId)
        .query(Long.class)
        .optional()
        .isPresent();
  }

  /** Asks for a catch-up on behalf of a flush, and says whether that should wait for it. */
  boolean await(long tableId) {
    return jdbc.sql(AWAIT).param("now", now()).param("id", tableId).query(Boolean.class).single();
  }

  void postpone(long tableId, Instant until) {
    jdbc.sql("UPDATE key_index SET due_at = ? WHERE table_id = ?")
        .params(Timestamp.from(until), tableId)
        .update();
  }

  /** Only a save of the settings brings the next try forward. */
  void failed(ReplicatedTable table, String problem, Instant retryAt) {
    jdbc.sql(
            """
            UPDATE key_index SET failures = failures + 1, problem = ?, due_at = ?, settings_version = ?
            WHERE table_id = ?
            """)
        .params(problem, Timestamp.from(retryAt), table.version(), table.id())
        .update();
  }

  /** Whether half of the table's latest flushes and catch-ups are catch-ups. */
  boolean caughtUpOften(long tableId) {
    return jdbc.sql(
            """
            SELECT count(*) FILTER (WHERE kind = 'KEY_INDEX') >= 10 FROM (
              SELECT kind FROM unnest(ARRAY['FLUSH', 'KEY_INDEX']) kinds (kind), LATERAL (
                SELECT id FROM run WHERE table_id = ? AND run.kind = kinds.kind
                ORDER BY id DESC LIMIT 20) of_kind
              ORDER BY id DESC LIMIT 20) latest
            """)
        .param(tableId)
        .query(Boolean.class)
        .single();
  }

  private Timestamp now() {
    return Timestamp.from(clock.instant());
  }
}
