package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.TableId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The datasets and tables as one transaction sees them: as they were when it began, with its own
 * changes. They are held in memory, since a small job would spend half its time asking DuckDB.
 */
final class CatalogView {
  private final Map<TableId, Entry> atStart;
  private final Map<TableId, Optional<Entry>> changes = new HashMap<>();

  /** A name's entry before and after the transaction; null where it has none. */
  record Change(TableId id, @Nullable Entry before, @Nullable Entry after) {}

  CatalogView(Map<TableId, Entry> atStart) {
    this.atStart = atStart;
  }

  Optional<Entry> find(TableId id) {
    return changes.getOrDefault(id, Optional.ofNullable(atStart.get(id)));
  }

  Entry get(TableId id) {
    return find(id).orElseThrow();
  }

  Stream<TableId> names() {
    return Stream.concat(
        atStart.keySet().stream().filter(id -> !changes.containsKey(id)),
        changes.keySet().stream().filter(id -> find(id).isPresent()));
  }

  void put(TableId id, Entry entry) {
    changes.put(id, Optional.of(entry));
  }

  void remove(TableId id) {
    changes.put(id, Optional.empty());
  }

  List<Change> changes() {
    return changes.keySet().stream()
        .map(id -> new Change(id, atStart.get(id), find(id).orElse(null)))
        .toList();
  }

  /** What a commit makes of the latest entries. It is refused if another changed the same name. */
  Map<TableId, Entry> appliedTo(Map<TableId, Entry> latest) {
    if (changes.isEmpty()) {
      return latest;
    }
    Map<TableId, Entry> next = new HashMap<>(latest);
    for (Change change : changes()) {
      if (!Objects.equals(latest.get(change.id()), change.before())) {
        throw new ApiException("backendError", "Another job changed " + change.id() + " meanwhile");
      }
      next.compute(change.id(), (id, old) -> change.after());
    }
    return next;
  }
}
