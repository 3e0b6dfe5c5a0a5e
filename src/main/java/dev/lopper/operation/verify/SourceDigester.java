package dev.lopper.operation.verify;

import dev.lopper.bigquery.Digest;
import dev.lopper.bigquery.RowHasher;
import dev.lopper.change.Row;
import dev.lopper.change.RowConverter;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import dev.lopper.source.SourceRows;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Adds a source's rows to the digests of their partitions, and keeps no row. */
final class SourceDigester {
  private final TableDefinition target;
  private final ComparedColumns columns;
  private final Instant now;
  private final RowConverter converter;
  private final RowHasher hasher;
  private final Map<Integer, Digest> partitions;
  private long expiredRows;
  private long unplacedRows;

  SourceDigester(
      SourceDigests soFar,
      TableDefinition target,
      ComparedColumns columns,
      List<String> key,
      Instant now) {
    this.target = target;
    this.columns = columns;
    this.now = now;
    this.converter = new RowConverter(Columns.of(columns.shared()), key, column -> true);
    this.hasher = new RowHasher(columns.shared(), key);
    this.partitions = new TreeMap<>(soFar.partitions());
    this.expiredRows = soFar.expiredRows();
    this.unplacedRows = soFar.unplacedRows();
  }

  /** Whether rows with these columns have all that are compared. */
  boolean fills(Columns read) {
    return read.lacking(columns.shared()).isEmpty();
  }

  void add(SourceRows.Found found) {
    Partition partition = partitionOf(found.row());
    if (target.expired(partition, now)) {
      expiredRows++;
    } else {
      partitions.merge(partition.ordinal(), digest(found), Digest::plus);
    }
  }

  /** The digests, once every row up to a cursor has been added. Null is the source's end. */
  SourceDigests through(@Nullable String cursor) {
    return new SourceDigests(cursor, cursor == null, partitions, expiredRows, unplacedRows);
  }

  private Digest digest(SourceRows.Found found) {
    try {
      return found.fault() == null
          ? hasher.digest(converter.wholeRow(found.row()).values())
          : Digest.OF_REJECTED_ROW;
    } catch (BadValueException doesNotFit) {
      return Digest.OF_REJECTED_ROW;
    }
  }

  private Partition partitionOf(Row row) {
    Partitioning by = columns.partitioning();
    if (by == null) {
      return Partition.NULL;
    }
    int position = row.columns().indexOf(by.column());
    try {
      Value value = Values.convert(row.get(position), row.columns().get(position), by.asColumn());
      return by.partitionOf(value);
    } catch (BadValueException doesNotFit) {
      // Nearly always a value beyond BigQuery's range, which a read of this partition finds.
      unplacedRows++;
      return Partition.UNPARTITIONED;
    }
  }
}
