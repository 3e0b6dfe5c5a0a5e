package dev.lopper.table;

import dev.lopper.bigquery.Catalog;
import dev.lopper.bigquery.ResourceNames;
import dev.lopper.change.Deletes;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.HistoryTable;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.TableName;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** The checks of the setting {@code mode}. */
final class HistoryRules {
  private static final String MODE = "mode";

  private HistoryRules() {}

  /** That the names of the history and its view are free, or Lopper's own. */
  static void checkNames(
      ValidationProblems problems,
      TableRequest request,
      Catalog catalog,
      TableName table,
      Predicate<TableName> writtenByOther) {
    TableMode mode = Objects.requireNonNullElse(request.mode(), TableMode.MIRROR);
    if (table.table().endsWith(HistoryTable.SUFFIX) && isHistory(catalog, table).orElse(false)) {
      problems.error(
          "table",
          "%s is the history of another table. Name the table without '%s'."
              .formatted(table, HistoryTable.SUFFIX));
    }
    if (mode == TableMode.MIRROR) {
      return;
    }
    TableName history = table.sibling(table.table() + HistoryTable.SUFFIX);
    TableName versions = table.sibling(table.table() + HistoryTable.VIEW_SUFFIX);
    if (!ResourceNames.table(versions.table())) {
      problems.error(
          "table", "The name leaves no room for '%s'.".formatted(HistoryTable.VIEW_SUFFIX));
    } else if (writtenByOther.test(history) || !isHistory(catalog, history).orElse(true)) {
      problems.error(
          MODE, history + " exists, and is not a history that Lopper made. Rename or drop it.");
    } else if (catalog.blocksView(versions)) {
      problems.error(
          MODE, versions + " exists, and is not a view that Lopper made. Rename or drop it.");
    }
  }

  private static Optional<Boolean> isHistory(Catalog catalog, TableName name) {
    return catalog.find(name).map(live -> HistoryTable.describes(live.definition()));
  }

  static void checkAppending(ValidationProblems problems, TableRequest request, Columns columns) {
    TableRequest.Predicate predicate = request.mergePredicate();
    warnIf(
        problems,
        "mergePredicate.enabled",
        predicate != null && Objects.equals(predicate.enabled(), true),
        "a merge predicate");
    warnIf(
        problems,
        "metadataColumns",
        request.metadataColumns() != null
            && !request.metadataColumns().equals(MetadataColumns.NONE),
        "metadata columns");
    warnIf(problems, "liveView", request.liveView() != null, "a live view");
    warnIf(problems, "deletes", request.deletes() == Deletes.SOFT, "soft deletes");
    warnIf(
        problems,
        "clustering",
        request.clustering() != null && !request.clustering().isEmpty(),
        "clustering");
    warnIf(problems, "partitionExpiry", request.partitionExpiry() != null, "a partition expiry");
    warnIf(
        problems,
        "requirePartitionFilter",
        Objects.equals(request.requirePartitionFilter(), true),
        "a required partition filter");
    for (Column column : columns.list()) {
      if (!HistoryTable.sameType(column, HistoryTable.stored(column))) {
        problems.error(
            "columns",
            "'%s' holds a RANGE, which BigQuery cannot load into a history. Declare it as STRING."
                .formatted(column.name()));
      }
    }
  }

  private static void warnIf(ValidationProblems problems, String field, boolean set, String what) {
    if (set) {
      problems.warn(field, "With APPEND there is no mirror, so Lopper does without " + what + ".");
    }
  }
}
