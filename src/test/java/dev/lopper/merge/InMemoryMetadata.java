package dev.lopper.merge;

import dev.lopper.merge.index.ListedPartition;
import dev.lopper.run.LastWrite;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.TableDefinition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/** What BigQuery says of an {@link InMemoryTarget}. Its two sources may lag, each by itself. */
final class InMemoryMetadata {
  private record Snapshot(long rows, Instant modifiedAt, List<ListedPartition> partitions) {}

  private final InMemoryTarget target;
  private final Random random;
  private final boolean lags;
  private final Map<Partition, Instant> partitionTimes = new HashMap<>();
  private final List<Snapshot> history =
      new ArrayList<>(List.of(new Snapshot(0, Instant.EPOCH, List.of())));
  private Instant clock = Instant.EPOCH;
  private int shownByTable;
  private int shownByList;
  LastWrite lastWrite = LastWrite.NONE;

  InMemoryMetadata(InMemoryTarget target, Random random) {
    this.target = target;
    this.random = random;
    this.lags = random.nextBoolean();
    target.onCommit = this::commit;
    target.onUncountedCommit =
        added -> {
          LastWrite known = lastWrite;
          commit(added);
          lastWrite = known;
        };
  }

  void advanceTo(Instant now) {
    clock = now;
  }

  private void commit(Set<Partition> added) {
    Instant start = clock.plusMillis(1);
    Instant time = start.plusMillis(1);
    clock = time.plusMillis(1);
    lastWrite = new LastWrite(start, clock, added.isEmpty() ? lastWrite.addedAt() : start);
    added.forEach(partition -> partitionTimes.put(partition, time));
    List<ListedPartition> partitions =
        target.keys().stream()
            .collect(Collectors.groupingBy(Map.Entry::getValue, Collectors.counting()))
            .entrySet()
            .stream()
            .map(p -> new ListedPartition(p.getKey(), p.getValue(), partitionTimes.get(p.getKey())))
            .toList();
    history.add(new Snapshot(target.size(), time, partitions));
  }

  /** A write that Lopper has no record of can be noticed only once the metadata shows it. */
  void showAll() {
    shownByTable = history.size() - 1;
    shownByList = shownByTable;
  }

  LiveTable table(TableDefinition definition) {
    shownByTable = next(shownByTable);
    Snapshot shown = history.get(shownByTable);
    return new LiveTable(
        definition,
        Instant.EPOCH,
        shown.rows(),
        100 * shown.rows(),
        shown.rows(),
        shown.modifiedAt());
  }

  List<ListedPartition> partitions() {
    shownByList = next(shownByList);
    return history.get(shownByList).partitions();
  }

  private int next(int shown) {
    return lags && random.nextBoolean()
        ? shown + random.nextInt(history.size() - shown)
        : history.size() - 1;
  }
}
