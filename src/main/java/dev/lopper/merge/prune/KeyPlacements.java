package dev.lopper.merge.prune;

import dev.lopper.change.CollapsedBatch;
import dev.lopper.change.Key;
import dev.lopper.change.NetChange;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The first step of placement: what the key index says of each key, or else the batch. */
public final class KeyPlacements {
  private final FlushPlan plan;
  private final MergeReport report;
  private final @Nullable Partitioning partitioning;
  private final boolean columnInKey;

  public KeyPlacements(FlushPlan plan, MergeReport report) {
    this.plan = plan;
    this.report = report;
    this.partitioning = plan.target().partitioning();
    this.columnInKey = partitioning != null && plan.settings().inKey(partitioning.asColumn());
  }

  /** A placement for each key that must be staged. */
  public List<KeyPlacement> of(CollapsedBatch batch, @Nullable KeyPlaces index) {
    Map<Key, List<Partition>> entries =
        index == null ? null : index.find(batch.changes().stream().map(NetChange::key).toList());
    // An assumption that this very batch breaks is not relied on for any of it.
    if (batch.insertedLiveKey()) {
      report.insertsNotNew("A batch inserted a key that it had already written.");
    }
    List<NetChange> moved = batch.changes().stream().filter(this::seenToMove).toList();
    moved.forEach(change -> report.moved(change.key()));
    boolean trust = plan.trustInserts() && !batch.insertedLiveKey();
    boolean stable = plan.stable() && moved.isEmpty();

    List<KeyPlacement> placements = new ArrayList<>();
    for (NetChange change : batch.changes()) {
      boolean removes = change.deleted() && !plan.softDeletes();
      boolean isNew = trust && change.first() == Op.INSERT;
      Optional<String> fault = removes ? Optional.empty() : faultIn(change);
      boolean insertable = change.written() && !removes && lacking(change.row()).isEmpty();
      if (fault.isPresent()) {
        report.unwritable(change, fault.get());
      } else if (entries != null) {
        List<Partition> places = entries.getOrDefault(change.key(), List.of());
        report.indexed(places.size());
        byIndex(change, places, removes, insertable).ifPresent(placements::add);
      } else if (!(isNew && removes)) {
        placements.add(guess(change, isNew, stable, removes, insertable));
      }
    }
    return placements;
  }

  /** Empty for a key that has no row, and whose change cannot make one. */
  private Optional<KeyPlacement> byIndex(
      NetChange change, List<Partition> places, boolean removes, boolean insertable) {
    Partitioning by = Objects.requireNonNull(partitioning);
    Partition sent =
        change.written() && !removes && !by.byIngestionTime()
            ? partitionOf(change.row().get(by.column()))
            : null;
    if (places.isEmpty()) {
      Partition unsent = by.byIngestionTime() ? by.partitionAt(plan.madeAt()) : Partition.NULL;
      KeyPlacement absent =
          new KeyPlacement(
              change,
              null,
              sent != null ? sent : unsent,
              KeyPlacement.Basis.NOT_IN_INDEX,
              removes,
              insertable);
      report.notInTarget(absent);
      return insertable ? Optional.of(absent) : Optional.empty();
    }
    if (change.first() == Op.INSERT) {
      report.insertsNotNew("An inserted key was in the table already.");
    }
    if (sent != null && !places.contains(sent)) {
      report.moved(change.key());
    }
    // Never certain: the entry may be another key's, and the count will show that.
    return Optional.of(
        new KeyPlacement(
            change, places.get(0), sent, KeyPlacement.Basis.NONE, removes, insertable));
  }

  private KeyPlacement guess(
      NetChange change, boolean isNew, boolean stable, boolean removes, boolean insertable) {
    if (partitioning == null || (partitioning.byIngestionTime() && !isNew)) {
      return new KeyPlacement(change, null, null, KeyPlacement.Basis.NONE, removes, insertable);
    }
    Partition last =
        partitioning.byIngestionTime()
            ? partitioning.partitionAt(plan.madeAt())
            : partitionOf(change.row().get(partitioning.column()));
    if (isNew) {
      return new KeyPlacement(
          change, null, last, KeyPlacement.Basis.TRUSTED_INSERT, removes, insertable);
    }
    if (columnInKey) {
      return new KeyPlacement(
          change, last, last, KeyPlacement.Basis.COLUMN_IN_KEY, removes, insertable);
    }
    boolean staysPut = stable && certainIfStable(change);
    return new KeyPlacement(
        change,
        partitionOf(change.origin()),
        removes ? null : last,
        staysPut ? KeyPlacement.Basis.STABLE_COLUMN : KeyPlacement.Basis.NONE,
        removes,
        insertable);
  }

  /** Whether a stable partition column would leave the key only one partition to be in. */
  static boolean certainIfStable(NetChange change) {
    return change.first() == Op.UPSERT && change.firstWritten().known() && !change.everDeleted();
  }

  private @Nullable Partition partitionOf(Value value) {
    return partitioning != null && value.known() ? partitioning.partitionOf(value) : null;
  }

  private boolean seenToMove(NetChange change) {
    if (partitioning == null || !change.written()) {
      return false;
    }
    Partition last = partitionOf(change.row().get(partitioning.column()));
    Partition first = partitionOf(change.firstWritten());
    Partition origin =
        change.originSeen() && !looksMadeUp(change.origin()) ? partitionOf(change.origin()) : null;
    return last != null
        && ((first != null && !first.equals(last)) || (origin != null && !origin.equals(last)));
  }

  /** What Debezium puts in a before-image for a column that it does not know. */
  private static boolean looksMadeUp(Value value) {
    return !(value instanceof Value.Scalar scalar)
        || scalar.text().startsWith("1970-01-01")
        || scalar.text().equals("0");
  }

  /** Why the change could be written neither to a stored row nor as a new one. */
  public static Optional<String> faultIn(NetChange change) {
    Row row = change.row();
    for (int i = 0; i < row.columns().size(); i++) {
      Column column = row.columns().get(i);
      if ((row.get(i) == Value.WITHHELD && change.replaces())
          || (row.get(i) == Value.NULL && column.required())) {
        String how = change.replaces() ? "starts anew after a delete" : "comes from another key";
        return Optional.of("The row " + how + ", and " + lack(column, row.get(i)));
      }
    }
    return Optional.empty();
  }

  /** What a row lacks to become a new one, if anything. */
  public static Optional<String> lacking(Row row) {
    for (int i = 0; i < row.columns().size(); i++) {
      Column column = row.columns().get(i);
      if (row.get(i) == Value.WITHHELD || (row.get(i) == Value.UNSENT && column.required())) {
        return Optional.of(lack(column, row.get(i)));
      }
    }
    return Optional.empty();
  }

  private static String lack(Column column, Value value) {
    return value == Value.WITHHELD
        ? "'" + column.name() + "' holds a TOAST placeholder in place of its value."
        : "the REQUIRED column '" + column.name() + "' has no value.";
  }
}
