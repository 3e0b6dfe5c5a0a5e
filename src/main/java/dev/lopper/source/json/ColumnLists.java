package dev.lopper.source.json;

import dev.lopper.source.PossibleRenames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The lists of column names that a table's messages have had. The last is the one to compare with.
 * None is judged twice, since partitions mix old messages with new ones, and a topic can be
 * rewound.
 */
record ColumnLists(List<List<String>> seen) {
  static final ColumnLists NONE = new ColumnLists(List.of());
  static final int MOST = 50;

  /** The names in a message that may be those of excluded columns, renamed. */
  Set<String> possibleRenames(List<String> names, Predicate<String> excluded) {
    if (seen.isEmpty() || seen.contains(names)) {
      return Set.of();
    }
    List<String> latest = seen.get(seen.size() - 1);
    Set<String> possible = new LinkedHashSet<>(PossibleRenames.of(latest, names, excluded));
    // This message may be the older one, from another partition.
    if (names.stream()
        .anyMatch(
            name -> excluded.test(name) && seen.stream().noneMatch(list -> list.contains(name)))) {
      possible.addAll(PossibleRenames.of(names, latest, excluded));
    }
    // Columns that were sent in these places while the excluded one was gone are not that one.
    if (latest.stream().filter(excluded).noneMatch(names::contains)) {
      seen.stream()
          .filter(list -> latest.containsAll(list) && Collections.indexOfSubList(names, list) == 0)
          .forEach(list -> list.forEach(possible::remove));
    }
    return possible;
  }

  /** The same, taking the message to be newer than the last. */
  Set<String> possibleSuccessors(List<String> names, Predicate<String> former) {
    return seen.isEmpty() || seen.contains(names)
        ? Set.of()
        : PossibleRenames.of(seen.get(seen.size() - 1), names, former);
  }

  ColumnLists with(List<String> names) {
    if (seen.contains(names)) {
      return this;
    }
    List<List<String>> all = new ArrayList<>(seen);
    // An old row's key, or a row without its unchanged values, says nothing of the other columns.
    boolean partial =
        !seen.isEmpty()
            && seen.get(seen.size() - 1).size() > names.size()
            && seen.get(seen.size() - 1).containsAll(names);
    all.add(partial ? all.size() - 1 : all.size(), names);
    return new ColumnLists(List.copyOf(all.subList(Math.max(0, all.size() - MOST), all.size())));
  }
}
