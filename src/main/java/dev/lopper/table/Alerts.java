package dev.lopper.table;

import dev.lopper.access.AuditLog;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableName;
import java.sql.Timestamp;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * Each table's alerts, one of a kind. An alert is active until its cause is gone or a user
 * dismisses it. They only display: {@link Holds} and {@link Suspensions} decide what merges do.
 */
@Service
public class Alerts {
  private static final int MANY_PARTITIONS = 8_000;

  private final JdbcClient jdbc;
  private final AuditLog audit;
  private final Clock clock;

  Alerts(JdbcClient jdbc, AuditLog audit, Clock clock) {
    this.jdbc = jdbc;
    this.audit = audit;
    this.clock = clock;
  }

  public List<Alert> of(long tableId) {
    return jdbc.sql(
            "SELECT kind, message, since FROM table_alert WHERE table_id = ? ORDER BY since")
        .param(tableId)
        .query(Alert.class)
        .list();
  }

  public List<Long> tablesWith(AlertKind kind) {
    return jdbc.sql("SELECT table_id FROM table_alert WHERE kind = ?")
        .param(kind.name())
        .query((row, index) -> row.getLong(1))
        .list();
  }

  /** A kind that shows a suspension is raised by {@link Suspensions#suspend}. */
  public void raise(long tableId, AlertKind kind, String message) {
    jdbc.sql(
            """
            INSERT INTO table_alert SELECT id, ?, ?, ? FROM replicated_table WHERE id = ?
            ON CONFLICT (table_id, kind) DO UPDATE SET message = excluded.message
            """)
        .params(kind.name(), message.replace('\0', ' '), Timestamp.from(clock.instant()), tableId)
        .update();
  }

  /** Says whether there was such an alert. */
  public boolean clear(long tableId, AlertKind kind) {
    return jdbc.sql("DELETE FROM table_alert WHERE table_id = ? AND kind = ?")
            .params(tableId, kind.name())
            .update()
        > 0;
  }

  @Transactional
  public void dismiss(ReplicatedTable table, AlertKind kind) {
    if (clear(table.id(), kind)) {
      audit.record("dismiss", "table", table.name(), kind, null);
    }
  }

  void raiseIfRecreated(long tableId, LiveTable before, LiveTable now) {
    TableName name = now.definition().name();
    if (before.definition().name().equals(name) && !before.createdAt().equals(now.createdAt())) {
      raise(
          tableId,
          AlertKind.TARGET_RECREATED,
          name
              + " was dropped and created again, so it may be incomplete. Check that it has all its rows.");
    }
  }

  static Optional<String> nearPartitionLimit(LiveTable live) {
    if (live.partitions() < MANY_PARTITIONS) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            Locale.ROOT,
            "%s has %,d of the 10,000 partitions that BigQuery allows. Set a partition expiry, or"
                + " repartition more coarsely, before writes to a new partition fail.",
            live.definition().name(),
            live.partitions()));
  }
}
