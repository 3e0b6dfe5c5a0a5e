package dev.lopper.inbox;

import dev.lopper.change.Change;
import java.sql.Timestamp;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/**
 * The quarantine as a flush sees it. Between {@link #claim} and {@link #settle} nothing that it
 * reads here can change, so a flush that is taken over sees what it saw before.
 */
@Service
public class QuarantineClaims {
  private static final int MOST_CLAIMED = 20_000;
  private static final int MOST_KEPT = 100_000;
  private static final int PAGE = 500;
  private static final int LONGEST_KEY_TEXT = 300;

  /** What the current flush does with an entry. */
  public enum Claim {
    NONE,
    RETRY,
    DISCARD
  }

  /** A quarantined change. */
  public record Entry(long id, Change change, Claim claim) {}

  /** A change to keep: an entry that stays, in its old place, or with no {@code id} a new one. */
  public record SetAside(
      @Nullable Long id, Change change, @Nullable String key, String reason, boolean waiting) {}

  private final JdbcClient jdbc;
  private final Clock clock;

  QuarantineClaims(JdbcClient jdbc, Clock clock) {
    this.jdbc = jdbc;
    this.clock = clock;
  }

  /** Takes up what users have asked for, with the changes that waited behind it. */
  @Transactional(propagation = Propagation.MANDATORY)
  public void claim(long tableId) {
    if (!any(tableId, "asked")) {
      return;
    }
    jdbc.sql(
            """
            UPDATE quarantined_change SET asked = 'RETRY'
            WHERE table_id = :id AND waiting AND asked IS NULL AND claimed IS NULL AND id >
              (SELECT min(id) FROM quarantined_change WHERE table_id = :id AND asked IS NOT NULL)
            """)
        .param("id", tableId)
        .update();
    jdbc.sql(
            """
            UPDATE quarantined_change SET claimed = asked, asked = NULL WHERE id IN (
              SELECT id FROM quarantined_change WHERE table_id = ? AND asked IS NOT NULL
              ORDER BY id LIMIT ?)
            """)
        .params(tableId, MOST_CLAIMED)
        .update();
  }

  /** Whether a user has asked for a retry or a discard that no flush has taken up yet. */
  public boolean anyAsked(long tableId) {
    return any(tableId, "asked");
  }

  public boolean anyClaimed(long tableId) {
    return any(tableId, "claimed");
  }

  /** Whether it holds a change, which may yet be applied; an unreadable message never is. */
  public boolean anyChange(long tableId) {
    return any(tableId, "body");
  }

  private boolean any(long tableId, String column) {
    return jdbc.sql(
            "SELECT EXISTS (SELECT FROM quarantined_change WHERE table_id = ? AND %s IS NOT NULL)"
                .formatted(column))
        .param(tableId)
        .query(Boolean.class)
        .single();
  }

  /** Every flush reads every quarantined change, so their number must be bounded. */
  public boolean full(long tableId) {
    return jdbc.sql(
            "SELECT count(*) >= ? FROM quarantined_change WHERE table_id = ? AND body IS NOT NULL")
        .params(MOST_KEPT, tableId)
        .query(Boolean.class)
        .single();
  }

  /** Passes on every quarantined change, oldest first. */
  public void forEach(long tableId, Consumer<Entry> reader) {
    long after = 0;
    List<Entry> page;
    do {
      page =
          jdbc.sql(
                  "SELECT id, body, coalesce(claimed, 'NONE') AS claim FROM quarantined_change"
                      + " WHERE table_id = ? AND id > ? AND body IS NOT NULL ORDER BY id LIMIT ?")
              .params(tableId, after, PAGE)
              .query(
                  (row, index) ->
                      new Entry(
                          row.getLong("id"),
                          Segment.decode(row.getBytes("body")).get(0),
                          Claim.valueOf(row.getString("claim"))))
              .list();
      for (Entry entry : page) {
        reader.accept(entry);
        after = entry.id();
      }
    } while (page.size() == PAGE);
  }

  /** Ends the claims: what is set aside stays or joins, and every other claimed entry goes. */
  @Transactional(propagation = Propagation.MANDATORY)
  public void settle(long tableId, List<SetAside> setAside) {
    Timestamp now = Timestamp.from(clock.instant());
    List<SetAside> staying = new ArrayList<>();
    List<SetAside> joining = new ArrayList<>();
    setAside.forEach(item -> (item.id() == null ? joining : staying).add(item));
    write(
        "UPDATE quarantined_change SET body = ?, key_text = ?, reason = ?, waiting = ?,"
            + " quarantined_at = ?, claimed = NULL WHERE id = ?",
        staying,
        now,
        tableId);
    jdbc.sql("DELETE FROM quarantined_change WHERE table_id = ? AND claimed IS NOT NULL")
        .param(tableId)
        .update();
    write(
        "INSERT INTO quarantined_change (body, key_text, reason, waiting, quarantined_at, table_id)"
            + " VALUES (?, ?, ?, ?, ?, ?)",
        joining,
        now,
        tableId);
  }

  private void write(String sql, List<SetAside> items, Timestamp now, long tableId) {
    for (int from = 0; from < items.size(); from += PAGE) {
      JdbcClient.BatchSpec batch = jdbc.sql(sql).batch();
      for (SetAside item : items.subList(from, Math.min(from + PAGE, items.size()))) {
        batch.entry(
            Arrays.asList(
                Segment.encode(List.of(item.change())),
                keyText(item.key()),
                item.reason().replace('\0', ' '),
                item.waiting(),
                now,
                Objects.requireNonNullElse(item.id(), tableId)));
      }
      batch.update();
    }
  }

  private static @Nullable String keyText(@Nullable String key) {
    return key == null
        ? null
        : key.substring(0, Math.min(key.length(), LONGEST_KEY_TEXT)).replace('\0', ' ');
  }
}
