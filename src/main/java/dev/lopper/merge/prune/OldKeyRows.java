package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.sql.LookupSql;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.bigquery.sql.StagedRow;
import dev.lopper.bigquery.sql.Staging;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Value;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the stored rows from which primary-key updates take their unsent columns. */
final class OldKeyRows {
  private final FlushPlan flushPlan;
  private final Steps steps;
  private final List<Row> wanted;
  private final Columns read;
  private final LookupSql sql;
  private final Map<Integer, Row> found = new TreeMap<>();

  private OldKeyRows(FlushPlan flushPlan, Steps steps, List<Row> wanted, Set<String> columns) {
    this.flushPlan = flushPlan;
    this.steps = steps;
    this.wanted = wanted;
    this.read =
        Columns.of(
            flushPlan.target().columns().stream()
                .filter(c -> needs(flushPlan, columns, c))
                .toList());
    steps.requireFullAccess(read);
    Columns key = Columns.of(read.list().stream().filter(flushPlan.settings()::inKey).toList());
    List<StagedRow> keys =
        wanted.stream()
            .map(row -> new StagedRow(row.only(key), false, false, false, false, false))
            .toList();
    this.sql = new LookupSql(steps.stage(new Staging(key, keys)));
  }

  /** Without a seeker, the whole table is read. */
  static List<Row> read(
      FlushPlan flushPlan,
      Steps steps,
      @Nullable KeyLocator seeker,
      List<Row> wanted,
      Set<String> columns) {
    OldKeyRows rows = new OldKeyRows(flushPlan, steps, wanted, columns);
    Partitioning partitioning = flushPlan.pruning();
    if (seeker == null || partitioning == null || !rows.readPruned(partitioning, seeker)) {
      rows.readFrom(null);
    }
    return List.copyOf(rows.found.values());
  }

  private static boolean needs(FlushPlan flushPlan, Set<String> wanted, Column column) {
    Partitioning partitioning = flushPlan.target().partitioning();
    return flushPlan.settings().inKey(column)
        || wanted.contains(column.name())
        || column.named(Column.DELETED_AT.name())
        || (partitioning != null && column.named(partitioning.column()));
  }

  /** False if the look-ups failed. */
  private boolean readPruned(Partitioning partitioning, KeyLocator seeker) {
    JobRoom hinted = new JobRoom(partitioning);
    wanted.stream()
        .map(row -> row.get(partitioning.column()))
        .filter(Value::known)
        .forEach(hint -> hinted.take(List.of(partitioning.partitionOf(hint))));
    try {
      if (!hinted.partitions().empty()) {
        readFrom(hinted.partitions());
      }
      RowNumbers all = RowNumbers.between(0, wanted.size() - 1);
      readEach(partitioning, seeker.seek(sql, all, hinted.partitions(), this::allMet).values());
      return true;
    } catch (BigQueryFailureException failure) {
      if (!steps.endedAs(failure, FailureKind.INVALID)) {
        throw failure;
      }
      return false;
    }
  }

  /** By key and not by count, since a key that has been read may have another row. */
  private boolean allMet(Map<Integer, Partition> located) {
    return IntStream.range(0, wanted.size())
        .allMatch(number -> found.containsKey(number) || located.containsKey(number));
  }

  private void readEach(Partitioning partitioning, Collection<Partition> partitions) {
    List<Partition> left = partitions.stream().distinct().sorted().toList();
    while (!left.isEmpty()) {
      JobRoom room = new JobRoom(partitioning);
      left = left.stream().dropWhile(partition -> room.take(List.of(partition))).toList();
      readFrom(room.partitions());
    }
  }

  private void readFrom(@Nullable PartitionSet partitions) {
    Columns result = KeyLocator.resultColumns(flushPlan, read.list());
    for (Row row : steps.lookUp(sql.read(read.list(), partitions), partitions, result)) {
      List<Value> values = row.values().subList(result.size() - read.size(), result.size());
      found.put(KeyLocator.numberOf(row), new Row(read, values));
    }
  }
}
