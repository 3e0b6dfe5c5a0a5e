package dev.lopper.operation.history;

import dev.lopper.bigquery.sql.ColumnSql;
import dev.lopper.bigquery.sql.HistorySql;
import dev.lopper.merge.history.HistoryTables;
import dev.lopper.operation.OperationContext;
import dev.lopper.schema.Column;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.TableSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Renames a history's columns as its table's are renamed, each step once. */
public final class HistoryRenames {

  private HistoryRenames() {}

  /** Under APPEND the columns themselves are the target's, and have been renamed. */
  public static void follow(OperationContext work, Map<String, String> wanted) {
    TableSettings settings = work.table().settings();
    if (!settings.keepsHistory() || wanted.isEmpty()) {
      return;
    }
    TableDefinition history =
        work.step(
            "history-before",
            TableDefinition.class,
            new HistoryTables(settings, work.warehouse())::definition);
    Map<String, String> names = settings.appends() ? wanted : applicable(history, wanted);
    if (names.isEmpty()) {
      return;
    }
    if (!settings.appends()) {
      // Columns may exchange their names.
      Map<String, String> away = new LinkedHashMap<>();
      Map<String, String> back = new LinkedHashMap<>();
      names.forEach(
          (name, now) -> {
            String passing = Column.OWN_PREFIX + work.tag() + "_" + away.size();
            away.put(name, passing);
            back.put(passing, now);
          });
      work.execute("history-away", "ALTER", () -> new ColumnSql(history).rename(away));
      work.execute("history-back", "ALTER", () -> new ColumnSql(history).rename(back));
    }
    work.execute("history-unsent", "UPDATE", () -> new HistorySql(history).renameUnsent(names));
  }

  /**
   * A history keeps the columns that its target has lost, and one of them may have a name that is
   * wanted.
   */
  private static Map<String, String> applicable(
      TableDefinition history, Map<String, String> wanted) {
    Map<String, String> names = new TreeMap<>();
    wanted.forEach(
        (name, now) -> history.column(name).ifPresent(column -> names.put(column.name(), now)));
    for (String now : List.copyOf(names.values())) {
      history
          .column(now)
          .ifPresent(
              occupant ->
                  names.putIfAbsent(
                      occupant.name(), HistoryTables.freeName(history, now, "former")));
    }
    return names;
  }
}
