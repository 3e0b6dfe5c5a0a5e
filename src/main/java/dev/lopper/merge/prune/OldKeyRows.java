package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.sql.PartitionChunk;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.bigquery.sql.StagedRow;
import dev.lopper.change.Change;
import dev.lopper.change.CollapsedBatch;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.merge.batch.Batch;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Value;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the stored rows from which primary-key updates take the columns that they left unsent. */
public final class OldKeyRows {
  /**
   * Keeps what was read, since the MERGE then deletes those rows: an upsert for each that was
   * found, and a delete for each that was not.
   */
  public interface Store {
    List<Change> load();

    void save(Collection<Change> readings);
  }

  private final FlushPlan plan;
  private final MergeTarget target;
  private final KeyLocator locator;
  private final @Nullable KeyPlaces index;

  private final Map<Integer, Row> found = new TreeMap<>();

  public OldKeyRows(
      FlushPlan plan, MergeTarget target, KeyLocator locator, @Nullable KeyPlaces index) {
    this.index = index;
    this.plan = plan;
    this.target = target;
    this.locator = locator;
  }

  /** Collapses the batch again with the rows that its first collapse wanted. */
  public CollapsedBatch complete(Batch batch, CollapsedBatch collapsed, Store store) {
    Map<Key, Change> readings = new LinkedHashMap<>();
    if (plan.formerRowsKnown()) {
      store.load().forEach(reading -> readings.put(keyOf(reading.subject()), reading));
    }
    // A repeat may want more than the first try, if a change that was quarantined now fits.
    List<Row> unread =
        collapsed.wanted().stream().filter(row -> !readings.containsKey(keyOf(row))).toList();
    if (!unread.isEmpty()) {
      Map<Key, Row> rows = rowsOf(unread, collapsed.wantedColumns());
      unread.forEach(row -> readings.put(keyOf(row), Change.delete(plan.settings().keyOf(row))));
      rows.forEach((key, row) -> readings.put(key, Change.upsert(row)));
      store.save(readings.values());
    }
    return batch.collapse(
        readings.entrySet().stream()
            .filter(reading -> reading.getValue().op() != Op.DELETE)
            .collect(Collectors.toMap(Map.Entry::getKey, reading -> reading.getValue().subject())));
  }

  /** The stored rows of some images' keys: these columns, the key, the partition and the mark. */
  public Map<Key, Row> rowsOf(List<Row> images, Set<String> columns) {
    found.clear();
    read(images, columns);
    if (found.size() < images.size()) {
      target.checkStagingIsWhole();
    }
    Map<Key, Row> rows = new HashMap<>();
    found.values().forEach(row -> rows.put(keyOf(row), row));
    return rows;
  }

  private Key keyOf(Row row) {
    return Key.of(row, plan.settings().primaryKey());
  }

  private void read(List<Row> wanted, Set<String> names) {
    Columns read =
        Columns.of(
            plan.target().columns().stream().filter(column -> needs(names, column)).toList());
    Columns key = Columns.of(read.list().stream().filter(plan.settings()::inKey).toList());
    target.stage(
        key,
        wanted.stream()
            .map(row -> new StagedRow(row.only(key), false, false, false, false, false))
            .toList());
    Partitioning partitioning = plan.pruning();
    try {
      if (partitioning != null) {
        readPruned(partitioning, wanted, read);
        return;
      }
    } catch (BigQueryFailureException failure) {
      if (!target.endedAs(failure, FailureKind.INVALID)) {
        throw failure;
      }
    }
    readFrom(null, read);
  }

  private boolean needs(Set<String> wanted, Column column) {
    Partitioning partitioning = plan.target().partitioning();
    return plan.settings().inKey(column)
        || wanted.contains(column.name())
        || column.named(Column.DELETED_AT.name())
        || (partitioning != null && column.named(partitioning.column()));
  }

  private void readPruned(Partitioning partitioning, List<Row> wanted, Columns read) {
    if (index != null) {
      Map<Key, List<Partition>> places = index.find(wanted.stream().map(this::keyOf).toList());
      PartitionChunk.exact(places.values().stream().flatMap(List::stream).toList(), partitioning)
          .forEach(chunk -> readFrom(chunk, read));
      if (found.size() >= places.size()) {
        return;
      }
    }
    PartitionChunk hinted = new PartitionChunk(partitioning);
    wanted.stream()
        .map(row -> row.get(partitioning.column()))
        .filter(Value::known)
        .forEach(hint -> hinted.take(List.of(partitioning.partitionOf(hint))));
    if (!hinted.partitions().empty()) {
      readFrom(hinted.partitions(), read);
    }
    // By key and not by count, since a key that has been read may have another row.
    Map<Integer, Partition> located =
        locator.seek(
            RowNumbers.between(0, wanted.size() - 1),
            hinted.partitions(),
            soFar ->
                IntStream.range(0, wanted.size())
                    .allMatch(number -> found.containsKey(number) || soFar.containsKey(number)));
    PartitionChunk.exact(located.values(), partitioning).forEach(chunk -> readFrom(chunk, read));
  }

  private void readFrom(@Nullable PartitionSet partitions, Columns read) {
    target.read(read, partitions).forEach(match -> found.put(match.number(), match.row()));
  }
}
