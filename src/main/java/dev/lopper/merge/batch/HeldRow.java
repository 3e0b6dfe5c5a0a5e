package dev.lopper.merge.batch;

import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * A row whose changes are held, through any changes of its key, and what is still wrong with it.
 */
final class HeldRow {
  /** What is wrong with a column. Of two kinds, the later one counts. */
  enum Fault {
    /** BigQuery refused this value or that of another suspect. */
    SUSPECT,
    REJECTED,
    /** The target has no such row, and no value to make it with. */
    LACKING
  }

  private record FaultyColumn(Fault fault, Value value, Set<HeldChange> changes) {}

  private final Columns target;
  private final Map<String, FaultyColumn> faults = new HashMap<>();
  private final List<HeldChange> writes = new ArrayList<>();
  private boolean deleted;

  HeldRow(Columns target) {
    this.target = target;
  }

  boolean deleted() {
    return deleted;
  }

  /** Whether the row, as it is now, cannot be written. */
  boolean faulty() {
    return !deleted && !faults.isEmpty();
  }

  Optional<HeldChange> lastWrite() {
    return writes.isEmpty() ? Optional.empty() : Optional.of(writes.get(writes.size() - 1));
  }

  /** The faults stay, since the second half of a primary-key update may take the row's values. */
  void delete() {
    deleted = true;
  }

  /**
   * Says whether the change corrects a column.
   *
   * @param rejected its own columns at fault
   * @param refused whether BigQuery has refused the row with this change too
   */
  boolean write(HeldChange write, Set<String> rejected, boolean whole, boolean refused) {
    deleted = false;
    if (lastWrite().orElse(null) != write) {
      writes.add(write);
    }
    boolean inserts = write.change().op() == Op.INSERT;
    Row after = write.change().subject();
    Set<Fault> corrected = new HashSet<>();
    for (String name : List.copyOf(faults.keySet())) {
      Value value = after.get(name);
      if (rejected.contains(name) || !(value.known() || whole)) {
        continue;
      }
      FaultyColumn faulty = Objects.requireNonNull(faults.remove(name));
      boolean tried =
          faulty.value().known() ? faulty.value().equals(value) : write.isStoredKeyUpdate();
      if (faulty.fault() == Fault.SUSPECT && tried) {
        faulty.changes().add(write);
        faults.put(name, faulty);
        continue;
      }
      Column column = after.columns().find(name).or(() -> target.find(name)).orElse(null);
      for (HeldChange earlier : faulty.changes()) {
        if (column == null) {
          earlier.omit(name, target);
        } else if (faulty.fault() != Fault.SUSPECT
            || earlier.change().subject().get(name).known()) {
          earlier.take(column, value.known() ? value : Value.NULL);
        }
      }
      corrected.add(faulty.fault());
    }
    if (corrected.contains(Fault.SUSPECT) && !refused) {
      faults.values().removeIf(faulty -> faulty.fault() == Fault.SUSPECT);
    }
    rejected.forEach(name -> blame(write, name, Fault.REJECTED));
    if (inserts && writes.size() > 1) {
      // Sending a rejected insert again does not break the assumption that inserts are new.
      write.makeUpsert(target);
    }
    return !corrected.isEmpty();
  }

  /** Notes that a write's column is at fault. */
  void blame(HeldChange write, String name, Fault fault) {
    Value value = write.change().subject().get(name);
    FaultyColumn known =
        faults.getOrDefault(name, new FaultyColumn(fault, value, new LinkedHashSet<>()));
    known.changes().add(write);
    Fault worse = fault.compareTo(known.fault()) > 0 ? fault : known.fault();
    faults.put(
        name, new FaultyColumn(worse, value.known() ? value : known.value(), known.changes()));
  }

  /** Whether any of the row's held changes has a value for a column. */
  boolean hasValue(String name) {
    FaultyColumn faulty = faults.get(name);
    return faulty != null
        ? faulty.fault() != Fault.LACKING
        : writes.stream().anyMatch(write -> write.change().subject().get(name).known());
  }

  /** For a row that is released: takes out of its changes the faults that it was deleted with. */
  void dropFaults() {
    if (faults.values().stream().anyMatch(faulty -> faulty.fault() == Fault.LACKING)) {
      writes.forEach(HeldChange::dropWrite);
    } else {
      faults.forEach((name, faulty) -> faulty.changes().forEach(write -> write.omit(name, target)));
    }
  }
}
