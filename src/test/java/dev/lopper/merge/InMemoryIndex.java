package dev.lopper.merge;

import dev.lopper.change.Key;
import dev.lopper.merge.index.CatchUpPlan;
import dev.lopper.merge.index.IndexShape;
import dev.lopper.merge.index.IndexedPartition;
import dev.lopper.merge.index.Watermark;
import dev.lopper.merge.prune.FlushPlan;
import dev.lopper.merge.prune.IndexUpdate;
import dev.lopper.merge.prune.KeyPlaces;
import dev.lopper.run.LastWrite;
import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Type;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;

/** A key index in memory. Its rules are the product's, and its hashes collide often. */
final class InMemoryIndex implements KeyPlaces {
  /** A rule to leave out, to show that the property needs it. */
  enum Flaw {
    NONE,
    NO_WATERMARK_CHECK,
    NO_STALE_MARK
  }

  private record Entry(int hash, Partition partition) {}

  private record State(
      Watermark watermark, Map<Partition, IndexedPartition> partitions, List<Entry> entries) {}

  private record Backup(State state, LastWrite lastWrite) {}

  private record Begun(IndexShape shape, LiveTable live, CatchUpPlan plan) {}

  private final InMemoryTarget target;
  private final InMemoryMetadata metadata;
  private final Random random;
  private final Flaw flaw;
  private final int hashes;
  private final List<Backup> backups = new ArrayList<>();
  private State state = new State(null, Map.of(), List.of());
  private Begun begun;

  InMemoryIndex(InMemoryTarget target, InMemoryMetadata metadata, Random random, Flaw flaw) {
    this.target = target;
    this.metadata = metadata;
    this.random = random;
    this.flaw = flaw;
    this.hashes = random.nextBoolean() ? Integer.MAX_VALUE : 3 + random.nextInt(6);
  }

  private int hashOf(Key key) {
    return Math.floorMod(key.hashCode(), hashes);
  }

  private LastWrite lastWrite() {
    return flaw == Flaw.NO_STALE_MARK ? LastWrite.NONE : metadata.lastWrite;
  }

  /** Catches up if need be. A catch-up may last until after the flush. */
  boolean usable(TableSettings settings, LiveTable live) {
    IndexShape shape = IndexShape.of(settings, live).orElseThrow();
    if (flaw == Flaw.NO_WATERMARK_CHECK && state.watermark() != null) {
      return true;
    }
    finishCatchUp();
    if (!describes(shape, live) && lastWrite().shownBy(live.modifiedAt())) {
      Optional<CatchUpPlan> plan =
          state.watermark() != null && state.watermark().shape().equals(shape)
              ? CatchUpPlan.ofChanged(
                  state.watermark(), state.partitions(), metadata.partitions(), live, lastWrite())
              : Optional.of(CatchUpPlan.ofAll(shape.partitioning(), List.of()));
      begun = plan.map(each -> new Begun(shape, live, each)).orElse(null);
      if (random.nextInt(5) > 0) {
        finishCatchUp();
      }
    }
    return begun == null && describes(shape, live);
  }

  private boolean describes(IndexShape shape, LiveTable live) {
    return state.watermark() != null && state.watermark().describes(shape, live, lastWrite());
  }

  private void finishCatchUp() {
    if (begun == null) {
      return;
    }
    CatchUpPlan plan = begun.plan();
    Map<Partition, IndexedPartition> partitions = new HashMap<>(state.partitions());
    partitions.keySet().retainAll(plan.kept());
    List<Entry> entries = new ArrayList<>(state.entries());
    entries.removeIf(entry -> !plan.kept().contains(entry.partition()));
    for (Map.Entry<Key, Partition> row : target.keys()) {
      if (plan.read().contains(row.getValue())) {
        entries.add(new Entry(hashOf(row.getKey()), row.getValue()));
        partitions.merge(row.getValue(), new IndexedPartition(1, false), IndexedPartition::plus);
      }
    }
    long rows = partitions.values().stream().mapToLong(IndexedPartition::rows).sum();
    state = new State(Watermark.of(begun.shape(), rows, begun.live()), partitions, entries);
    begun = null;
  }

  @Override
  public Map<Key, List<Partition>> find(Collection<Key> keys) {
    Map<Integer, List<Partition>> byHash =
        state.entries().stream()
            .collect(
                Collectors.groupingBy(
                    Entry::hash, Collectors.mapping(Entry::partition, Collectors.toList())));
    return keys.stream()
        .filter(key -> byHash.containsKey(hashOf(key)))
        .collect(Collectors.toMap(key -> key, key -> byHash.get(hashOf(key))));
  }

  void record(FlushPlan plan, IndexUpdate update) {
    if (update == null || !update.holdsFor(plan, metadata.lastWrite.endedAt())) {
      return;
    }
    Map<Partition, IndexedPartition> partitions = new HashMap<>(state.partitions());
    IndexedPartition.changedBy(update)
        .forEach((partition, added) -> partitions.merge(partition, added, IndexedPartition::plus));
    List<Entry> entries = new ArrayList<>(state.entries());
    for (IndexUpdate.Move move : update.moves()) {
      entries.remove(new Entry(hashOf(move.key()), move.from()));
      if (move.to() != null) {
        entries.add(new Entry(hashOf(move.key()), move.to()));
      }
    }
    LiveTable after = random.nextInt(4) == 0 ? null : metadata.table(plan.target());
    state =
        new State(
            state.watermark().merged(plan.live(), update, lastWrite(), after), partitions, entries);
  }

  /** Between flushes: Lopper's database is backed up or restored, or the key was another. */
  void meetEvent() {
    backups.add(new Backup(state, metadata.lastWrite));
    int event = random.nextInt(12);
    if (event == 0) {
      Backup backup = backups.get(random.nextInt(backups.size()));
      state = backup.state();
      metadata.lastWrite = backup.lastWrite();
      metadata.showAll();
      begun = null;
    } else if (event == 1 && state.watermark() != null && flaw == Flaw.NONE && begun == null) {
      state = underAnotherKey(state.watermark());
    }
  }

  private State underAnotherKey(Watermark mark) {
    IndexShape shape = mark.shape();
    IndexShape other =
        new IndexShape(
            shape.target(),
            shape.createdAt(),
            shape.partitioning(),
            List.of(Column.of("a", Type.STRING)));
    return new State(
        new Watermark(other, mark.rows(), mark.modifiedAt(), mark.definition(), mark.unconfirmed()),
        state.partitions(),
        state.entries().stream().map(entry -> new Entry(-1, entry.partition())).toList());
  }
}
