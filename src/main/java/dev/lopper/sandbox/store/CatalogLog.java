package dev.lopper.sandbox.store;

import static java.util.stream.Collectors.joining;

import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.store.CatalogView.Change;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the catalog in DuckDB, as a row for each change, which commits with the data that it tells
 * of. A row with an empty resource is a drop. A row lists only the partitions that changed.
 */
final class CatalogLog {
  static final String TABLE =
      """
      CREATE TABLE IF NOT EXISTS catalog(n BIGINT, project TEXT, dataset TEXT, name TEXT,
        storage TEXT, resource TEXT, expires BIGINT, modified BIGINT, writes BIGINT, partitions TEXT);
      """;

  private static final Entry DROPPED = new Entry("", "", 0, 0, 0, List.of());

  private final AtomicLong rows = new AtomicLong();

  /** Reads the entries, and leaves one row for each. */
  Map<TableId, Entry> replayAndCompact(Session session) {
    Map<TableId, Entry> entries = new HashMap<>();
    session.forEach(
        "FROM catalog ORDER BY n",
        row -> {
          Entry logged = entry(row);
          entries.compute(
              new TableId(row.getString(2), row.getString(3), row.getString(4)),
              (id, before) -> logged.equals(DROPPED) ? null : whole(before, logged));
        });
    session.execute("DELETE FROM catalog");
    append(
        session,
        entries.entrySet().stream().map(e -> new Change(e.getKey(), null, e.getValue())).toList());
    return entries;
  }

  private static Entry entry(ResultSet row) throws SQLException {
    return new Entry(
        row.getString(5),
        row.getString(6),
        row.getLong(7),
        row.getLong(8),
        row.getLong(9),
        row.getString(10).lines().map(PartitionTotals::parse).toList());
  }

  private static Entry whole(@Nullable Entry before, Entry logged) {
    Map<Long, PartitionTotals> totals = inherited(before, logged);
    totals.putAll(logged.partitionsByNumber());
    return logged.written(logged.writes(), totals.values(), logged.modifiedAt());
  }

  void append(Session session, List<Change> changes) {
    if (changes.isEmpty()) {
      return;
    }
    session.execute(
        "INSERT INTO catalog VALUES " + DuckSql.join(changes.size(), i -> row(changes.get(i))));
  }

  private String row(Change change) {
    Entry after = Objects.requireNonNullElse(change.after(), DROPPED);
    TableId id = change.id();
    return "(%d, %s, %d, %d, %d, '%s')"
        .formatted(
            rows.incrementAndGet(),
            Stream.of(id.project(), id.dataset(), id.table(), after.storage(), after.resource())
                .map(DuckSql::quote)
                .collect(joining(", ")),
            after.expiresAt(),
            after.modifiedAt(),
            after.writes(),
            changedPartitions(change.before(), after));
  }

  private static String changedPartitions(@Nullable Entry before, Entry after) {
    Map<Long, PartitionTotals> gone = inherited(before, after);
    StringJoiner lines = new StringJoiner("\n");
    for (PartitionTotals partition : after.partitions()) {
      if (!partition.equals(gone.remove(partition.number()))) {
        lines.add(partition.text());
      }
    }
    gone.keySet().forEach(number -> lines.add(PartitionTotals.empty(number).text()));
    return lines.toString();
  }

  /** A table that took another's name starts with none of its partitions. */
  private static Map<Long, PartitionTotals> inherited(@Nullable Entry before, Entry after) {
    return before != null && before.storage().equals(after.storage())
        ? before.partitionsByNumber()
        : new HashMap<>();
  }
}
