package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Collapsed;
import dev.lopper.change.Collapser;
import dev.lopper.change.Deletes;
import dev.lopper.change.Key;
import dev.lopper.change.NetChange;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.QuarantineClaims;
import dev.lopper.inbox.QuarantineClaims.SetAside;
import dev.lopper.inbox.Segment;
import dev.lopper.schema.BadValue;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.TableSettings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one flush: those retried from the quarantine, then the inbox's. A change that
 * cannot be written is set aside, and so is every later one to its key, which keeps them in order.
 * The changes stay compressed, and are read again for each question.
 */
public final class Batch {
  private static final String WAITING = "An earlier change to this key is quarantined.";

  /** A key whose net change turned out not to be writable. */
  public record Unwritable(NetChange change, String reason) {}

  private record Accepted(@Nullable Long entryId, Change original, Change fitted, List<Key> keys) {}

  private final TableSettings settings;
  private final TableDefinition target;
  private final Columns columns;
  private final Conformer conformer;
  private final Consumer<Consumer<QuarantineClaims.Entry>> quarantined;
  private final List<Segment> segments;

  private final Set<Key> rekeyed = new HashSet<>();
  private boolean truncates;
  private boolean anyRefused;
  private boolean anyRetried;

  public Batch(
      TableSettings settings,
      TableDefinition target,
      Consumer<Consumer<QuarantineClaims.Entry>> quarantined,
      List<Segment> segments) {
    this.settings = settings;
    this.target = target;
    this.columns = settings.writtenColumns(target);
    this.conformer = new Conformer(settings, columns);
    this.quarantined = quarantined;
    this.segments = segments;
  }

  /** {@code formerRows} are the stored rows that an earlier call asked for, if it did. */
  public Collapsed collapse(Map<Key, Row> formerRows) {
    Partitioning partitioning = target.partitioning();
    Collapser collapser =
        new Collapser(
            columns,
            settings.primaryKey(),
            partitioning == null ? null : partitioning.column(),
            settings.deletes(),
            formerRows);
    scan(
        accepted -> {
          collapser.add(accepted.fitted());
          anyRetried |= accepted.entryId() != null;
          if (accepted.keys().size() > 1) {
            rekeyed.addAll(accepted.keys());
          }
        },
        refused -> anyRefused = true);
    if (anyRetried
        && settings.deletes() == Deletes.SOFT
        && settings.onTruncate() == TableSettings.OnTruncate.APPLY) {
      deletedInQuarantine().forEach(collapser::markedEarly);
    }
    Collapsed collapsed = collapser.result();
    truncates = collapsed.truncates();
    return collapsed;
  }

  /** A truncate marks every row at once, and leaves a delete behind the changes that wait. */
  private Set<Key> deletedInQuarantine() {
    BlockedKeys deleted = new BlockedKeys(settings, conformer);
    quarantined.accept(
        entry -> {
          if (entry.change().op() == Op.DELETE && entry.claim() != QuarantineClaims.Claim.DISCARD) {
            deleted.add(entry.change());
          }
        });
    return deleted.keys();
  }

  /** What joins or stays in the quarantine, in order, given the keys that the flush left out. */
  public List<SetAside> setAside(Map<Key, Unwritable> unwritable) {
    List<SetAside> all = new ArrayList<>();
    if (anyRefused || !unwritable.isEmpty()) {
      Map<Key, Deque<Integer>> summed = new HashMap<>();
      scan(accepted -> setAside(accepted, unwritable, summed, all), all::add);
    }
    return inOrder(all);
  }

  /** A new entry joins at the end, so the later ones of its key must give up their places. */
  private static List<SetAside> inOrder(List<SetAside> all) {
    Set<String> joined = new HashSet<>();
    List<SetAside> ordered = new ArrayList<>();
    for (SetAside each : all) {
      String key = each.key();
      if (key != null && (each.id() == null || joined.contains(key))) {
        joined.add(key);
        ordered.add(new SetAside(null, each.change(), key, each.reason(), each.waiting()));
      } else {
        ordered.add(each);
      }
    }
    return ordered;
  }

  /** {@code summed} holds, for each key, where in {@code all} its changes still lack a place. */
  private void setAside(
      Accepted accepted,
      Map<Key, Unwritable> unwritable,
      Map<Key, Deque<Integer>> summed,
      List<SetAside> all) {
    Long place = accepted.entryId();
    for (Key key : accepted.keys()) {
      Unwritable left = unwritable.get(key);
      if (left == null) {
        continue;
      }
      if (!truncates && !rekeyed.contains(key)) {
        all.add(aside(place, accepted.original(), key, left.reason()));
        continue;
      }
      // The sum takes over its retried entries' places, and so stays ahead of the key's later ones.
      Deque<Integer> unplaced = summed.computeIfAbsent(key, first -> addSum(left, all));
      if (place != null && !unplaced.isEmpty()) {
        int at = unplaced.remove();
        all.set(at, aside(place, all.get(at).change(), key, all.get(at).reason()));
        place = null;
      }
    }
  }

  /** A key's changes also touched other keys, and that part is done. Only the rest is kept. */
  private static Deque<Integer> addSum(Unwritable left, List<SetAside> all) {
    NetChange net = left.change();
    int first = all.size();
    if (!net.written() || (net.replaces() && net.everDeleted())) {
      all.add(aside(null, Change.delete(net.row()), net.key(), left.reason()));
    }
    if (net.written()) {
      all.add(aside(null, Change.upsert(net.row()), net.key(), left.reason()));
      if (net.deleted()) {
        all.add(aside(null, Change.delete(net.row()), net.key(), WAITING));
      }
    }
    return new ArrayDeque<>(IntStream.range(first, all.size()).boxed().toList());
  }

  private void scan(Consumer<Accepted> accepted, Consumer<SetAside> refused) {
    BlockedKeys blocked = new BlockedKeys(settings, conformer);
    quarantined.accept(
        entry -> {
          switch (entry.claim()) {
            case NONE -> blocked.add(entry.change());
            case RETRY -> screen(entry.id(), entry.change(), blocked, accepted, refused);
            case DISCARD -> {}
          }
        });
    segments.forEach(
        segment -> segment.forEach(change -> screen(null, change, blocked, accepted, refused)));
  }

  private void screen(
      @Nullable Long entryId,
      Change change,
      BlockedKeys blocked,
      Consumer<Accepted> accepted,
      Consumer<SetAside> refused) {
    if (change.op() == Op.TRUNCATE) {
      if (settings.onTruncate() == TableSettings.OnTruncate.APPLY) {
        accepted.accept(new Accepted(entryId, change, change, List.of()));
        // Otherwise a change that is released later would bring its row back.
        blocked.deleteAll((delete, key) -> refused.accept(aside(null, delete, key, WAITING)));
      }
      return;
    }
    Change fitted;
    List<Key> keys;
    try {
      fitted = conformer.fit(change);
      keys = Key.touchedBy(fitted, settings.primaryKey());
    } catch (BadValue fault) {
      refused.accept(aside(entryId, change, blocked.add(change), fault.reason()));
      return;
    }
    if (blocked.anyOf(keys)) {
      refused.accept(aside(entryId, change, blocked.add(change), WAITING));
    } else {
      accepted.accept(new Accepted(entryId, change, fitted, keys));
    }
  }

  private static SetAside aside(
      @Nullable Long entryId, Change change, @Nullable Key key, String reason) {
    String text = key == null ? null : key.toString();
    return new SetAside(entryId, change, text, reason, reason.equals(WAITING));
  }
}
