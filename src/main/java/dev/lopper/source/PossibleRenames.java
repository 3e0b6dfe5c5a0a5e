package dev.lopper.source;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the names that excluded columns may now have, where a source gives only names in order. A
 * rename keeps a column in its place, but looks the same as a drop and an add.
 */
public final class PossibleRenames {
  private PossibleRenames() {}

  public static Set<String> of(
      List<String> before, List<String> after, Predicate<String> excluded) {
    List<String> added = after.stream().filter(name -> !before.contains(name)).toList();
    List<String> keptBefore = before.stream().filter(after::contains).toList();
    List<String> keptAfter = after.stream().filter(before::contains).toList();
    Set<String> possible = new LinkedHashSet<>();
    for (String name : before.stream().filter(excluded).toList()) {
      boolean missing = !after.contains(name);
      if (missing && added.isEmpty()) {
        continue;
      }
      String successor = after.get(placeNow(before, after, before.indexOf(name)));
      if (missing || keptBefore.indexOf(name) != keptAfter.indexOf(name)) {
        possible.addAll(added);
        possible.add(successor);
      } else if (added.contains(successor)) {
        possible.add(successor);
      }
    }
    possible.removeIf(excluded);
    return possible;
  }

  /** Where a place is, once the columns that were dropped before it are gone. */
  private static int placeNow(List<String> before, List<String> after, int place) {
    long missing = before.subList(0, place).stream().filter(name -> !after.contains(name)).count();
    long dropped = Math.min(missing, Math.max(0, before.size() - after.size()));
    return (int) Math.min(place - dropped, after.size() - 1);
  }
}
