package dev.lopper.merge.index;

import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.Quote;
import dev.lopper.bigquery.sql.ScanSql;
import dev.lopper.change.Key;
import dev.lopper.merge.index.IndexEntries.EntryChange;
import dev.lopper.merge.index.KeyIndexStatus.State;
import dev.lopper.merge.prune.FlushPlan;
import dev.lopper.merge.prune.IndexUpdate;
import dev.lopper.merge.prune.KeyPlaces;
import dev.lopper.run.DispatchSignal;
import dev.lopper.run.LastWrite;
import dev.lopper.run.LastWrites;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableStates;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** What a flush and a page ask of a table's key index. */
@Service
public class KeyIndexes {
  private final IndexStore store;
  private final IndexEntries entries;
  private final IndexSchedule schedule;
  private final IndexChecks checks;
  private final LastWrites lastWrites;
  private final TableStates states;
  private final DispatchSignal signal;
  private final TransactionTemplate transaction;

  KeyIndexes(
      IndexStore store,
      IndexEntries entries,
      IndexSchedule schedule,
      IndexChecks checks,
      LastWrites lastWrites,
      TableStates states,
      DispatchSignal signal,
      TransactionTemplate transaction) {
    this.store = store;
    this.entries = entries;
    this.schedule = schedule;
    this.checks = checks;
    this.lastWrites = lastWrites;
    this.states = states;
    this.signal = signal;
    this.transaction = transaction;
  }

  /**
   * For a flush that holds the target's lock: the version of the index, if that describes the
   * target. If not, the flush waits a little for a catch-up, and then gets null.
   */
  public @Nullable Long usableVersion(ReplicatedTable table, LiveTable live) {
    if (!table.settings().wantsKeyIndex()) {
      return null;
    }
    IndexShape shape = IndexShape.of(table.settings(), live).orElseThrow();
    LastWrite last = lastWrites.of(shape.target());
    Optional<StoredIndex> index = store.find(table.id());
    if (checks.obstacle(table.settings(), live).isPresent()) {
      index.filter(on -> !on.turnedOff()).ifPresent(on -> schedule.await(table.id()));
      return null;
    }
    if (index.filter(stored -> stored.describes(shape, live, last)).isPresent()) {
      return index.get().version();
    }
    boolean waits =
        Objects.requireNonNull(
            transaction.execute(
                status -> {
                  states.lock(table.id());
                  return !store.lock(table.id()).describes(shape, live, last)
                      && !checks.startIfEmpty(table, shape, live, last)
                      && schedule.await(table.id());
                }));
    if (waits) {
      signal.request(KeyIndexWorker.TASK, table.id());
      throw RunInterruptedException.waiting("Waiting for the key index");
    }
    return store
        .find(table.id())
        .filter(stored -> stored.describes(shape, live, last))
        .map(StoredIndex::version)
        .orElse(null);
  }

  /** In the transaction that adds a table. An empty target has its index at once. */
  public void tableAdded(ReplicatedTable table, LiveTable live) {
    if (table.settings().wantsKeyIndex() && checks.obstacle(table.settings(), live).isEmpty()) {
      IndexShape shape = IndexShape.of(table.settings(), live).orElseThrow();
      store.lock(table.id());
      checks.startIfEmpty(table, shape, live, lastWrites.of(shape.target()));
    }
  }

  /** Null if the flush uses no index. A flush that is taken over gets the same answers, or ends. */
  public @Nullable KeyPlaces places(long tableId, FlushPlan plan) {
    Long version = plan.indexVersion();
    return version == null ? null : keys -> find(tableId, version, keys);
  }

  private Map<Key, List<Partition>> find(long tableId, long version, Collection<Key> keys) {
    List<Key> sought = List.copyOf(keys);
    long[] hashes = sought.stream().mapToLong(IndexEntry::hashOf).toArray();
    Map<Long, List<Partition>> byHash = entries.find(tableId, Arrays.stream(hashes));
    if (store.find(tableId).filter(index -> index.version() == version).isEmpty()) {
      throw RunInterruptedException.startOver("The key index changed meanwhile.");
    }
    Map<Key, List<Partition>> places = new HashMap<>();
    for (int i = 0; i < hashes.length; i++) {
      List<Partition> partitions = byHash.get(hashes[i]);
      if (partitions != null) {
        places.put(sought.get(i), partitions);
      }
    }
    return places;
  }

  /** In the transaction that records the flush. {@code after} is the target, if it was seen. */
  public void record(long tableId, FlushPlan plan, IndexUpdate update, @Nullable LiveTable after) {
    StoredIndex index = store.lock(tableId);
    Watermark watermark = index.watermark();
    LastWrite last = lastWrites.of(plan.target().name());
    if (watermark == null
        || !Objects.equals(plan.indexVersion(), index.version())
        || !update.holdsFor(plan, last.endedAt())) {
      return;
    }
    Map<Partition, IndexedPartition> changed = IndexedPartition.changedBy(update);
    if (!changed.isEmpty()) {
      Map<Partition, Integer> generations = store.count(tableId, changed, index.nextGeneration());
      List<EntryChange> changes = new ArrayList<>();
      for (IndexUpdate.Move move : update.moves()) {
        long hash = IndexEntry.hashOf(move.key());
        Optional.ofNullable(move.from())
            .map(generations::get)
            .ifPresent(from -> changes.add(new EntryChange(new IndexEntry(hash, from), false)));
        Optional.ofNullable(move.to())
            .map(generations::get)
            .ifPresent(to -> changes.add(new EntryChange(new IndexEntry(hash, to), true)));
      }
      entries.note(tableId, changes);
    }
    store.move(tableId, watermark.merged(plan.live(), update, last, after));
    if (index.due() || index.problem() != null) {
      checks.settle(tableId, plan.settingsVersion());
    }
  }

  public KeyIndexStatus status(ReplicatedTable table) {
    if (!table.settings().wantsKeyIndex()) {
      return new KeyIndexStatus(State.OFF, 0, 0, null);
    }
    StoredIndex index = store.find(table.id()).orElse(null);
    if (index == null) {
      return new KeyIndexStatus(State.BUILDING, 0, 0, null);
    }
    if (index.turnedOff() && index.settingsVersion() == table.version() && !index.due()) {
      return new KeyIndexStatus(State.OFF, 0, 0, index.problem());
    }
    boolean ready =
        !index.due()
            && !schedule.behind(table.id())
            && states
                .lastSeen(table.id())
                .flatMap(live -> IndexShape.of(table.settings(), live))
                .filter(index::builtFor)
                .isPresent();
    return new KeyIndexStatus(
        ready ? State.READY : State.BUILDING, index.keys(), index.bytes(), index.problem());
  }

  /** The price of building, from a dry run. Empty if that is free, or cannot be done. */
  public Optional<Quote> quote(DestinationClient client, ReplicatedTable table) {
    TableSettings settings = table.settings();
    return client
        .catalog()
        .find(settings.targetIn(client))
        .filter(live -> !settings.appends())
        .filter(live -> live.rows() > 0 && checks.obstacle(settings, live).isEmpty())
        .map(live -> ScanSql.keys(live.definition(), settings.primaryKey(), null))
        .map(sql -> Quote.of(client, sql, 1));
  }
}
