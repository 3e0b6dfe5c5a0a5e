package dev.lopper.inbox;

import dev.lopper.table.ReplicatedTable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Finds quarantined changes by the keys that they block, so that no flush has to read them all. */
@Repository
public class QuarantineIndex {
  /** The layout of a quarantine that was stored before there was an index. */
  public static final String NEVER_INDEXED = "";

  /**
   * A quarantine as its lock finds it.
   *
   * @param layout the key columns that the index was made for; null if it must be made again
   */
  public record State(long revision, @Nullable String layout) {}

  private static final String OF_KEY =
      "SELECT change_id FROM quarantined_key k WHERE table_id = t.id AND k.digest = wanted.digest";

  private final JdbcClient jdbc;

  QuarantineIndex(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** Keeps others from writing to a table's quarantine until the commit, and draws a revision. */
  public State lock(long tableId) {
    // A deletion locks the inbox before the quarantine, and the other order would deadlock with it.
    return jdbc.sql(
            """
            INSERT INTO quarantine (table_id, revision)
            SELECT table_id, 1 FROM inbox WHERE table_id = ? FOR KEY SHARE
            ON CONFLICT (table_id) DO UPDATE SET revision = quarantine.revision + 1
            RETURNING revision, indexed_for AS layout
            """)
        .param(tableId)
        .query(State.class)
        .optional()
        .orElseThrow(TableDeletedException::new);
  }

  /** Whether a flush may have anything to look up. */
  public boolean inUse(long tableId) {
    return jdbc.sql(
            """
            SELECT EXISTS (SELECT FROM quarantine WHERE table_id = :id AND changes > 0)
                OR EXISTS (SELECT FROM key_note WHERE table_id = :id)
            """)
        .param("id", tableId)
        .query(Boolean.class)
        .single();
  }

  /** The primary keys that the table had before, while changes from then may remain. */
  public List<List<String>> earlierKeys(long tableId) {
    return jdbc.sql("SELECT columns FROM earlier_key WHERE table_id = ? ORDER BY columns")
        .param(tableId)
        .query((row, index) -> List.of((String[]) row.getArray(1).getArray()))
        .list();
  }

  /** In the transaction of a save. */
  public void saved(@Nullable ReplicatedTable before, ReplicatedTable table) {
    if (before != null && !before.settings().primaryKey().equals(table.settings().primaryKey())) {
      addEarlierKey(table.id(), before.settings().primaryKey());
    }
  }

  private void addEarlierKey(long tableId, List<String> columns) {
    jdbc.sql(
            """
            INSERT INTO earlier_key SELECT table_id, ?, last_number FROM inbox WHERE table_id = ?
            ON CONFLICT (table_id, columns) DO UPDATE SET last_segment = excluded.last_segment
            """)
        .params(columns.toArray(String[]::new), tableId)
        .update();
  }

  void forgetUnusedKeys(long tableId) {
    jdbc.sql(
            """
            DELETE FROM earlier_key WHERE table_id = :id
              AND NOT EXISTS (SELECT FROM segment WHERE table_id = :id AND number <= last_segment)
              AND NOT EXISTS (SELECT FROM quarantine WHERE table_id = :id AND changes > 0)
            """)
        .param("id", tableId)
        .update();
  }

  /** The IDs of the changes that block any of these keys. */
  public List<Long> blocking(long tableId, Collection<UUID> digests) {
    return ids(tableId, digests, OF_KEY);
  }

  /** The same without the changes that only wait, unless they are the first or last of a key. */
  public List<Long> outline(long tableId, Collection<UUID> digests) {
    return ids(
        tableId,
        digests,
        """
        (%1$s ORDER BY change_id LIMIT 1) UNION ALL (%1$s ORDER BY change_id DESC LIMIT 1)
        UNION ALL (%1$s AND NOT only_waits)
        """
            .formatted(OF_KEY));
  }

  /** {@code OFFSET 0} keeps it one look-up a key, whatever the planner believes of their number. */
  private List<Long> ids(long tableId, Collection<UUID> digests, String ofEachKey) {
    return jdbc.sql(
            "SELECT change_id FROM (SELECT ?::bigint AS id) t, unnest(?) wanted (digest),"
                + " LATERAL (SELECT * FROM (%s) each OFFSET 0) found".formatted(ofEachKey))
        .params(tableId, digests.toArray(UUID[]::new))
        .query((row, index) -> row.getLong(1))
        .list();
  }

  /** Replaces a table's index with the digests of each change's ID. It must be locked. */
  public void rebuild(
      long tableId, String layout, Map<Long, Set<UUID>> digests, Set<Long> waiting) {
    jdbc.sql("DELETE FROM quarantined_key WHERE table_id = ?").param(tableId).update();
    BatchedStatements.forEach(
        jdbc,
        "INSERT INTO quarantined_key SELECT ?, unnest(?), ?, ?",
        List.copyOf(digests.entrySet()),
        each ->
            List.of(
                tableId,
                each.getValue().toArray(UUID[]::new),
                each.getKey(),
                waiting.contains(each.getKey()) && each.getValue().size() == 1));
    jdbc.sql("UPDATE quarantine SET indexed_for = ? WHERE table_id = ?")
        .params(layout, tableId)
        .update();
  }

  void remove(List<Long> changeIds) {
    jdbc.sql("DELETE FROM quarantined_key WHERE change_id = ANY (?)")
        .param(changeIds.toArray(Long[]::new))
        .update();
  }

  /** Notes that changes have joined, with digests for this layout, and that others have left. */
  void resize(long tableId, int difference, String layout) {
    jdbc.sql(
            """
            UPDATE quarantine SET changes = changes + :difference,
                indexed_for = CASE WHEN changes = 0 OR indexed_for = :layout THEN :layout END
            WHERE table_id = :id
            """)
        .params(Map.of("id", tableId, "difference", difference, "layout", layout))
        .update();
  }

  /** Notes that a change has joined without its digests, so that the next flush makes them. */
  void addUnindexed(long tableId) {
    jdbc.sql(
            "UPDATE quarantine SET changes = changes + 1,"
                + " indexed_for = CASE WHEN indexed_for = ? THEN indexed_for END WHERE table_id = ?")
        .params(NEVER_INDEXED, tableId)
        .update();
  }

  /** Follows a removal of many changes at once. */
  void removeThrough(long tableId, long lastId, List<Long> except) {
    jdbc.sql(
            "DELETE FROM quarantined_key WHERE table_id = ? AND change_id <= ? AND change_id <> ALL (?)")
        .params(tableId, lastId)
        .param(except.toArray(Long[]::new))
        .update();
    jdbc.sql(
            """
            UPDATE quarantine SET changes = (SELECT count(*) FROM quarantined_change
                WHERE table_id = :id AND body IS NOT NULL)
            WHERE table_id = :id
            """)
        .param("id", tableId)
        .update();
  }
}
