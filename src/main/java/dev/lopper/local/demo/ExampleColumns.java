package dev.lopper.local.demo;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Scalars;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.table.web.TableForm;
import java.util.Arrays;
import java.util.Map;

/** An example's columns, the first of which is its key, and changes to its rows. */
final class ExampleColumns {
  private final String declared;
  private final Columns columns;

  /** From a list like {@code id INT64, at DATE}. */
  ExampleColumns(String declared) {
    this.declared = declared;
    this.columns =
        Columns.of(
            Arrays.stream(declared.split(", ", -1))
                .map(column -> column.split(" ", 2))
                .map(parts -> Column.of(parts[0], Type.valueOf(parts[1])))
                .toList());
  }

  Columns columns() {
    return columns;
  }

  TableForm settings(String flushInterval) {
    return TableForm.EMPTY
        .with("columns", declared)
        .with("primaryKey", columns.get(0).name())
        .with("flushInterval", flushInterval);
  }

  Change insert(Map<String, ?> after) {
    return Change.insert(row(after));
  }

  Change update(Map<String, ?> after) {
    return new Change(Op.UPDATE, null, row(after));
  }

  Change delete(Map<String, ?> before) {
    return Change.delete(row(before));
  }

  private Row row(Map<String, ?> sent) {
    Value[] values = Row.unsent(columns);
    sent.forEach(
        (name, value) -> {
          int position = columns.indexOf(name);
          values[position] = Scalars.parse(columns.get(position), String.valueOf(value));
        });
    return Row.of(columns, values);
  }
}
