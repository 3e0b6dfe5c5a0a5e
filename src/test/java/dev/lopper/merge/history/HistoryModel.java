package dev.lopper.merge.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes random changes to a few keys, and knows the history and the versions that they must give.
 */
final class HistoryModel {
  private record Version(int id, String status, String note) {}

  final List<String> history = new ArrayList<>();

  private final Random random;
  private final boolean movesKeys;
  private final List<Version> versions = new ArrayList<>();
  private final Map<Integer, Version> current = new HashMap<>();
  private int count;

  HistoryModel(Random random, boolean movesKeys) {
    this.random = random;
    this.movesKeys = movesKeys;
  }

  /** The last few are for other keys, so that every batch has a MERGE. */
  String[] changes(int number) {
    Stream<String> inserts = Stream.generate(() -> insert(1000 + ++count)).limit(2);
    List<String> changes = new ArrayList<>();
    for (int i = 0; i < number; i++) {
      changes.add(next());
    }
    inserts.forEach(changes::add);
    changes.add(update(1000 + count));
    changes.add(delete(999));
    return changes.toArray(String[]::new);
  }

  private String next() {
    int id = random.nextInt(5);
    int other = random.nextInt(5);
    int kind = random.nextInt(30);
    if (kind == 0) {
      current.clear();
      history.add("TRUNCATE|null|null|null");
      return "{'op': 'truncate'}";
    }
    if (kind < 5) {
      return delete(id);
    }
    if (kind < 15 && !current.containsKey(id)) {
      return insert(id);
    }
    if (kind < 15 && movesKeys && !current.containsKey(other)) {
      Version old = current.get(id);
      delete(id);
      write("INSERT", new Version(other, old.status(), old.note()), old.note());
      return "{'op': 'update', 'before': {'id': %d}, 'after': {'id': %d}}".formatted(id, other);
    }
    return update(id);
  }

  private String insert(int id) {
    Version row = new Version(id, "s" + ++count, "n" + count);
    write("INSERT", row, row.note());
    return "{'op': 'insert', 'after': {'id': %d, 'created_at': '2026-03-01', 'status': '%s', 'note': '%s'}}"
        .formatted(id, row.status(), row.note());
  }

  private String update(int id) {
    Version row =
        new Version(
            id, "u" + history.size(), current.containsKey(id) ? current.get(id).note() : null);
    write("UPDATE", row, null);
    return "{'op': 'update', 'after': {'id': %d, 'status': '%s'}}".formatted(id, row.status());
  }

  private String delete(int id) {
    current.remove(id);
    history.add("DELETE|" + id + "|null|null");
    return "{'op': 'delete', 'before': {'id': %d}}".formatted(id);
  }

  private void write(String op, Version row, String sentNote) {
    versions.add(row);
    current.put(row.id(), row);
    history.add("%s|%d|%s|%s".formatted(op, row.id(), row.status(), sentNote));
  }

  List<String> versions() {
    return IntStream.range(0, versions.size())
        .mapToObj(
            i -> {
              Version row = versions.get(i);
              return "%d|%s|%s|%s"
                  .formatted(
                      row.id(),
                      row.status(),
                      row.note(),
                      row.equals(current.get(row.id())) && versions.lastIndexOf(row) == i);
            })
        .toList();
  }
}
