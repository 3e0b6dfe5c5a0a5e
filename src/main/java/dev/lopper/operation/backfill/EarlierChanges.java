package dev.lopper.operation.backfill;

import dev.lopper.change.Change;
import dev.lopper.change.HistoryOp;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.PendingSegments;
import dev.lopper.operation.OperationContext;
import dev.lopper.operation.fill.SourceLookup;
import dev.lopper.operation.fill.TargetKeyConverter;
import dev.lopper.operation.history.HistoryCopies;
import dev.lopper.source.Connectors;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/**
 * The changes that were pending before a backfill. Only they say what last became of the rows that
 * the source no longer has, so they are merged after it wherever such rows stay in the target.
 */
@Component
class EarlierChanges {
  private static final int KEYS_AT_ONCE = 10_000;

  /**
   * Which keys of some segments the source lacks.
   *
   * @param bits one for each key, in the order of their first changes, in Base64
   */
  record Lacking(long after, long through, String bits) {}

  private final Connectors connectors;
  private final PendingSegments segments;
  private final Inbox inbox;
  private final HistoryCopies history;

  EarlierChanges(
      Connectors connectors, PendingSegments segments, Inbox inbox, HistoryCopies history) {
    this.inbox = inbox;
    this.history = history;
    this.connectors = connectors;
    this.segments = segments;
  }

  /** With no gap after them, all can be merged, though the copy may have what they insert. */
  void keepAll(long tableId, long through) {
    for (long number : segments.numbers(tableId, 0, through)) {
      List<Change> changes = segments.read(tableId, number);
      if (changes.stream().anyMatch(change -> change.op() == Op.INSERT)) {
        segments.replace(tableId, number, changes.stream().map(EarlierChanges::untrusted).toList());
      }
    }
  }

  /** The copy has taken their place in the target, but not in a history. */
  void dropAll(OperationContext work, TargetKeyConverter keys, long through) {
    long tableId = work.table().id();
    if (work.table().settings().keepsHistory()) {
      for (long number : segments.numbers(tableId, 0, through)) {
        record(
            work,
            keys,
            segments.read(tableId, number).stream().flatMap(change -> recorded(keys, change)));
      }
    }
    inbox.removeThrough(tableId, through);
  }

  private void record(OperationContext work, TargetKeyConverter keys, Stream<Change> dropped) {
    history.enqueue(work.table(), keys.target(), work.now(), dropped);
  }

  private static Stream<Change> recorded(TargetKeyConverter keys, Change change) {
    return change.op() == Op.TRUNCATE ? Stream.of(change) : halves(keys, change);
  }

  private static Change untrusted(Change change) {
    return change.op() == Op.INSERT ? change.asUpsert() : change;
  }

  /** Call it before the copy is read: a key that returns after this comes with a newer change. */
  List<Lacking> findLacking(OperationContext work, TargetKeyConverter keys, long through) {
    List<Lacking> all = new ArrayList<>();
    for (long done = 0; done < through; done = all.get(all.size() - 1).through()) {
      long after = done;
      all.add(work.step("lacking" + after, Lacking.class, () -> ask(work, keys, after, through)));
    }
    return all;
  }

  private Lacking ask(OperationContext work, TargetKeyConverter keys, long after, long through) {
    long tableId = work.table().id();
    Map<Key, Row> touched = new LinkedHashMap<>();
    long last = through;
    for (long number : segments.numbers(tableId, after, through)) {
      addKeys(touched, keys, segments.read(tableId, number));
      if (touched.size() >= KEYS_AT_ONCE) {
        last = number;
        break;
      }
    }
    Set<Key> present = new HashSet<>();
    SourceLookup.read(
        connectors.rows(work.table()),
        List.copyOf(touched.values()),
        Integer.MAX_VALUE,
        row -> keys.key(row).ifPresent(present::add));
    BitSet bits = new BitSet();
    int position = 0;
    for (Key key : touched.keySet()) {
      bits.set(position++, !present.contains(key));
    }
    return new Lacking(after, last, Base64.getEncoder().encodeToString(bits.toByteArray()));
  }

  /**
   * After a gap they would overwrite newer rows, so this keeps only those of keys that the source
   * lacks. Says whether any such key ends with a live row, which none does with {@code deleting}.
   */
  boolean keepLacking(
      OperationContext work, TargetKeyConverter keys, List<Lacking> batches, boolean deleting) {
    long tableId = work.table().id();
    Map<Key, Row> alive = new LinkedHashMap<>();
    long lastKept = 0;
    for (Lacking batch : batches) {
      List<Long> numbers = segments.numbers(tableId, batch.after(), batch.through());
      Set<Key> lacking = lacking(tableId, keys, numbers, batch);
      for (long number : numbers) {
        List<Change> kept = new ArrayList<>();
        List<Change> dropped = new ArrayList<>();
        for (Change change : segments.read(tableId, number)) {
          recorded(keys, change)
              .forEach(half -> (isKept(lacking, keys, half, alive) ? kept : dropped).add(half));
        }
        record(work, keys, dropped.stream());
        segments.replace(tableId, number, kept);
        lastKept = kept.isEmpty() ? lastKept : number;
      }
    }
    if (deleting && !alive.isEmpty()) {
      List<Change> last = new ArrayList<>(segments.read(tableId, lastKept));
      alive.values().forEach(image -> last.add(Change.delete(image)));
      segments.replace(tableId, lastKept, last);
    }
    return !deleting && !alive.isEmpty();
  }

  private static boolean isKept(
      Set<Key> lacking, TargetKeyConverter keys, Change half, Map<Key, Row> alive) {
    if (half.op() == Op.TRUNCATE) {
      return false;
    }
    Row image = keys.image(half.subject()).orElseThrow();
    Key key = keys.of(image);
    if (lacking.contains(key)) {
      alive.compute(key, (same, before) -> half.op() == Op.DELETE ? null : image);
    }
    return lacking.contains(key);
  }

  private Set<Key> lacking(
      long tableId, TargetKeyConverter keys, List<Long> numbers, Lacking batch) {
    Map<Key, Row> touched = new LinkedHashMap<>();
    numbers.forEach(number -> addKeys(touched, keys, segments.read(tableId, number)));
    List<Key> inOrder = List.copyOf(touched.keySet());
    Set<Key> lacking = new HashSet<>();
    BitSet.valueOf(Base64.getDecoder().decode(batch.bits())).stream()
        .forEach(position -> lacking.add(inOrder.get(position)));
    return lacking;
  }

  private static void addKeys(
      Map<Key, Row> touched, TargetKeyConverter keys, List<Change> changes) {
    changes.stream()
        .flatMap(change -> halves(keys, change))
        .map(half -> keys.image(half.subject()).orElseThrow())
        .forEach(image -> touched.putIfAbsent(keys.of(image), image));
  }

  /** What a change does to each key of the target, as changes of one key. */
  private static Stream<Change> halves(TargetKeyConverter keys, Change change) {
    if (change.op() == Op.TRUNCATE || keys.image(change.subject()).isEmpty()) {
      return Stream.empty();
    }
    return keys.formerImage(change)
        .map(
            former ->
                Stream.of(change.asDelete(former), change.asUpsert().shownAs(HistoryOp.INSERT)))
        .orElseGet(() -> Stream.of(untrusted(change)));
  }
}
