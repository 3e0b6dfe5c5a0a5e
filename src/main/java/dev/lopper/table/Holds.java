package dev.lopper.table;

import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Each table's holds, one of a cause. A table with any merges nothing, and keeps its changes. */
@Service
public class Holds {
  private static final Logger LOG = LoggerFactory.getLogger(Holds.class);

  /** Access is granted outside Lopper, so no save says when to try again. */
  private static final Duration BETWEEN_TRIES_FOR_ACCESS = Duration.ofMinutes(10);

  private static final List<String> RETRIED =
      Arrays.stream(HoldCause.values())
          .filter(cause -> cause.end() == HoldCause.End.WHEN_A_FLUSH_SUCCEEDS)
          .map(HoldCause::name)
          .toList();

  private final JdbcClient jdbc;
  private final Clock clock;

  Holds(JdbcClient jdbc, Clock clock) {
    this.jdbc = jdbc;
    this.clock = clock;
  }

  /** Oldest first. */
  public List<Hold> of(long tableId) {
    return jdbc.sql(
            "SELECT cause, message, since FROM table_hold WHERE table_id = ? ORDER BY since")
        .param(tableId)
        .query(Hold.class)
        .list();
  }

  public boolean has(long tableId, HoldCause cause) {
    return of(tableId).stream().anyMatch(hold -> hold.cause() == cause);
  }

  public List<Long> heldTables() {
    return jdbc.sql("SELECT DISTINCT table_id FROM table_hold")
        .query((row, index) -> row.getLong(1))
        .list();
  }

  /** The message says what is wrong and what to do, and holds no row data. */
  @Transactional
  public void place(long tableId, HoldCause cause, String message) {
    // Whoever starts a flush holds this lock while it looks for holds.
    List<String> names =
        jdbc.sql(
                "SELECT name FROM replicated_table JOIN table_state s ON table_id = id"
                    + " WHERE id = ? FOR UPDATE OF s")
            .param(tableId)
            .query((row, index) -> row.getString(1))
            .list();
    if (names.isEmpty()) {
      return;
    }
    if (!has(tableId, cause)) {
      LOG.warn("Holding table {}: {}", names.get(0), cause);
    }
    if (RETRIED.contains(cause.name())) {
      // The flush that was let through got this answer in place of the earlier one.
      releaseRetried(tableId, RETRIED.stream().filter(one -> !one.equals(cause.name())).toList());
    }
    Instant now = clock.instant();
    jdbc.sql(
            """
            INSERT INTO table_hold VALUES (?, ?, ?, ?, ?) ON CONFLICT (table_id, cause)
            DO UPDATE SET message = excluded.message, retry_at = excluded.retry_at
            """)
        .params(tableId, cause.name(), message.replace('\0', ' '), Timestamp.from(now))
        .param(
            cause == HoldCause.ACCESS_DENIED
                ? Timestamp.from(now.plus(BETWEEN_TRIES_FOR_ACCESS))
                : null)
        .update();
  }

  /** For whoever sees that the cause is gone. Says whether there was such a hold. */
  public boolean release(long tableId, HoldCause cause) {
    return jdbc.sql("DELETE FROM table_hold WHERE table_id = ? AND cause = ?")
            .params(tableId, cause.name())
            .update()
        > 0;
  }

  /** Whether a flush may start: there is no hold, or each is due to be tried. */
  public boolean allowFlush(long tableId) {
    return jdbc.sql(
            "SELECT NOT EXISTS (SELECT FROM table_hold"
                + " WHERE table_id = ? AND (retry_at IS NULL OR retry_at > ?))")
        .params(tableId, Timestamp.from(clock.instant()))
        .query(Boolean.class)
        .single();
  }

  /** Lets the next flush try whether BigQuery still refuses it. */
  public void retryNow(long tableId) {
    jdbc.sql("UPDATE table_hold SET retry_at = :now WHERE table_id = :id AND cause IN (:causes)")
        .param("now", Timestamp.from(clock.instant()))
        .param("id", tableId)
        .param("causes", RETRIED)
        .update();
  }

  /** Ends the holds that BigQuery's refusing a flush caused. */
  public void flushSucceeded(long tableId) {
    releaseRetried(tableId, RETRIED);
  }

  private void releaseRetried(long tableId, List<String> causes) {
    jdbc.sql("DELETE FROM table_hold WHERE table_id = :id AND cause IN (:causes)")
        .param("id", tableId)
        .param("causes", causes)
        .update();
  }

  void releaseAll(long tableId) {
    jdbc.sql("DELETE FROM table_hold WHERE table_id = ?").param(tableId).update();
  }
}
