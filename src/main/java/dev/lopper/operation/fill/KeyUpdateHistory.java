package dev.lopper.operation.fill;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.PendingSegments.Position;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows some rows from key to key through a table's changes, to learn the values that their
 * primary-key updates left unsent. An earlier change may have sent one. If no later change has
 * altered it, the source has it under the row's newest key. Otherwise the target has it under the
 * oldest.
 */
final class KeyUpdateHistory {

  /** A value with its type, since a column's type may have changed on the way. */
  private record Cell(Column column, Value value) {
    static Cell of(Row row, String name) {
      return new Cell(row.columns().find(name).orElseThrow(), row.get(name));
    }
  }

  /** A column of one primary-key update. {@code origin} is null if the target never had the row. */
  private static final class MissingValue {
    private final Column column;
    private final @Nullable Key origin;
    private @Nullable Cell found;

    MissingValue(Column column, @Nullable Key origin, @Nullable Cell found) {
      this.column = column;
      this.origin = origin;
      this.found = found;
    }
  }

  /** One row, whatever its key. */
  private static final class TrackedRow {
    private final Map<String, Cell> sent = new HashMap<>();
    private final List<MissingValue> atSource = new ArrayList<>();
    private final @Nullable Key origin;
    private Row image;
    private boolean movedSinceAsked;

    TrackedRow(@Nullable Key origin, Row image) {
      this.origin = origin;
      this.image = image;
    }
  }

  private final TargetKeyConverter keys;
  private final Columns columns;
  private final Map<Position, List<MissingValue>> missing = new LinkedHashMap<>();
  private final Map<Key, Row> formerKeys = new LinkedHashMap<>();
  private final Map<Key, TrackedRow> trackedRows = new HashMap<>();

  /** The moves are the first primary-key updates that lack some of {@code columns}. */
  KeyUpdateHistory(TargetKeyConverter keys, Columns columns, Map<Position, Row> formerKeysOfMoves) {
    this.keys = keys;
    this.columns = columns;
    formerKeysOfMoves.forEach(
        (position, former) -> {
          Key key = keys.of(former);
          missing.put(position, new ArrayList<>());
          formerKeys.put(key, former);
          trackedRows.put(key, new TrackedRow(key, former));
        });
  }

  /** Takes each change once, in order. */
  void follow(Position position, Change change) {
    if (change.op() == Op.TRUNCATE) {
      List.copyOf(trackedRows.keySet()).forEach(this::vacate);
      return;
    }
    Row image = keys.image(change.subject()).orElse(null);
    if (image == null) {
      return;
    }
    Key key = keys.of(image);
    Optional<Row> former = keys.formerImage(change);
    if (former.isPresent()) {
      TrackedRow moved = vacate(keys.of(former.get()));
      vacate(key);
      if (moved != null) {
        moved.image = image;
        moved.movedSinceAsked = true;
        trackedRows.put(key, moved);
      }
    } else if (change.op() == Op.DELETE || change.op() == Op.INSERT) {
      vacate(key);
    }
    TrackedRow tracked = trackedRows.get(key);
    if (tracked != null && change.op() != Op.DELETE) {
      write(tracked, change.subject(), missing.get(position));
    }
  }

  private @Nullable TrackedRow vacate(Key key) {
    Row followed = formerKeys.get(key);
    return followed == null
        ? trackedRows.remove(key)
        : trackedRows.put(key, new TrackedRow(null, followed));
  }

  private void write(TrackedRow tracked, Row after, @Nullable List<MissingValue> wanted) {
    tracked.atSource.removeIf(value -> after.get(value.column.name()).known());
    for (Column column : columns.list()) {
      if (after.get(column.name()).known()) {
        tracked.sent.put(column.name(), Cell.of(after, column.name()));
      } else if (wanted != null) {
        MissingValue value =
            new MissingValue(column, tracked.origin, tracked.sent.get(column.name()));
        wanted.add(value);
        if (value.found == null) {
          tracked.atSource.add(value);
        }
      }
    }
  }

  /** The keys under which the source should have values that are still needed. */
  List<Row> askSource() {
    List<TrackedRow> open =
        trackedRows.values().stream().filter(t -> !t.atSource.isEmpty()).toList();
    open.forEach(tracked -> tracked.movedSinceAsked = false);
    return open.stream().map(tracked -> tracked.image).toList();
  }

  /** Call it once every change that the source's answer may reflect has been followed. */
  void sourceHas(Collection<Row> rows) {
    Map<Key, Row> byKey = byKey(rows);
    trackedRows.forEach(
        (key, tracked) -> {
          if (!tracked.movedSinceAsked) {
            tracked.atSource.forEach(value -> take(value, byKey.get(key)));
            tracked.atSource.clear();
          }
        });
  }

  boolean needsTarget() {
    return allMissing().stream().anyMatch(value -> value.found == null && value.origin != null);
  }

  /** Every key under which the target may have a value. They follow from the moves alone. */
  Collection<Row> formerKeys() {
    return formerKeys.values();
  }

  /** So do the columns. */
  List<Column> neededColumns() {
    return allMissing().stream().map(value -> value.column).distinct().toList();
  }

  void targetHas(Collection<Row> rows) {
    Map<Key, Row> byKey = byKey(rows);
    allMissing().stream()
        .filter(value -> value.found == null && value.origin != null)
        .forEach(value -> take(value, byKey.get(value.origin)));
  }

  /** The change at a place with all of its row's values. One that was never stored is NULL. */
  Change completed(Position position, Change change) {
    List<MissingValue> wanted = missing.get(position);
    if (wanted == null) {
      return change;
    }
    Row after = change.subject();
    Map<String, Cell> cells = new LinkedHashMap<>();
    after.columns().list().forEach(c -> cells.put(Column.fold(c.name()), Cell.of(after, c.name())));
    for (MissingValue value : wanted) {
      Cell cell = value.found != null ? value.found : new Cell(value.column, Value.NULL);
      cells.put(Column.fold(value.column.name()), cell);
    }
    Columns shape = Columns.of(cells.values().stream().map(Cell::column).toList());
    List<Value> values = cells.values().stream().map(Cell::value).toList();
    return change.as(change.op(), change.before(), new Row(shape, values));
  }

  private static void take(MissingValue value, @Nullable Row row) {
    if (row != null && row.get(value.column.name()).known()) {
      value.found = Cell.of(row, value.column.name());
    }
  }

  private List<MissingValue> allMissing() {
    return missing.values().stream().flatMap(List::stream).toList();
  }

  private Map<Key, Row> byKey(Collection<Row> rows) {
    Map<Key, Row> byKey = new HashMap<>();
    rows.forEach(row -> keys.key(row).ifPresent(key -> byKey.put(key, row)));
    return byKey;
  }
}
