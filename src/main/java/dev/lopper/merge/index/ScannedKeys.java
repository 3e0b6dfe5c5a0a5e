package dev.lopper.merge.index;

import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.ScanSql;
import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partition;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns the rows of a catch-up's scans into entries, and counts them by partition. */
final class ScannedKeys {
  private final List<String> key;
  private final Columns columns;
  private final EntrySorter sorter;

  /** Each partition's place in {@link #counts}, which stands in for its generation. */
  private final Map<Partition, Integer> places = new HashMap<>();

  private final Map<Partition, IndexedPartition> counts = new LinkedHashMap<>();

  ScannedKeys(IndexShape shape, EntrySorter sorter) {
    this.key = shape.keyNames();
    this.columns =
        Columns.of(Stream.concat(shape.key().stream(), Stream.of(ScanSql.ORDINAL)).toList());
    this.sorter = sorter;
  }

  Columns columns() {
    return columns;
  }

  void add(Row row) {
    Partition partition = new Partition((int) new ResultCells(row).number(ScanSql.ORDINAL.name()));
    places.putIfAbsent(partition, counts.size());
    counts.merge(partition, IndexedPartition.ONE_ROW, IndexedPartition::plus);
    try {
      sorter.add(
          IndexEntry.hashOf(Key.of(row, key)), Objects.requireNonNull(places.get(partition)));
    } catch (BadValueException matchesNoChange) {
      // A key that is NULL or NaN needs no entry.
    }
  }

  /** Call it after the last row. */
  void countAsListed(ListedPartition listed) {
    counts.put(listed.partition(), new IndexedPartition(listed.rows(), true));
  }

  /** In the order of their generations. */
  Map<Partition, IndexedPartition> partitions() {
    return counts;
  }
}
