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
    if (!index.inUse(tableId)) {
      return new Batch(
          settings, target, new QuarantineSlice(reader -> {}, List.of(), earlierKeys), segments);
    }
    RowIdentities identities =
        new RowIdentities(settings.primaryKey(), earlierKeys, settings.writtenColumns(target));
    transaction.executeWithoutResult(
        status -> {
          QuarantineIndex.State state = index.lock(tableId);
          if (!identities.layout().equals(state.layout())) {
            rebuildIndex(tableId, settings, identities, state);
          }
        });
    List<Long> claimed = quarantine.claimedIds(tableId);
    Set<UUID> digests = new HashSet<>();
    quarantine.forEach(claimed, entry -> addDigests(entry.change(), identities, digests));
    segments.forEach(segment -> segment.forEach(change -> addDigests(change, identities, digests)));
    boolean truncates =
        settings.onTruncate() == TableSettings.OnTruncate.APPLY
            && segments.stream().anyMatch(segment -> segment.contents().truncates());

    Set<Long> ids = new TreeSet<>(claimed);
    if (truncates) {
      ids.addAll(quarantine.allIds(tableId));
      quarantine.forEach(tableId, entry -> addDigests(entry.change(), identities, digests));
    } else {
      addOutlines(tableId, identities, digests, ids);
    }
    List<KeyNote> ofKeys = notes.of(tableId, digests);
    Batch batch = new Batch(settings, target, slice(ids, ofKeys, earlierKeys), segments);
    // Only where changes may be released does it matter which ones wait behind them.
    boolean releases =
        !ids.isEmpty() && (!claimed.isEmpty() || !earlierKeys.isEmpty() || batch.supersedesAny());
    return releases && ids.addAll(index.blocking(tableId, digests))
        ? new Batch(settings, target, slice(ids, ofKeys, earlierKeys), segments)
        : batch;
  }

  /** Adds the outlines of some keys, and of those that primary-key updates tie to them. */
  private void addOutlines(
      long tableId, RowIdentities identities, Set<UUID> digests, Set<Long> ids) {
    Set<UUID> unread = new HashSet<>(digests);
    while (!unread.isEmpty()) {
      List<Long> found = index.outline(tableId, unread).stream().filter(ids::add).sorted().toList();
      unread.clear();
      quarantine.forEach(found, entry -> addDigests(entry.change(), identities, unread));
      unread.removeIf(digests::contains);
      digests.addAll(unread);
    }
  }

  private static void addDigests(Change change, RowIdentities identities, Set<UUID> digests) {
    if (change.op() != Op.TRUNCATE) {
      identities.awaitedBy(identities.keyImages(change)).forEach(id -> digests.add(id.digest()));
    }
  }

  private QuarantineSlice slice(
      Set<Long> ids, List<KeyNote> ofKeys, List<List<String>> earlierKeys) {
    List<Long> inOrder = List.copyOf(ids);
    return new QuarantineSlice(each -> quarantine.forEach(inOrder, each), ofKeys, earlierKeys);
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
    Set<Long> waiting = new HashSet<>();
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
          if (entry.cause() == QuarantineCause.WAITING) {
            waiting.add(entry.id());
          }
          if (truncatesUnnoted && change.op() == Op.DELETE) {
            blocked.forEach(digest -> truncates.add(new KeyNote.Truncated(digest, null)));
          }
        });
    index.rebuild(tableId, identities.layout(), digests, waiting);
    quarantine.retire(untraceable, QuarantineCause.ORDER_UNKNOWN, state.revision());
    notes.add(tableId, List.copyOf(truncates));
  }
}
