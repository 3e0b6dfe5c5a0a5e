package dev.lopper.inbox;

import dev.lopper.change.Change;
import dev.lopper.schema.Column;
import dev.lopper.support.StoredJson;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/**
 * Keeps the rows of a snapshot that a source is sent until they are in a staging table. They apply
 * before anything in the inbox, where each flush would search the whole target for their keys.
 */
@Service
public class SnapshotQueue {
  /** What is here for one table. */
  public record Waiting(
      long lastId, long rows, long bytes, @Nullable Instant newestAt, boolean ended) {}

  private final JdbcClient jdbc;
  private final Clock clock;

  SnapshotQueue(JdbcClient jdbc, Clock clock) {
    this.jdbc = jdbc;
    this.clock = clock;
  }

  /** The caller holds the table's lock, so that IDs rise in the order of commits. */
  @Transactional(propagation = Propagation.MANDATORY)
  public void add(long tableId, List<Segment> rows) {
    for (Segment segment : rows) {
      jdbc.sql(
              "INSERT INTO snapshot_segment (table_id, changes, raw_bytes, accepted_at, sent_columns, body)"
                  + " VALUES (?, ?, ?, ?, ?, ?)")
          .params(tableId, segment.changes(), segment.rawBytes())
          .param(Timestamp.from(clock.instant()))
          .params(StoredJson.write(segment.contents().sentColumns()), segment.body())
          .update();
    }
  }

  /** Their size before compression. */
  public long waitingBytes(long tableId) {
    return waiting(tableId).bytes();
  }

  /** Says that no more rows are expected, so that there is no need to wait for them. */
  public void end(long tableId) {
    jdbc.sql(
            "UPDATE snapshot_segment SET last = true"
                + " WHERE NOT last AND id = (SELECT max(id) FROM snapshot_segment WHERE table_id = ?)")
        .param(tableId)
        .update();
  }

  public Waiting waiting(long tableId) {
    return jdbc.sql(
            """
            SELECT coalesce(max(id), 0) AS last_id, coalesce(sum(changes), 0) AS rows,
                coalesce(sum(raw_bytes), 0) AS bytes, max(accepted_at) AS newest_at,
                coalesce(max(id) FILTER (WHERE last) = max(id), false) AS ended
            FROM snapshot_segment WHERE table_id = ?
            """)
        .param(tableId)
        .query(Waiting.class)
        .single();
  }

  public List<Long> idsThrough(long tableId, long lastId) {
    return jdbc.sql("SELECT id FROM snapshot_segment WHERE table_id = ? AND id <= ? ORDER BY id")
        .params(tableId, lastId)
        .query((row, index) -> row.getLong(1))
        .list();
  }

  public List<Column> sentColumns(long tableId, long lastId) {
    return jdbc
        .sql(
            "SELECT sent_columns FROM snapshot_segment WHERE table_id = ? AND id <= ?"
                + " GROUP BY sent_columns ORDER BY min(id)")
        .params(tableId, lastId)
        .query((row, index) -> StoredJson.read(row.getString(1), Column[].class))
        .list()
        .stream()
        .flatMap(Arrays::stream)
        .toList();
  }

  public List<Change> changes(long id) {
    byte[] body =
        jdbc.sql("SELECT body FROM snapshot_segment WHERE id = ?")
            .param(id)
            .query((row, index) -> row.getBytes(1))
            .single();
    return Segment.decode(body);
  }

  public void removeThrough(long tableId, long lastId) {
    jdbc.sql("DELETE FROM snapshot_segment WHERE table_id = ? AND id <= ?")
        .params(tableId, lastId)
        .update();
  }
}
