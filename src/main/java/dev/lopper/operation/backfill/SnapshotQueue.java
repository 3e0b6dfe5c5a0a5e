package dev.lopper.operation.backfill;

import dev.lopper.change.Change;
import dev.lopper.change.Row;
import dev.lopper.inbox.Segment;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationQueue;
import dev.lopper.schema.Column;
import dev.lopper.source.Snapshots;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Keeps a snapshot's rows until they are in a staging table. While any are here, changes wait. */
@Service
class SnapshotQueue implements Snapshots {
  /** What is here for one table. */
  record Waiting(long lastId, long rows, long bytes, @Nullable Instant newestAt, boolean ended) {}

  private final JdbcClient jdbc;
  private final OperationQueue queue;
  private final Clock clock;

  SnapshotQueue(JdbcClient jdbc, OperationQueue queue, Clock clock) {
    this.jdbc = jdbc;
    this.queue = queue;
    this.clock = clock;
  }

  /** Takes them even while another operation runs: the table stays reserved until their turn. */
  @Override
  @Transactional
  public boolean accept(ReplicatedTable table, List<Segment> rows) {
    if (!rows.isEmpty()) {
      // Under the table's lock, which this takes, IDs rise in the order of commits.
      askForOperation(table);
    }
    for (Segment segment : rows) {
      List<Change> changes = new ArrayList<>(segment.changes());
      segment.forEach(changes::add);
      jdbc.sql(
              "INSERT INTO snapshot_segment (table_id, changes, raw_bytes, accepted_at, sent_columns, body)"
                  + " VALUES (?, ?, ?, ?, ?, ?)")
          .params(table.id(), segment.changes(), segment.rawBytes())
          .param(Timestamp.from(clock.instant()))
          .params(StoredJson.write(segment.contents().sentColumns()), Segment.encode(changes))
          .update();
    }
    return true;
  }

  void askForOperation(ReplicatedTable table) {
    queue.add(table, OperationKind.SNAPSHOT, new Snapshot.Request(), "The topic sent a snapshot.");
  }

  @Override
  public long waitingBytes(long tableId) {
    return waiting(tableId).bytes();
  }

  @Override
  public void end(long tableId) {
    jdbc.sql(
            "UPDATE snapshot_segment SET last = true"
                + " WHERE NOT last AND id = (SELECT max(id) FROM snapshot_segment WHERE table_id = ?)")
        .param(tableId)
        .update();
  }

  Waiting waiting(long tableId) {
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

  List<Long> idsThrough(long tableId, long lastId) {
    return jdbc.sql("SELECT id FROM snapshot_segment WHERE table_id = ? AND id <= ? ORDER BY id")
        .params(tableId, lastId)
        .query((row, index) -> row.getLong(1))
        .list();
  }

  List<Column> sentColumns(long tableId, long lastId) {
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

  List<Row> rows(long id) {
    byte[] body =
        jdbc.sql("SELECT body FROM snapshot_segment WHERE id = ?")
            .param(id)
            .query((row, index) -> row.getBytes(1))
            .single();
    return Segment.decode(body).stream().map(Change::subject).toList();
  }

  void removeThrough(long tableId, long lastId) {
    jdbc.sql("DELETE FROM snapshot_segment WHERE table_id = ? AND id <= ?")
        .params(tableId, lastId)
        .update();
  }
}
