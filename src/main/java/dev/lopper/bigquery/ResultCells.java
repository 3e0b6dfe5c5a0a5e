package dev.lopper.bigquery;

import dev.lopper.change.Row;
import dev.lopper.schema.Value;
import java.util.List;

/** Reads by name the cells of a query's row, which the query keeps from being NULL. */
public record ResultCells(Row row) {
  public String text(String column) {
    return text(row.get(column));
  }

  public long number(String column) {
    return Long.parseLong(text(column));
  }

  public List<Long> numbers(String column) {
    return ((Value.Items) row.get(column))
        .items().stream().map(item -> Long.parseLong(text(item))).toList();
  }

  private static String text(Value value) {
    return ((Value.Scalar) value).text();
  }
}
