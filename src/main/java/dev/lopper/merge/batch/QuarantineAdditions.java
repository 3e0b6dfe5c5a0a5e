package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Deletes;
import dev.lopper.change.HistoryOp;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.QuarantineCause;
import dev.lopper.inbox.QuarantineUpdate.Kept;
import dev.lopper.merge.batch.Batch.Unwritable;
import dev.lopper.schema.Column;
import dev.lopper.schema.Value;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers, in order, the changes of a flush that join the quarantine or stay in it. */
final class QuarantineAdditions {
  private static final String FAILED_TOGETHER =
      "It was merged with another change to this key, which is quarantined.";

  /** {@code converted} is set where the change was accepted, and its key then not written. */
  private record Item(
      @Nullable BatchPosition position,
      Change change,
      @Nullable Change converted,
      @Nullable Key key,
      QuarantineCause cause,
      String reason) {}

  private final TableSettings settings;
  private final RowIdentities identities;
  private final Map<Key, Unwritable> unwritable;
  private final Map<BatchPosition, Row> movedRows;
  private final List<Item> items = new ArrayList<>();
  private final Set<BatchPosition> superseded = new HashSet<>();

  /** Primary-key updates whose old row failed too, and may have handed its fault on. */
  private final Set<BatchPosition> behindSource = new HashSet<>();

  /** The unwritable keys whose last change so far is not a delete. */
  private final Map<Key, Row> alive = new LinkedHashMap<>();

  QuarantineAdditions(
      TableSettings settings,
      RowIdentities identities,
      Map<Key, Unwritable> unwritable,
      Map<BatchPosition, Row> movedRows) {
    this.settings = settings;
    this.identities = identities;
    this.unwritable = unwritable;
    this.movedRows = movedRows;
  }

  void refused(BatchPosition position, Change change, QuarantineCause cause, String reason) {
    items.add(
        new Item(position, change, null, identities.keyImages(change).get(0).key(), cause, reason));
  }

  /** Of a primary-key update, the half that was merged is done, and only the other is kept. */
  void accepted(AcceptedChange change, Set<BatchPosition> replaced) {
    Key key = change.keys().get(0);
    boolean deletesSource = change.moves() && change.converted().op() != Op.MOVE_IN;
    boolean sourceStays = deletesSource && unwritable.containsKey(change.source());
    if (unwritable.containsKey(key)) {
      Change own =
          change.moves()
              ? change
                  .converted()
                  .as(Op.UPSERT, null, Objects.requireNonNull(movedRows.get(change.position())))
                  .shownAs(HistoryOp.INSERT)
              : change.converted();
      keep(change.position(), change.moves() && !sourceStays ? own : change.original(), own, key);
      if (sourceStays) {
        behindSource.add(change.position());
      }
    } else if (sourceStays) {
      Change delete = change.converted().asDelete(change.sourceImage(settings.primaryKey()));
      keep(change.position(), delete, delete, change.source());
    } else {
      superseded.addAll(replaced);
    }
  }

  private void keep(@Nullable BatchPosition position, Change change, Change converted, Key key) {
    Unwritable left = Objects.requireNonNull(unwritable.get(key));
    items.add(new Item(position, change, converted, key, left.cause(), left.reason()));
    if (change.op() == Op.DELETE) {
      alive.remove(key);
    } else {
      alive.put(key, identities.keyImages(change).get(0).image());
    }
  }

  /** A softly deleted row keeps its last values, so its changes stay, with a delete behind them. */
  void truncated(Set<Key> blocked) {
    if (settings.deletes() == Deletes.HARD) {
      items.clear();
      superseded.clear();
    } else {
      new LinkedHashMap<>(alive)
          .forEach(
              (key, image) -> {
                if (!blocked.contains(key)) {
                  keep(null, Change.delete(image), Change.delete(image), key);
                }
              });
    }
    alive.clear();
  }

  List<Kept> kept() {
    Map<Key, List<Item>> byKey = new HashMap<>();
    for (Item item : items) {
      if (item.converted() != null && item.key() != null && !item.cause().waits()) {
        byKey.computeIfAbsent(item.key(), none -> new ArrayList<>()).add(item);
      }
    }
    Set<Item> notAtFault = Collections.newSetFromMap(new IdentityHashMap<>());
    byKey.forEach(
        (key, ofKey) -> {
          notAtFault.addAll(ofKey);
          atFault(ofKey, Objects.requireNonNull(unwritable.get(key))).forEach(notAtFault::remove);
        });
    return items.stream()
        .map(
            item -> {
              if (superseded.contains(item.position())) {
                return kept(item, QuarantineCause.SUPERSEDED, QuarantineCause.SUPERSEDED.words());
              }
              return notAtFault.contains(item) || behindSource.contains(item.position())
                  ? kept(item, QuarantineCause.WAITING, FAILED_TOGETHER)
                  : kept(item, item.cause(), item.reason());
            })
        .toList();
  }

  /** The superseded entries that the flush has not claimed. */
  List<Long> supersededEntries() {
    Set<BatchPosition> kept = items.stream().map(Item::position).collect(Collectors.toSet());
    return superseded.stream()
        .filter(position -> !kept.contains(position))
        .map(position -> Objects.requireNonNull(position.entryId()))
        .toList();
  }

  private Kept kept(Item item, QuarantineCause cause, String reason) {
    return new Kept(
        item.position() == null ? null : item.position().entryId(),
        item.change(),
        item.key() == null ? null : item.key().toString(),
        cause,
        reason,
        cause.blocks() ? identities.digestsBlockedBy(item.change()) : Set.of(),
        false);
  }

  /**
   * A key's changes fail as one row, but only those that can have caused it count as rejected: the
   * writes that made up the row, and of them, if BigQuery refused it, those that set a GEOGRAPHY.
   */
  private static List<Item> atFault(List<Item> ofKey, Unwritable left) {
    List<Item> writes = new ArrayList<>();
    boolean deleted = false;
    for (Item item : ofKey) {
      Op op = item.change().op();
      if (op != Op.DELETE) {
        if (deleted || op == Op.INSERT) {
          writes.clear();
        }
        writes.add(item);
      }
      deleted = op == Op.DELETE;
    }
    List<Item> geographyWrites =
        writes.stream()
            .filter(item -> left.cause() == QuarantineCause.REJECTED_BY_BIGQUERY)
            .filter(
                item ->
                    setsGeography(Objects.requireNonNull(item.converted()), left.change().row()))
            .toList();
    if (!geographyWrites.isEmpty()) {
      return geographyWrites;
    }
    return writes.isEmpty() ? ofKey : writes;
  }

  private static boolean setsGeography(Change write, Row result) {
    return result.columns().list().stream()
        .filter(ColumnFaults::holdsGeography)
        .map(Column::name)
        .filter(name -> !(result.get(name) instanceof Value.Absent))
        .anyMatch(name -> result.get(name).equals(write.subject().get(name)));
  }
}
