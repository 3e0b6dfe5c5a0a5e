package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Deletes;
import dev.lopper.change.Op;
import dev.lopper.inbox.KeyNote;
import dev.lopper.inbox.KeyNotes;
import dev.lopper.inbox.QuarantineCause;
import dev.lopper.inbox.QuarantineClaims;
import dev.lopper.inbox.QuarantineIndex;
import dev.lopper.inbox.Segment;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Makes a flush's batch, with only as much of the quarantine as its changes meet. */
@Component
public class Batches {
  private final QuarantineClaims quarantine;
  private final QuarantineIndex index;
  private final KeyNotes notes;
  private final TransactionTemplate transaction;

  Batches(
      QuarantineClaims quarantine,
      QuarantineIndex index,
      KeyNotes notes,
      TransactionTemplate transaction) {
    this.quarantine = quarantine;
    this.index = index;
    this.notes = notes;
    this.transaction = transaction;
  }

  public Batch of(
      long tableId, TableSettings settings, TableDefinition target, List<Segment> segments) {
    List<List<String>> earlierKeys = index.earlierKeys(tableId);
    QuarantineSlice slice = new QuarantineSlice(reader -> {}, List.of(), earlierKeys);
    if (index.inUse(tableId)) {
      RowIdentities identities =
          new RowIdentities(settings.primaryKey(), earlierKeys, settings.writtenColumns(target));
      slice = lookUp(tableId, settings, identities, segments, earlierKeys);
    }
    return new Batch(settings, target, slice, segments);
  }

  private QuarantineSlice lookUp(
      long tableId,
      TableSettings settings,
      RowIdentities identities,
      List<Segment> segments,
      List<List<String>> earlierKeys) {
    List<Long> claimed = quarantine.claimedIds(tableId);
    Set<UUID> digests = new HashSet<>();
    Consumer<Change> reader =
        change -> {
          if (change.op() != Op.TRUNCATE) {
            identities
                .awaitedBy(identities.keyImages(change))
                .forEach(id -> digests.add(id.digest()));
          }
        };
    quarantine.forEach(claimed, entry -> reader.accept(entry.change()));
    segments.forEach(segment -> segment.forEach(reader));
    boolean truncates = segments.stream().anyMatch(segment -> segment.contents().truncates());
    // One change is enough to block a key, unless it is released or superseded.
    boolean onlyFirst = claimed.isEmpty() && earlierKeys.isEmpty();

    Set<Long> ids = new TreeSet<>(claimed);
    transaction.executeWithoutResult(
        status -> {
          QuarantineIndex.State state = index.lock(tableId);
          if (!identities.layout().equals(state.layout())) {
            rebuildIndex(tableId, settings, identities, state);
          }
          ids.addAll(
              truncates ? quarantine.allIds(tableId) : index.blocking(tableId, digests, onlyFirst));
        });
    List<Long> inOrder = List.copyOf(ids);
    return new QuarantineSlice(
        each -> quarantine.forEach(inOrder, each), notes.of(tableId, digests), earlierKeys);
  }

  /** Needed once for each change of the key's columns or their types. */
  private void rebuildIndex(
      long tableId, TableSettings settings, RowIdentities identities, QuarantineIndex.State state) {
    // Before there was an index, a delete in the quarantine was the only trace of a soft truncate.
    boolean truncatesUnnoted =
        QuarantineIndex.NEVER_INDEXED.equals(state.layout())
            && settings.deletes() == Deletes.SOFT
            && settings.onTruncate() == TableSettings.OnTruncate.APPLY;
    Map<Long, Set<UUID>> digests = new HashMap<>();
    List<Long> untraceable = new ArrayList<>();
    Set<KeyNote> truncates = new HashSet<>();
    quarantine.forEach(
        tableId,
        entry -> {
          Change change = entry.change();
          if (!entry.cause().blocks()) {
            return;
          }
          if (identities.untraceable(identities.keyImages(change).get(0))) {
            untraceable.add(entry.id());
            return;
          }
          Set<UUID> blocked = identities.digestsBlockedBy(change);
          digests.put(entry.id(), blocked);
          if (truncatesUnnoted && change.op() == Op.DELETE) {
            blocked.forEach(digest -> truncates.add(new KeyNote.Truncated(digest, null)));
          }
        });
    index.rebuild(tableId, identities.layout(), digests);
    quarantine.retire(untraceable, QuarantineCause.ORDER_UNKNOWN, state.revision());
    notes.add(tableId, List.copyOf(truncates));
  }
}
