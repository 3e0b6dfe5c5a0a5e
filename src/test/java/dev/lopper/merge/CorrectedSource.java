package dev.lopper.merge;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A source table that random changes write to. Some give a row a key or a date that does not fit,
 * or a place that only BigQuery refuses. An update leaves out columns, or withholds the large one.
 */
final class CorrectedSource {
  static final String BAD = "NOWHERE";

  /** As text, so that any can be bad. */
  private static final Columns COLUMNS =
      Columns.of(Stream.of("id", "p", "a", "b").map(name -> Column.of(name, Type.STRING)).toList());

  private final Random random;
  private final int keys;
  private final Map<String, Map<String, String>> rows = new TreeMap<>();
  private final Set<String> versions = new HashSet<>();

  /**
   * The key that each row with a bad key left. Its values are only there, so it is not used again.
   */
  private final Map<String, String> origins = new HashMap<>();

  private int serial;

  CorrectedSource(Random random, int keys) {
    this.random = random;
    this.keys = keys;
  }

  Change next() {
    String id = anyKey();
    String other = anyKey();
    int kind = random.nextInt(100);
    if (origins.containsValue(id)) {
      return next();
    }
    if (kind == 0) {
      rows.clear();
      origins.clear();
      return Change.TRUNCATE;
    }
    if (!rows.containsKey(id)) {
      return write(kind < 70 ? Op.INSERT : Op.UPSERT, id, id, List.of("p", "a", "b"), true);
    }
    if (kind < 15) {
      return delete(id);
    }
    boolean free =
        !rows.containsKey(other)
            && (!origins.containsValue(other) || other.equals(origins.get(id)));
    List<String> changed = Stream.of("p", "a", "b").filter(name -> random.nextInt(3) == 0).toList();
    return write(Op.UPDATE, id, kind < 35 && free ? other : id, changed, true);
  }

  /** What a user does about each bad value: deletes its row, or sets only that column. */
  List<Change> corrections() {
    List<Change> changes = new ArrayList<>();
    for (String id : List.copyOf(rows.keySet())) {
      Map<String, String> row = rows.get(id);
      if (isBad(id) && random.nextInt(4) == 0) {
        changes.add(delete(id));
        continue;
      }
      for (String name : List.of("p", "a")) {
        if (row.get(name).equals(BAD)) {
          changes.add(write(Op.UPDATE, id, id, List.of(name), false));
        }
      }
      if (id.startsWith(BAD)) {
        changes.add(write(Op.UPDATE, id, Integer.toString(keys + ++serial), List.of(), false));
      }
    }
    return changes;
  }

  boolean hasBadRow() {
    return rows.keySet().stream().anyMatch(this::isBad);
  }

  /** As {@code id|p|a|b}. */
  List<String> rows() {
    return rows.keySet().stream().map(this::line).toList();
  }

  /** Every row that it has ever had. */
  Set<String> versions() {
    return versions;
  }

  private boolean isBad(String id) {
    return id.startsWith(BAD) || rows.get(id).containsValue(BAD);
  }

  private String anyKey() {
    return random.nextInt(8) == 0
        ? BAD + random.nextInt(2)
        : Integer.toString(random.nextInt(keys));
  }

  private Change delete(String id) {
    rows.remove(id);
    origins.remove(id);
    return Change.delete(image(id, Map.of()));
  }

  private Change write(Op op, String from, String to, List<String> changed, boolean mayBeBad) {
    Map<String, String> row = rows.containsKey(from) ? rows.remove(from) : new HashMap<>();
    changed.forEach(name -> row.put(name, value(name, mayBeBad)));
    rows.put(to, row);
    versions.add(line(to));
    String origin = from.startsWith(BAD) ? origins.remove(from) : from;
    if (to.startsWith(BAD) && origin != null) {
      origins.put(to, origin);
    }
    Map<String, Value> sent = new HashMap<>();
    boolean sendsUnchanged = random.nextBoolean();
    row.forEach(
        (name, text) -> {
          if (changed.contains(name)) {
            sent.put(name, new Value.Scalar(text));
          } else if (sendsUnchanged) {
            sent.put(name, name.equals("b") ? Value.WITHHELD : new Value.Scalar(text));
          }
        });
    return new Change(op, from.equals(to) ? null : image(from, Map.of()), image(to, sent));
  }

  private String value(String column, boolean mayBeBad) {
    serial++;
    if (column.equals("b")) {
      return "text" + serial;
    }
    if (mayBeBad && random.nextInt(5) == 0) {
      return BAD;
    }
    return column.equals("p")
        ? LocalDate.of(2025, 1, 1).plusDays(serial % 300).toString()
        : "POINT(%d %d)".formatted(serial % 80, serial / 80);
  }

  private static Row image(String id, Map<String, Value> values) {
    Value[] row = Row.unsent(COLUMNS);
    row[0] = new Value.Scalar(id);
    values.forEach((name, value) -> row[COLUMNS.indexOf(name)] = value);
    return Row.of(COLUMNS, row);
  }

  private String line(String id) {
    Map<String, String> row = rows.get(id);
    return String.join("|", id, row.get("p"), row.get("a"), row.get("b"));
  }
}
