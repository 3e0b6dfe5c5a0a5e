package dev.lopper.table;

import dev.lopper.access.AuditLog;
import dev.lopper.change.Deletes;
import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * Each table's suspended assumptions, one of a cause. Each is shown by an alert, and outlasts that
 * alert's being dismissed.
 */
@Service
public class Suspensions {
  private final JdbcClient jdbc;
  private final Alerts alerts;
  private final TargetOnlyRowsTracker targetOnlyRowsTracker;
  private final AuditLog audit;
  private final Clock clock;
  private final UniqueKeys keys;

  Suspensions(
      JdbcClient jdbc,
      Alerts alerts,
      TargetOnlyRowsTracker targetOnlyRowsTracker,
      AuditLog audit,
      Clock clock,
      UniqueKeys keys) {
    this.jdbc = jdbc;
    this.alerts = alerts;
    this.targetOnlyRowsTracker = targetOnlyRowsTracker;
    this.audit = audit;
    this.clock = clock;
    this.keys = keys;
  }

  public List<Suspension> of(long tableId) {
    return jdbc.sql(
            "SELECT cause, message, since FROM table_suspension WHERE table_id = ? ORDER BY since")
        .param(tableId)
        .query(Suspension.class)
        .list();
  }

  /** Each gap in capture starts anew, since a backfill that began before it does not fill it. */
  @Transactional
  public void suspend(long tableId, SuspensionCause cause, String message) {
    Instant now = clock.instant();
    jdbc.sql(
            """
            INSERT INTO table_suspension SELECT id, ?, ?, ? FROM replicated_table WHERE id = ?
            ON CONFLICT (table_id, cause) DO UPDATE SET message = excluded.message,
                since = CASE excluded.cause WHEN 'NEEDS_BACKFILL' THEN excluded.since
                    ELSE table_suspension.since END
            """)
        .params(cause.name(), message.replace('\0', ' '), Timestamp.from(now), tableId)
        .update();
    alerts.raise(tableId, cause.alert(), message);
    // Merges relied on the assumption until now.
    if (cause == SuspensionCause.INSERTS_NOT_NEW || cause == SuspensionCause.COLUMN_NOT_STABLE) {
      keys.requireCheck(tableId);
    }
    if (cause == SuspensionCause.TRUNCATE_IGNORED) {
      targetOnlyRowsTracker.expect(tableId);
    }
  }

  /**
   * The target is known or likely to keep rows that its source has deleted. No sync is done until
   * that is lifted.
   */
  @Transactional
  public void suspendForMissingDeletes(long tableId, String message) {
    suspend(tableId, SuspensionCause.DELETE_DISCARDED, message);
    jdbc.sql(
            "UPDATE table_suspension SET deletes_missing = true WHERE table_id = ? AND cause = 'DELETE_DISCARDED'")
        .param(tableId)
        .update();
  }

  /** For whoever sees that the cause is gone. Says whether there was such a suspension. */
  @Transactional
  public boolean lift(long tableId, SuspensionCause cause) {
    int lifted =
        jdbc.sql("DELETE FROM table_suspension WHERE table_id = ? AND cause = ?")
            .params(tableId, cause.name())
            .update();
    alerts.clear(tableId, cause.alert());
    return lifted > 0;
  }

  /** A user vouches that the cause is gone. */
  @Transactional
  public void trustAgain(ReplicatedTable table, SuspensionCause cause) {
    if (lift(table.id(), cause)) {
      audit.record("trust again", "table", table.name(), cause, null);
    }
  }

  public void settingsSaved(
      @Nullable ReplicatedTable before, ReplicatedTable table, LiveTable live) {
    if (table.settings().deletes() == Deletes.HARD && takesOverMarkedRows(before, table, live)) {
      suspend(
          table.id(),
          SuspensionCause.DELETE_DISCARDED,
          "Rows that were deleted softly may still be in the target, so inserts are not trusted. Backfill the table with targetOnlyRows set to DELETE, or delete those rows and choose Trust again.");
    }
    // Making the assumption again is a save of its own, by which the user vouches for it anew.
    if (!table.settings().trustInserts()) {
      lift(table.id(), SuspensionCause.INSERTS_NOT_NEW);
    }
    if (!table.settings().mergePredicate().stable()) {
      lift(table.id(), SuspensionCause.COLUMN_NOT_STABLE);
    }
  }

  private static boolean takesOverMarkedRows(
      @Nullable ReplicatedTable before, ReplicatedTable table, LiveTable live) {
    if (before != null && before.settings().sameTarget(table.settings())) {
      return before.settings().deletes() == Deletes.SOFT;
    }
    return live.rows() > 0 && live.definition().column(Column.DELETED_AT.name()).isPresent();
  }
}
