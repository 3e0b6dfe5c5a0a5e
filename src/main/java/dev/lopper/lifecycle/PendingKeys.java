package dev.lopper.lifecycle;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rows that unmerged changes touch, each by both its old key and its new one. */
final class PendingKeys {
  private static final int MOST = 250_000;

  private final List<String> oldKey;
  private final List<String> newKey;
  private final List<String> bothKeys;
  private final Columns columns;
  private final Map<Key, Row> rows = new LinkedHashMap<>();
  private long withoutKey;

  /** {@code known} are the target's columns, which may have lost one of the old key's. */
  PendingKeys(Columns known, List<String> oldKey, List<String> newKey) {
    this.oldKey = oldKey;
    this.newKey = newKey;
    this.columns =
        Columns.of(
            Stream.concat(newKey.stream(), oldKey.stream())
                .flatMap(name -> known.find(name).filter(Column::comparable).stream())
                .distinct()
                .map(Column::optional)
                .toList());
    this.bothKeys = columns.list().stream().map(Column::name).toList();
  }

  void add(Change change) {
    if (change.op() == Op.TRUNCATE) {
      return;
    }
    Row row = converted(change.subject());
    if (keyOf(row, newKey).isEmpty()) {
      withoutKey++;
    } else if (!tooMany()) {
      keyOf(row, bothKeys).ifPresent(key -> rows.putIfAbsent(key, row));
    }
  }

  /** The columns of both keys, the new one's first. */
  Columns columns() {
    return columns;
  }

  List<String> oldKey() {
    return oldKey;
  }

  List<Row> rows() {
    return List.copyOf(rows.values());
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  /** Whether some were left out, to bound the memory. */
  boolean tooMany() {
    return rows.size() > MOST;
  }

  /** How many values of the new key belong to more than one old key. */
  long shared() {
    return repeated(newKey);
  }

  /** How many values of the old key have more than one new key. */
  long split() {
    return repeated(oldKey);
  }

  private long repeated(List<String> key) {
    return rows.values().stream()
        .flatMap(row -> keyOf(row, key).stream())
        .collect(Collectors.groupingBy(each -> each, Collectors.counting()))
        .values()
        .stream()
        .filter(count -> count > 1)
        .count();
  }

  /** How many changes have no value for the new key. */
  long withoutKey() {
    return withoutKey;
  }

  private Row converted(Row row) {
    return new Row(
        columns,
        columns.list().stream().map(column -> row.convertedTo(column, Value.UNSENT)).toList());
  }

  private static Optional<Key> keyOf(Row row, List<String> key) {
    try {
      return Optional.of(Key.of(row, key));
    } catch (BadValueException missing) {
      return Optional.empty();
    }
  }
}
