package dev.lopper.inbox;

import dev.lopper.access.AuditLog;
import dev.lopper.api.Page;
import dev.lopper.api.PageRequest;
import dev.lopper.api.Refusal;
import dev.lopper.table.ReplicatedTable;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * The quarantine as its users see it. A retry or a discard only notes the wish: the next flush
 * carries it out through {@link QuarantineClaims}, so that one under way is not disturbed.
 */
@Service
public class Quarantine {
  /** Those that stay here, and those that the next flush takes up again. */
  public record Counts(long staying, long retrying) {
    public long total() {
      return staying + retrying;
    }
  }

  private static final String STAYING = "asked IS NULL AND claimed IS NULL";

  private final JdbcClient jdbc;
  private final AuditLog audit;
  private final Clock clock;

  Quarantine(JdbcClient jdbc, AuditLog audit, Clock clock) {
    this.jdbc = jdbc;
    this.audit = audit;
    this.clock = clock;
  }

  /** Keeps a message that is not a change, in the transaction that moves its source past it. */
  public void addUnreadable(long tableId, String origin, byte[] message, String reason) {
    jdbc.sql(
            "INSERT INTO quarantined_change (table_id, origin, message, reason, quarantined_at)"
                + " VALUES (?, ?, ?, ?, ?)")
        .params(
            tableId, origin, message, reason.replace('\0', ' '), Timestamp.from(clock.instant()))
        .update();
  }

  public Counts counts(long tableId) {
    return jdbc.sql(
            "SELECT count(*) FILTER (WHERE "
                + STAYING
                + ") AS staying, count(*) FILTER (WHERE coalesce(asked, claimed) = 'RETRY')"
                + " AS retrying FROM quarantined_change WHERE table_id = ?")
        .param(tableId)
        .query(Counts.class)
        .single();
  }

  /** Oldest first, which is the order in which they would apply. */
  public Page<QuarantinedChange> list(ReplicatedTable table, PageRequest page) {
    List<QuarantinedChange> fetched =
        jdbc.sql(
                "SELECT * FROM quarantined_change WHERE table_id = ? AND id > ? AND "
                    + STAYING
                    + " ORDER BY id LIMIT ?")
            .params(table.id(), page.numericCursor(0), page.size() + 1)
            .query((row, index) -> read(row, table))
            .list();
    return Page.of(fetched, page.size(), item -> Long.toString(item.id()));
  }

  /** Retries one change, or all if {@code id} is null, and says how many that is. */
  @Transactional
  public int retry(ReplicatedTable table, @Nullable Long id) {
    int count = ask(table, id, "RETRY");
    if (id != null && count == 0) {
      throw missingOrUnreadable(table, id);
    }
    audit.record("retry quarantined", "table", table.name(), null, Map.of("changes", count));
    return count;
  }

  /** Discards one change, or all if {@code id} is null. Those that waited for it are retried. */
  @Transactional
  public int discard(ReplicatedTable table, @Nullable Long id) {
    int messages =
        jdbc.sql(
                "DELETE FROM quarantined_change WHERE table_id = ? AND body IS NULL"
                    + " AND id = coalesce(?::bigint, id)")
            .param(table.id())
            .param(id)
            .update();
    int count = messages + ask(table, id, "DISCARD");
    if (id != null && count == 0) {
      throw missingOrUnreadable(table, id);
    }
    audit.record("discard quarantined", "table", table.name(), Map.of("changes", count), null);
    return count;
  }

  /** The ID of the newest entry, or 0. */
  public long lastId(long tableId) {
    return jdbc.sql("SELECT coalesce(max(id), 0) FROM quarantined_change WHERE table_id = ?")
        .param(tableId)
        .query(Long.class)
        .single();
  }

  /** Forgets the entries that a copy of the source has overtaken. No flush may be under way. */
  public void removeThrough(long tableId, long lastId) {
    jdbc.sql("DELETE FROM quarantined_change WHERE table_id = ? AND id <= ?")
        .params(tableId, lastId)
        .update();
    jdbc.sql(
            "UPDATE quarantined_change SET asked = 'RETRY'"
                + " WHERE table_id = ? AND waiting AND asked IS NULL")
        .param(tableId)
        .update();
  }

  private int ask(ReplicatedTable table, @Nullable Long id, String action) {
    if (id != null) {
      retryThoseThatFailedWith(table, id);
    }
    return jdbc.sql(
            "UPDATE quarantined_change SET asked = ? WHERE table_id = ? AND body IS NOT NULL"
                + " AND id = coalesce(?::bigint, id)"
                + " AND coalesce(asked, claimed) IS DISTINCT FROM 'DISCARD'")
        .params(action, table.id())
        .param(id)
        .update();
  }

  /** Changes to one key that failed as a sum all bear the fault, which may be one's alone. */
  private void retryThoseThatFailedWith(ReplicatedTable table, long id) {
    jdbc.sql(
            """
            UPDATE quarantined_change SET asked = 'RETRY'
            WHERE table_id = :table AND NOT waiting AND asked IS NULL
              AND claimed IS DISTINCT FROM 'DISCARD' AND key_text =
                (SELECT key_text FROM quarantined_change WHERE table_id = :table AND id = :id)
            """)
        .param("table", table.id())
        .param("id", id)
        .update();
  }

  private Refusal missingOrUnreadable(ReplicatedTable table, long id) {
    boolean unreadable =
        jdbc.sql("SELECT 1 FROM quarantined_change WHERE table_id = ? AND id = ? AND body IS NULL")
            .params(table.id(), id)
            .query(Integer.class)
            .optional()
            .isPresent();
    return unreadable
        ? Refusal.conflict(
            "This message could not be read, so it cannot be retried. Download it, send it again"
                + " mended, and discard it.")
        : Refusal.notFound("quarantined change", Long.toString(id));
  }

  private static QuarantinedChange read(ResultSet row, ReplicatedTable table) throws SQLException {
    byte[] body = row.getBytes("body");
    byte[] message = row.getBytes("message");
    return new QuarantinedChange(
        row.getLong("id"),
        row.getTimestamp("quarantined_at").toInstant(),
        row.getString("key_text"),
        row.getString("reason"),
        row.getBoolean("waiting"),
        row.getString("origin"),
        body == null ? null : ChangeJson.of(Segment.decode(body).get(0), table.settings()),
        message == null ? null : new String(message, StandardCharsets.UTF_8));
  }
}
