package dev.lopper.operation.follow;

import dev.lopper.change.Change;
import dev.lopper.change.Row;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.DerivedColumn;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import dev.lopper.source.Migration;
import dev.lopper.source.Migration.ColumnChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gives the changes that waited for a migration the columns that the target has after it. */
final class PendingColumns {

  /** The columns that rows of one shape get, and the position of each in such a row, or -1. */
  private record Layout(Columns columns, List<Integer> positions) {}

  private final Map<String, Optional<String>> newNames = new HashMap<>();
  private final Columns converted;
  private final List<Alteration.Constant> constants;
  private final Set<String> key = new HashSet<>();
  private final Map<Columns, Layout> layouts = new HashMap<>();

  PendingColumns(Migration migration, Alteration alteration) {
    alteration.renamed().forEach((name, now) -> newNames.put(Column.fold(name), Optional.of(now)));
    for (ColumnChange change : migration.columns()) {
      Column after = change.after();
      if (after != null || change.before() == null) {
        newNames.put(
            Column.fold(change.pendingName()), Optional.ofNullable(after).map(Column::name));
      }
      if (after != null && change.inKey()) {
        key.add(after.name());
      }
    }
    this.converted =
        Columns.of(alteration.converted().stream().map(DerivedColumn::column).toList());
    this.constants = alteration.constants();
  }

  /** Empty if its key is no value of the key's new type, so that no row can have it. */
  Optional<Change> rewrite(Change change) {
    try {
      Row before = change.before() == null ? null : rewrite(change.before(), false);
      Row after = change.after() == null ? null : rewrite(change.after(), true);
      return Optional.of(change.as(change.op(), before, after));
    } catch (BadValueException outdatedKey) {
      return Optional.empty();
    }
  }

  private Row rewrite(Row row, boolean written) {
    Layout layout = layouts.computeIfAbsent(row.columns(), this::layout);
    Value[] values = Row.unsent(layout.columns());
    for (int i = 0; i < values.length; i++) {
      Column column = layout.columns().get(i);
      int position = layout.positions().get(i);
      if (position >= 0) {
        values[i] = convert(row.get(position), row.columns().get(position), column);
      } else if (written) {
        values[i] = constant(column);
      }
    }
    return Row.of(layout.columns(), values);
  }

  // A copy follows every conversion, and gives the row the source's value if it still exists.
  private Value convert(Value value, Column from, Column to) {
    try {
      return converted.indexOf(to.name()) < 0 ? value : Values.convert(value, from, to);
    } catch (BadValueException doesNotFit) {
      if (key.contains(to.name())) {
        throw doesNotFit;
      }
      return Value.NULL;
    }
  }

  private Value constant(Column column) {
    return new Value.Scalar(
        constants.stream()
            .filter(each -> each.column().equals(column))
            .findFirst()
            .orElseThrow()
            .text());
  }

  private Layout layout(Columns old) {
    List<Column> columns = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    for (int i = 0; i < old.size(); i++) {
      Column column = old.get(i);
      Optional<String> name =
          newNames.getOrDefault(Column.fold(column.name()), Optional.of(column.name()));
      if (name.isPresent()) {
        columns.add(converted.find(name.get()).orElse(column.withName(name.get())));
        positions.add(i);
      }
    }
    // A row that lacks an added column was written before it existed.
    for (Column column :
        Columns.of(columns).lacking(constants.stream().map(Alteration.Constant::column).toList())) {
      columns.add(column);
      positions.add(-1);
    }
    return new Layout(Columns.of(columns), positions);
  }
}
