package dev.lopper.source.json;

import dev.lopper.schema.Column;
import dev.lopper.schema.TableDefinition;
import dev.lopper.support.RefusedException;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableStates;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Opens readers for what a table is known to hold, without a call to BigQuery. */
@Service
public class ChangeReaders {
  private final TableStates states;
  private final TargetSchemaRefresher looks;
  private final MessageExclusions exclusions;
  private final JdbcClient jdbc;

  ChangeReaders(
      TableStates states,
      TargetSchemaRefresher looks,
      MessageExclusions exclusions,
      JdbcClient jdbc) {
    this.states = states;
    this.looks = looks;
    this.exclusions = exclusions;
    this.jdbc = jdbc;
  }

  public ChangeReader open(ReplicatedTable table) {
    // In this order: a column leaves the pending ones only once the target was seen to have it.
    List<Column> pending = pendingColumns(table);
    TableDefinition target =
        states
            .lastSeen(table.id())
            .orElseThrow(() -> RefusedException.notFound("table", table.name()))
            .definition();
    List<Column> waiting = new ArrayList<>();
    for (Column column : pending) {
      if (target.column(column.name()).isPresent()) {
        jdbc.sql("DELETE FROM pending_column WHERE table_id = ? AND folded_name = ?")
            .params(table.id(), Column.fold(column.name()))
            .update();
      } else if (table.settings().newColumns() == TableSettings.NewColumns.ADD) {
        waiting.add(column);
      }
    }
    return new ChangeReader(table.settings(), target, waiting);
  }

  private List<Column> pendingColumns(ReplicatedTable table) {
    return jdbc.sql("SELECT definition FROM pending_column WHERE table_id = ? ORDER BY folded_name")
        .param(table.id())
        .query((row, index) -> StoredJson.read(row.getString(1), Column.class))
        .list();
  }

  /**
   * The table anew, if it excludes other columns than it did for {@code reader}, as it does once
   * the messages have renamed one. They must then be read again. Call it outside a transaction.
   */
  public Optional<ReplicatedTable> followRenames(ReplicatedTable table, ChangeReader reader) {
    List<String> excluded = table.settings().excludedColumns();
    return reader.columnLists().isEmpty()
        ? Optional.empty()
        : exclusions
            .follow(table, reader.columnLists())
            .filter(now -> !now.settings().excludedColumns().equals(excluded));
  }

  /** A new reader, if BigQuery now shows other columns than those that {@code stale} knows. */
  public Optional<ChangeReader> reopenIfAltered(ReplicatedTable table, ChangeReader stale) {
    return looks
        .take(table)
        .filter(live -> !live.definition().columns().equals(stale.targetColumns()))
        .map(live -> open(table));
  }

  /**
   * Keeps the columns that a reader added, in the transaction that appends their changes. Later
   * changes must agree with their types, and can set them to NULL, before the target has them.
   */
  public void keepAddedColumns(ReplicatedTable table, ChangeReader reader) {
    for (Column column : reader.addedColumns()) {
      jdbc.sql("INSERT INTO pending_column VALUES (?, ?, ?) ON CONFLICT DO NOTHING")
          .params(table.id(), Column.fold(column.name()), StoredJson.write(column))
          .update();
    }
  }
}
