package dev.lopper.operation.verify;

import dev.lopper.bigquery.sql.DigestSql;
import dev.lopper.operation.verify.Coverage.SkipReason;
import dev.lopper.operation.verify.Coverage.SkippedColumn;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.source.SourceRows;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The target's columns that its source fills, and every other column of either.
 *
 * @param partitioning the one that both share: none, where a source's row does not say its place
 */
record ComparedColumns(
    List<Column> shared, List<SkippedColumn> skipped, @Nullable Partitioning partitioning) {

  static ComparedColumns of(
      TableSettings settings, TableDefinition target, SourceRows.Layout source) {
    Columns written = settings.writtenColumns(target);
    List<Column> unfilled = Columns.of(source.sent()).lacking(written.list());
    List<Column> shared = written.list().stream().filter(c -> !unfilled.contains(c)).toList();

    List<SkippedColumn> skipped = new ArrayList<>();
    settings.excludedColumns().forEach(n -> skipped.add(new SkippedColumn(n, SkipReason.EXCLUDED)));
    source.sent().stream()
        .filter(
            column ->
                (settings.isLoppers(column) || !settings.allows(column.name()))
                    && !settings.listsAsExcluded(column.name()))
        .forEach(column -> skipped.add(new SkippedColumn(column.name(), SkipReason.EXCLUDED)));
    source.unsent().stream()
        .filter(name -> !settings.excludes(name))
        .forEach(name -> skipped.add(new SkippedColumn(name, SkipReason.NOT_SENT)));
    unfilled.stream()
        .filter(column -> source.unsent().stream().noneMatch(column::named))
        .forEach(
            column -> skipped.add(new SkippedColumn(column.name(), SkipReason.ONLY_IN_TARGET)));
    SkipReason absent =
        settings.newColumns() == TableSettings.NewColumns.IGNORE
            ? SkipReason.IGNORED
            : SkipReason.MISSING_FROM_TARGET;
    settings
        .lacking(target, source.sent())
        .forEach(column -> skipped.add(new SkippedColumn(column.name(), absent)));

    Partitioning by = target.partitioning();
    boolean placed = by != null && shared.stream().anyMatch(column -> column.named(by.column()));
    return new ComparedColumns(shared, skipped, placed ? by : null);
  }

  /** If not, values can be compared only row by row. */
  boolean digestible() {
    return shared.stream().allMatch(DigestSql::supports);
  }

  String digestSql(TableDefinition target, TableSettings settings) {
    return new DigestSql(target, shared, settings.primaryKey(), settings.metadata())
        .byPartition(partitioning);
  }

  List<String> names() {
    return shared.stream().map(Column::name).toList();
  }
}
