package dev.lopper.source.json;

import static dev.lopper.source.ExcludedColumns.among;

import dev.lopper.schema.Columns;
import dev.lopper.source.ExcludedColumns;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Excludes or hashes each column of a table's messages that may be such a one under a new name. */
@Component
class MessageExclusions {
  private final JdbcClient jdbc;
  private final Tables tables;
  private final TableStates states;
  private final ExcludedColumns excludedColumns;
  private final TransactionTemplate transaction;

  MessageExclusions(
      JdbcClient jdbc,
      Tables tables,
      TableStates states,
      ExcludedColumns excludedColumns,
      TransactionTemplate transaction) {
    this.jdbc = jdbc;
    this.tables = tables;
    this.states = states;
    this.excludedColumns = excludedColumns;
    this.transaction = transaction;
  }

  /** The table as it is once these lists of names have been judged, unless it is gone. */
  Optional<ReplicatedTable> follow(ReplicatedTable table, Collection<List<String>> lists) {
    while (true) {
      // In this order: another replica saves a list together with the exclusions that it causes.
      ColumnLists stored = stored(table.id());
      Optional<ReplicatedTable> current = tables.refresh(table);
      if (current.isEmpty() || stored.seen().containsAll(lists)) {
        return current;
      }
      try {
        transaction.executeWithoutResult(status -> save(current.get(), stored, lists));
        return tables.refresh(table);
      } catch (OptimisticLockingFailureException savedMeanwhile) {
        // The lists are judged again, with what was saved.
      }
    }
  }

  private void save(ReplicatedTable table, ColumnLists stored, Collection<List<String>> lists) {
    TableSettings settings = table.settings();
    List<String> names = new ArrayList<>(settings.excludedColumns());
    List<String> hashed = new ArrayList<>(settings.hashedColumns());
    Set<String> notAllowed = new LinkedHashSet<>();
    Columns target = states.lastSeenColumns(table.id());
    ColumnLists all = stored;
    for (List<String> list : lists) {
      Set<String> toExclude =
          new LinkedHashSet<>(all.possibleRenames(list, name -> among(names, name)));
      toExclude.addAll(all.possibleSuccessors(list, name -> !settings.allows(name)));
      for (String name : all.possibleRenames(list, name -> among(hashed, name))) {
        // A column that has plain values must not get hashes among them.
        (target.indexOf(name) < 0 ? hashed : toExclude).add(name);
      }
      toExclude.stream()
          .filter(name -> !among(names, name) && !among(settings.primaryKey(), name))
          .filter(name -> !name.equalsIgnoreCase(settings.mergePredicate().column()))
          .forEach(names::add);
      notAllowed.addAll(all.possibleSuccessors(list, settings::allows));
      all = all.with(list);
    }
    List<String> guessed = names.subList(settings.excludedColumns().size(), names.size());
    excludedColumns.notAllowed(table.id(), notAllowed);
    if (!excludedColumns.replace(table, names, guessed)
        || !excludedColumns.alsoHash(table, hashed)
        || !lock(table.id()).equals(Optional.of(stored))) {
      throw new OptimisticLockingFailureException("The table has changed");
    }
    jdbc.sql("UPDATE message_columns SET lists = ? WHERE table_id = ?")
        .params(StoredJson.write(all), table.id())
        .update();
  }

  private Optional<ColumnLists> lock(long tableId) {
    return jdbc.sql(
            "INSERT INTO message_columns SELECT id, ? FROM replicated_table WHERE id = ?"
                + " ON CONFLICT (table_id) DO UPDATE SET lists = message_columns.lists RETURNING lists")
        .params(StoredJson.write(ColumnLists.NONE), tableId)
        .query((row, index) -> StoredJson.read(row.getString(1), ColumnLists.class))
        .optional();
  }

  private ColumnLists stored(long tableId) {
    return jdbc.sql("SELECT lists FROM message_columns WHERE table_id = ?")
        .param(tableId)
        .query((row, index) -> StoredJson.read(row.getString(1), ColumnLists.class))
        .optional()
        .orElse(ColumnLists.NONE);
  }
}
