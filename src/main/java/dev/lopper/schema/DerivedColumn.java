package dev.lopper.schema;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A new column that takes over another's values, description and policy tags.
 *
 * @param origin null if it starts empty
 */
public record DerivedColumn(Column column, @Nullable Column origin) {

  public static List<DerivedColumn> unchanged(List<Column> columns) {
    return columns.stream().map(column -> new DerivedColumn(column, column)).toList();
  }
}
