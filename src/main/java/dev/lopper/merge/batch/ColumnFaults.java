package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.change.RowConverter;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.table.TableSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the columns for which a change cannot be written. It gives their folded names. */
final class ColumnFaults {
  private final TableSettings settings;
  private final Columns target;
  private final RowConverter converter;

  ColumnFaults(TableSettings settings, Columns target) {
    this.settings = settings;
    this.target = target;
    this.converter = ChangeScreening.converter(settings, target);
  }

  /** Every other type of value was checked when it was read. */
  static boolean holdsGeography(Column column) {
    return column.type() == Type.GEOGRAPHY
        || column.fields().stream().anyMatch(ColumnFaults::holdsGeography);
  }

  boolean fits(Change change) {
    try {
      converter.change(change);
      return true;
    } catch (BadValueException rejected) {
      return false;
    }
  }

  /** Those whose values do not fit. */
  Set<String> rejected(Change change) {
    Row after = change.after();
    if (after == null || fits(change)) {
      return Set.of();
    }
    Set<String> names = new HashSet<>();
    addRejected(after, after.columns().list(), names);
    if (change.op() == Op.INSERT) {
      names.addAll(lacking(after, Set.of()));
    }
    return names;
  }

  /** Halves the columns, so that the converter stays the only judge. */
  private void addRejected(Row row, List<Column> columns, Set<String> names) {
    if (fits(Change.upsert(row.only(Columns.of(columns))))) {
      return;
    }
    if (columns.size() == 1) {
      names.add(Column.fold(columns.get(0).name()));
    } else {
      addRejected(row, columns.subList(0, columns.size() / 2), names);
      addRejected(row, columns.subList(columns.size() / 2, columns.size()), names);
    }
  }

  /** Those that an image lacks to make a new row, given those of a discarded change. */
  Set<String> lacking(Row row, Set<String> discarded) {
    return folded(
        target.list().stream()
            .filter(column -> !row.get(column.name()).known())
            .filter(
                column ->
                    column.required()
                        || row.get(column.name()) == Value.WITHHELD
                        || discarded.contains(Column.fold(column.name())))
            .toList());
  }

  /** BigQuery does not say which value it refused, but it is a GEOGRAPHY if there is one. */
  Set<String> suspects(Row row) {
    List<Column> values = target.list().stream().filter(column -> !settings.inKey(column)).toList();
    List<Column> places =
        values.stream()
            .filter(ColumnFaults::holdsGeography)
            .filter(column -> !(row.get(column.name()) instanceof Value.Absent))
            .toList();
    return folded(places.isEmpty() ? values : places);
  }

  /** Whether a change leaves nothing of its row's earlier values. */
  boolean isWhole(Change change) {
    return change.op() == Op.INSERT
        || target.list().stream().allMatch(column -> change.subject().get(column.name()).known());
  }

  private static Set<String> folded(List<Column> columns) {
    return columns.stream().map(Column::name).map(Column::fold).collect(Collectors.toSet());
  }
}
