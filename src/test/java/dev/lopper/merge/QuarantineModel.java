package dev.lopper.merge;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Makes up a source's changes, some with bad values, and knows the rows that they must leave once
 * every rejected one is discarded: those of the others, in order, with no half-empty row. It
 * supersedes none, since the rows would then depend on when the user acts.
 */
final class QuarantineModel {
  static final List<String> VALUES = List.of("a", "b", "n");

  private static final int KEYS = 60;

  /** These never change their key. Only they get the values that BigQuery alone rejects. */
  private static final int FIXED_KEYS = 5;

  /** As text, so that {@code n} can be bad. */
  private static final Columns COLUMNS =
      Columns.of(
          List.of(
              Column.of("id", Type.INT64),
              Column.of("a", Type.STRING),
              Column.of("b", Type.STRING),
              Column.of("n", Type.STRING),
              Column.of("place", Type.GEOGRAPHY)));

  private final Random random;
  private final boolean soft;
  private final Set<Integer> atSource = new HashSet<>();
  private final Map<Integer, Map<String, String>> live = new HashMap<>();
  private final Map<Integer, Map<String, String>> deleted = new HashMap<>();
  private final Map<Integer, Set<String>> lost = new HashMap<>();

  /** The keys that may have a rejected change since the quarantine was last empty. */
  private final Set<Integer> held = new HashSet<>();

  private int serial;

  QuarantineModel(Random random, boolean soft) {
    this.random = random;
    this.soft = soft;
  }

  Change next() {
    int id = random.nextInt(KEYS);
    int other = FIXED_KEYS + random.nextInt(KEYS - FIXED_KEYS);
    int kind = random.nextInt(10);
    if (atSource.add(id)) {
      return write(kind < 6 || lost.containsKey(id) ? Op.INSERT : Op.UPSERT, id);
    }
    if (kind < 2 && !held.contains(id)) {
      atSource.remove(id);
      delete(id);
      return Change.delete(row(id, Map.of()));
    }
    return kind < 4 && id >= FIXED_KEYS && !held.contains(other) && atSource.add(other)
        ? move(id, other)
        : write(Op.UPDATE, id);
  }

  /** Call it once every rejected change has been discarded. */
  void emptied() {
    held.clear();
  }

  Change truncate() {
    atSource.clear();
    deleted.putAll(live);
    live.clear();
    return Change.TRUNCATE;
  }

  private Change write(Op op, int id) {
    Map<String, String> values = new HashMap<>();
    List<String> written = held.contains(id) ? List.of("a", "b") : VALUES;
    values.put(written.get(random.nextInt(written.size())), Integer.toString(++serial));
    values.put(written.get(random.nextInt(written.size())), Integer.toString(++serial));
    boolean bad = !held.contains(id) && random.nextInt(7) == 0;
    if (bad) {
      values.put(id < FIXED_KEYS ? "place" : "n", "NOWHERE");
    }
    if (bad || (op != Op.INSERT && halfEmpty(id, values.keySet()))) {
      lose(id, values.keySet());
    } else {
      Map<String, String> row =
          new HashMap<>(op == Op.INSERT ? Map.of() : live.getOrDefault(id, Map.of()));
      row.putAll(values);
      put(id, row);
    }
    return new Change(op, null, row(id, values));
  }

  private Change move(int from, int to) {
    atSource.remove(from);
    boolean bad = random.nextInt(7) == 0;
    if (held.contains(from)) {
      held.add(to);
    }
    if (bad || halfEmpty(from, Set.of())) {
      held.add(from);
      lose(to, Set.of("a", "b", "n", "place"));
    } else {
      put(to, live.get(from));
      delete(from);
    }
    return new Change(
        Op.UPDATE, row(from, Map.of()), row(to, bad ? Map.of("n", "NOWHERE") : Map.of()));
  }

  private void lose(int id, Set<String> columns) {
    held.add(id);
    lost.merge(id, columns, (first, next) -> next.size() > first.size() ? next : first);
  }

  private boolean halfEmpty(int id, Set<String> sent) {
    return !live.containsKey(id) && !sent.containsAll(lost.getOrDefault(id, Set.of()));
  }

  private void put(int id, Map<String, String> row) {
    live.put(id, row);
    deleted.remove(id);
    lost.remove(id);
  }

  private void delete(int id) {
    if (live.containsKey(id)) {
      deleted.put(id, live.remove(id));
    }
    lost.remove(id);
  }

  private static Row row(int id, Map<String, String> values) {
    Value[] row = Row.unsent(COLUMNS);
    row[0] = new Value.Scalar(Integer.toString(id));
    values.forEach((name, text) -> row[COLUMNS.indexOf(name)] = new Value.Scalar(text));
    return Row.of(COLUMNS, row);
  }

  /** As {@code id|a|b|n|alive}. */
  List<String> rows() {
    Map<Integer, Map<String, String>> all = new TreeMap<>(soft ? deleted : Map.of());
    all.putAll(live);
    return all.keySet().stream()
        .map(id -> id + "|" + text(all.get(id)) + "|" + live.containsKey(id))
        .toList();
  }

  private static String text(Map<String, String> row) {
    return VALUES.stream().map(row::get).map(String::valueOf).collect(Collectors.joining("|"));
  }
}
