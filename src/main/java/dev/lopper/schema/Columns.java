package dev.lopper.schema;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An ordered list of columns, searchable by name in any letter case. Many rows share one. */
public final class Columns {
  /** BigQuery allows 10,000, and staging adds five, and up to one more for each of a table's. */
  public static final int MOST = 4_900;

  private final List<Column> list;
  private final Map<String, Integer> positions = new HashMap<>();

  private Columns(List<Column> list) {
    this.list = List.copyOf(list);
    for (int i = 0; i < list.size(); i++) {
      positions.put(list.get(i).name(), i);
      positions.put(Column.fold(list.get(i).name()), i);
    }
  }

  public static Columns of(List<Column> columns) {
    return new Columns(columns);
  }

  public List<Column> list() {
    return list;
  }

  public int size() {
    return list.size();
  }

  public Column get(int position) {
    return list.get(position);
  }

  /** The column's position, or -1. */
  public int indexOf(String name) {
    Integer exact = positions.get(name);
    return exact != null ? exact : positions.getOrDefault(Column.fold(name), -1);
  }

  public Optional<Column> find(String name) {
    int position = indexOf(name);
    return position < 0 ? Optional.empty() : Optional.of(list.get(position));
  }

  /** These with a column in place of its namesake. */
  public Columns with(Column column) {
    List<Column> changed = new ArrayList<>(list);
    changed.set(indexOf(column.name()), column);
    return of(changed);
  }

  /** The offered columns that have no namesake here. Of several with one name, the first. */
  public List<Column> lacking(List<Column> offered) {
    Map<String, Column> lacking = new LinkedHashMap<>();
    for (Column column : offered) {
      if (indexOf(column.name()) < 0) {
        lacking.putIfAbsent(Column.fold(column.name()), column);
      }
    }
    return List.copyOf(lacking.values());
  }

  @Override
  public boolean equals(Object other) {
    return this == other || (other instanceof Columns columns && list.equals(columns.list));
  }

  @Override
  public int hashCode() {
    return list.hashCode();
  }

  @Override
  public String toString() {
    return list.stream().map(Column::name).toList().toString();
  }
}
