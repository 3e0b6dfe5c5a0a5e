package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.CollapsedBatch;
import dev.lopper.change.Collapser;
import dev.lopper.change.Key;
import dev.lopper.change.NetChange;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.KeyNote;
import dev.lopper.inbox.QuarantineCause;
import dev.lopper.inbox.QuarantineUpdate;
import dev.lopper.inbox.Segment;
import dev.lopper.schema.Adjustments;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Value;
import dev.lopper.table.TableSettings;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The changes of one flush: those retried from the quarantine, then the inbox's. A change that
 * cannot be written is quarantined, and so is every later one to its key, which keeps them in
 * order. The changes stay compressed, and are read again for each question.
 */
public final class Batch {
  /** A key whose net change turned out not to be writable. */
  public record Unwritable(NetChange change, QuarantineCause cause, String reason) {}

  private final TableSettings settings;
  private final TableDefinition target;
  private final Columns columns;
  private final RowIdentities identities;
  private final QuarantineSlice quarantineSlice;
  private final List<Segment> segments;

  /** What the new key of each primary-key update got. */
  private final Map<BatchPosition, Row> movedRows = new HashMap<>();

  private final Map<Key, Adjustments> adjusted = new HashMap<>();

  private StoredRows stored;
  private boolean touchesQuarantine;

  public Batch(
      TableSettings settings,
      TableDefinition target,
      QuarantineSlice quarantineSlice,
      List<Segment> segments) {
    this.settings = settings;
    this.target = target;
    this.columns = settings.writtenColumns(target);
    this.identities =
        new RowIdentities(settings.primaryKey(), quarantineSlice.earlierKeys(), columns);
    this.quarantineSlice = quarantineSlice;
    this.segments = segments;
    this.stored = new StoredRows(identities, quarantineSlice.notes(), null);
  }

  /** Collapses again, given what was found of the stored rows that the first result wanted. */
  public CollapsedBatch collapse(Map<Key, Row> storedRows) {
    stored = new StoredRows(identities, quarantineSlice.notes(), storedRows);
    return collapse();
  }

  public CollapsedBatch collapse() {
    Partitioning partitioning = target.partitioning();
    Collapser collapser =
        new Collapser(
            columns,
            settings.primaryKey(),
            partitioning == null ? null : partitioning.column(),
            settings.deletes(),
            stored.rows());
    touchesQuarantine |= !quarantineSlice.notes().isEmpty();
    adjusted.clear();
    read(new Collapsing(collapser));
    return collapser.result();
  }

  /**
   * What becomes of the quarantine, given the keys that the flush left out.
   *
   * @param batchTime the mark of the rows that a soft truncate in this batch deletes
   */
  public QuarantineUpdate settle(Map<Key, Unwritable> unwritable, Instant batchTime) {
    QuarantineAdditions additions =
        new QuarantineAdditions(settings, identities, unwritable, movedRows);
    TruncateNotes truncates =
        new TruncateNotes(settings, identities, stored, unwritable.keySet(), batchTime);
    Set<KeyNote> ended = new HashSet<>();
    List<KeyNote> added = List.of();
    if (touchesQuarantine || !unwritable.isEmpty()) {
      DiscardedWrites discarded = read(new Recording(additions, truncates)).discarded();
      ended.addAll(discarded.ended(unwritable.keySet()));
      added = discarded.added().stream().filter(note -> !ended.remove(note)).toList();
    }
    return new QuarantineUpdate(
        identities.layout(),
        additions.kept(),
        additions.supersededEntries(),
        Stream.concat(ended.stream(), truncates.ended().stream()).toList(),
        Stream.concat(added.stream(), truncates.added().stream()).toList(),
        !quarantineSlice.earlierKeys().isEmpty());
  }

  /**
   * The values that converting to the target's columns adjusted, in the changes that were written.
   */
  public Adjustments adjustments(Set<Key> unwritable) {
    return adjusted.entrySet().stream()
        .filter(entry -> !unwritable.contains(entry.getKey()))
        .map(Map.Entry::getValue)
        .reduce(Adjustments.NONE, Adjustments::plus);
  }

  private ChangeScreening read(ChangeScreening.Listener listener) {
    ChangeScreening screening =
        new ChangeScreening(
            settings, columns, identities, quarantineSlice.notes(), stored, listener);
    quarantineSlice
        .entries()
        .accept(
            entry -> {
              touchesQuarantine = true;
              screening.add(entry);
            });
    segments.forEach(segment -> segment.forEach(screening::add));
    return screening;
  }

  private final class Collapsing implements ChangeScreening.Listener {
    private final Collapser collapser;

    Collapsing(Collapser collapser) {
      this.collapser = collapser;
    }

    @Override
    public void accepted(AcceptedChange change, Set<BatchPosition> superseded) {
      Change converted = change.converted();
      Key source = change.source();
      if (stored.markedEarly(source)) {
        collapser.markedEarly(source);
      } else if (!stored.truncatesOf(source).isEmpty() && keepsValues(converted)) {
        wants(change.sourceImage(settings.primaryKey()));
      }
      if (change.adjustments().any()) {
        adjusted.merge(change.keys().get(0), change.adjustments(), Adjustments::plus);
      }
      collapser.add(converted).ifPresent(row -> movedRows.put(change.position(), row));
    }

    private static boolean keepsValues(Change change) {
      return change.op() != Op.DELETE
          && change.op() != Op.INSERT
          && !change.subject().values().stream().allMatch(Value::known);
    }

    @Override
    public void refused(
        BatchPosition position, Change change, QuarantineCause cause, String reason) {
      touchesQuarantine = true;
    }

    @Override
    public void truncated(Set<Key> blocked) {
      collapser.add(Change.TRUNCATE);
    }

    @Override
    public void wants(Row image) {
      collapser.want(image);
    }
  }

  private record Recording(QuarantineAdditions additions, TruncateNotes truncates)
      implements ChangeScreening.Listener {
    @Override
    public void accepted(AcceptedChange change, Set<BatchPosition> superseded) {
      additions.accepted(change, superseded);
      truncates.accepted(change);
    }

    @Override
    public void refused(
        BatchPosition position, Change change, QuarantineCause cause, String reason) {
      additions.refused(position, change, cause, reason);
    }

    @Override
    public void truncated(Set<Key> blocked) {
      additions.truncated(blocked);
      truncates.truncated(blocked);
    }
  }
}
