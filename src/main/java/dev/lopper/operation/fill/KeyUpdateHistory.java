package dev.lopper.operation.fill;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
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
  /** Where a change is in the inbox. */
  record Place(long segment, int index) {}

  /** A value with its type, since a column's type may have changed on the way. */
  private record Cell(Column column, Value value) {
    static Cell of(Row row, String name) {
      return new Cell(row.columns().find(name).orElseThrow(), row.get(name));
    }
  }

  /** A column of one primary-key update. {@code origin} is null if the target never had the row. */
  private static final class Need {
    private final Column column;
    private final @Nullable Key origin;
    private @Nullable Cell found;

    Need(Column column, @Nullable Key origin, @Nullable Cell found) {
      this.column = column;
      this.origin = origin;
      this.found = found;
    }
  }

  /** One row, whatever its key. */
  private static final class Trail {
    private final Map<String, Cell> sent = new HashMap<>();
    private final List<Need> atSource = new ArrayList<>();
    private final @Nullable Key origin;
    private Row image;
    private boolean movedSinceAsked;

    Trail(@Nullable Key origin, Row image) {
      this.origin = origin;
      this.image = image;
    }
  }

  private final TargetKeyConverter targetKeyConverter;
  private final Columns columns;
  private final Map<Place, List<Need>> needs = new LinkedHashMap<>();
  private final Map<Key, Row> formerKeys = new LinkedHashMap<>();
  private final Map<Key, Trail> trails = new HashMap<>();

  /** The moves are the first primary-key updates that lack some of {@code columns}. */
  KeyUpdateHistory(
      TargetKeyConverter targetKeyConverter, Columns columns, Map<Place, Row> formerKeysOfMoves) {
    this.targetKeyConverter = targetKeyConverter;
    this.columns = columns;
    formerKeysOfMoves.forEach(
        (place, former) -> {
          Key key = targetKeyConverter.of(former);
          needs.put(place, new ArrayList<>());
          formerKeys.put(key, former);
          trails.put(key, new Trail(key, former));
        });
  }

  /** Takes each change once, in order. */
  void follow(Place place, Change change) {
    if (change.op() == Op.TRUNCATE) {
      List.copyOf(trails.keySet()).forEach(this::vacate);
      return;
    }
    Row image = targetKeyConverter.image(change.subject()).orElse(null);
    if (image == null) {
      return;
    }
    Key key = targetKeyConverter.of(image);
    Optional<Row> former = targetKeyConverter.formerImage(change);
    if (former.isPresent()) {
      Trail moved = vacate(targetKeyConverter.of(former.get()));
      vacate(key);
      if (moved != null) {
        moved.image = image;
        moved.movedSinceAsked = true;
        trails.put(key, moved);
      }
    } else if (change.op() == Op.DELETE || change.op() == Op.INSERT) {
      vacate(key);
    }
    Trail trail = trails.get(key);
    if (trail != null && change.op() != Op.DELETE) {
      write(trail, change.subject(), needs.get(place));
    }
  }

  private @Nullable Trail vacate(Key key) {
    Row followed = formerKeys.get(key);
    return followed == null ? trails.remove(key) : trails.put(key, new Trail(null, followed));
  }

  private void write(Trail trail, Row after, @Nullable List<Need> wanted) {
    trail.atSource.removeIf(need -> after.get(need.column.name()).known());
    for (Column column : columns.list()) {
      if (after.get(column.name()).known()) {
        trail.sent.put(column.name(), Cell.of(after, column.name()));
      } else if (wanted != null) {
        Need need = new Need(column, trail.origin, trail.sent.get(column.name()));
        wanted.add(need);
        if (need.found == null) {
          trail.atSource.add(need);
        }
      }
    }
  }

  /** The keys under which the source should have values that are still needed. */
  List<Row> askSource() {
    List<Trail> open = trails.values().stream().filter(t -> !t.atSource.isEmpty()).toList();
    open.forEach(trail -> trail.movedSinceAsked = false);
    return open.stream().map(trail -> trail.image).toList();
  }

  /** Call it once every change that the source's answer may reflect has been followed. */
  void sourceHas(Collection<Row> rows) {
    Map<Key, Row> byKey = byKey(rows);
    trails.forEach(
        (key, trail) -> {
          if (!trail.movedSinceAsked) {
            trail.atSource.forEach(need -> take(need, byKey.get(key)));
            trail.atSource.clear();
          }
        });
  }

  boolean needsTarget() {
    return allNeeds().stream().anyMatch(need -> need.found == null && need.origin != null);
  }

  /** Every key under which the target may have a value. They follow from the moves alone. */
  Collection<Row> formerKeys() {
    return formerKeys.values();
  }

  /** So do the columns. */
  List<Column> neededColumns() {
    return allNeeds().stream().map(need -> need.column).distinct().toList();
  }

  void targetHas(Collection<Row> rows) {
    Map<Key, Row> byKey = byKey(rows);
    allNeeds().stream()
        .filter(need -> need.found == null && need.origin != null)
        .forEach(need -> take(need, byKey.get(need.origin)));
  }

  /** The change at a place with all of its row's values. One that was never stored is NULL. */
  Change completed(Place place, Change change) {
    List<Need> wanted = needs.get(place);
    if (wanted == null) {
      return change;
    }
    Row after = change.subject();
    Map<String, Cell> cells = new LinkedHashMap<>();
    after.columns().list().forEach(c -> cells.put(Column.fold(c.name()), Cell.of(after, c.name())));
    for (Need need : wanted) {
      Cell cell = need.found != null ? need.found : new Cell(need.column, Value.NULL);
      cells.put(Column.fold(need.column.name()), cell);
    }
    Columns shape = Columns.of(cells.values().stream().map(Cell::column).toList());
    List<Value> values = cells.values().stream().map(Cell::value).toList();
    return new Change(change.op(), change.before(), new Row(shape, values));
  }

  private static void take(Need need, @Nullable Row row) {
    if (row != null && row.get(need.column.name()).known()) {
      need.found = Cell.of(row, need.column.name());
    }
  }

  private List<Need> allNeeds() {
    return needs.values().stream().flatMap(List::stream).toList();
  }

  private Map<Key, Row> byKey(Collection<Row> rows) {
    Map<Key, Row> byKey = new HashMap<>();
    rows.forEach(
        row ->
            targetKeyConverter
                .image(row)
                .ifPresent(image -> byKey.put(targetKeyConverter.of(image), row)));
    return byKey;
  }
}
