package dev.lopper.operation.follow;

import dev.lopper.bigquery.sql.RepartitionSql;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.DerivedColumn;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What must be done to a target for it to follow a migration. It is done in the order of the
 * fields.
 *
 * @param renamed the new name of each column that gets one
 * @param nullable the REQUIRED columns that are no longer written, by their new names
 * @param added the new columns; one with an origin takes the place of a column of another type
 * @param widened the columns whose type BigQuery can change in place, with that type
 * @param constants the columns that have one value in all older rows
 * @param discarded the empty columns that gave their names to renamed ones, by their new names
 * @param successors the new name of each column that is still written, by its folded old name
 * @param unfilled the columns whose values only a copy of the source can give
 */
record Alteration(
    Map<String, String> renamed,
    List<String> nullable,
    List<DerivedColumn> added,
    List<Column> widened,
    List<Constant> constants,
    List<String> discarded,
    Map<String, String> successors,
    List<String> unfilled) {

  record Constant(Column column, String text) {}

  List<DerivedColumn> converted() {
    return added.stream().filter(each -> each.origin() != null).toList();
  }

  /** The same for a history, where a column that gets another type keeps its place. */
  Map<String, String> renamedInHistory() {
    Map<String, String> names = new LinkedHashMap<>(renamed);
    for (DerivedColumn each : converted()) {
      String aside = Objects.requireNonNull(each.origin()).name();
      names.replaceAll((name, now) -> now.equals(aside) ? each.column().name() : now);
    }
    names.entrySet().removeIf(name -> name.getKey().equalsIgnoreCase(name.getValue()));
    return names;
  }

  /** BigQuery cannot rename a column that a table is partitioned or clustered on. */
  boolean needsRewrite(TableDefinition target) {
    return renamed.keySet().stream().anyMatch(target::organisedBy);
  }

  /** The same renames and additions, as the copy of a whole table. */
  RepartitionSql asRewrite(TableDefinition old, TableName copyName) {
    List<DerivedColumn> derived = new ArrayList<>();
    Map<String, Column> origins = new HashMap<>();
    for (Column column : old.columns()) {
      Column now = column.withName(renamed.getOrDefault(column.name(), column.name()));
      derived.add(new DerivedColumn(nullable.contains(now.name()) ? now.optional() : now, column));
      origins.put(now.name(), column);
    }
    for (DerivedColumn each : added) {
      Column origin = each.origin();
      derived.add(
          new DerivedColumn(each.column(), origin == null ? null : origins.get(origin.name())));
    }
    Columns columns = Columns.of(derived.stream().map(DerivedColumn::column).toList());
    Partitioning partitioning = partitioning(old.partitioning(), columns);
    List<String> clustering =
        old.clustering().stream()
            .flatMap(name -> columns.find(successor(name)).stream())
            .filter(Column::clusters)
            .map(Column::name)
            .distinct()
            .toList();
    TableDefinition copy =
        new TableDefinition(
            copyName,
            columns.list(),
            partitioning,
            clustering,
            null,
            partitioning != null && old.requirePartitionFilter());
    return new RepartitionSql(old, copy, derived, old.partitioning());
  }

  /** The column that is written in one's place: itself renamed, or the one that took its name. */
  String successor(String name) {
    return successors.getOrDefault(Column.fold(name), name);
  }

  /** None if the column has got a type that cannot be partitioned as it was. */
  private @Nullable Partitioning partitioning(@Nullable Partitioning old, Columns columns) {
    if (old == null || old.byIngestionTime()) {
      return old;
    }
    Column column = columns.find(successor(old.column())).orElseThrow();
    if (old.range() != null) {
      return column.type() == Type.INT64 ? Partitioning.byRange(column.name(), old.range()) : null;
    }
    Granularity unit = Objects.requireNonNull(old.granularity());
    boolean tooFine = column.type() == Type.DATE && unit == Granularity.HOURLY;
    return column.type().partitionsByTime()
        ? Partitioning.byTime(column.name(), column.type(), tooFine ? Granularity.DAILY : unit)
        : null;
  }
}
