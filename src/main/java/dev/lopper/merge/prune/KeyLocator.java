package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.sql.LookupSql;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.bigquery.sql.Staging;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Finds staged keys in the target, reading only key and partition columns: newest first, in windows
 * that never overlap. Each is at most 1.5 times all before it, so a search reads at most 2.5 times
 * the distance to its last key, and never more than one scan.
 */
final class KeyLocator {
  private final FlushPlan flushPlan;
  private final Partitioning partitioning;
  private final Steps steps;
  private final MergeReport mergeReport;
  private final long firstWindowBytes;

  KeyLocator(
      FlushPlan flushPlan,
      Partitioning partitioning,
      Steps steps,
      MergeReport mergeReport,
      long firstWindowBytes) {
    this.flushPlan = flushPlan;
    this.partitioning = partitioning;
    this.steps = steps;
    this.mergeReport = mergeReport;
    this.firstWindowBytes = firstWindowBytes;
  }

  /** The columns that every look-up's result starts with. */
  static Columns resultColumns(FlushPlan flushPlan, List<Column> more) {
    List<Column> columns = new ArrayList<>(List.of(Staging.NUMBER));
    Partitioning partitioning = flushPlan.target().partitioning();
    if (partitioning != null) {
      columns.add(Column.of(Column.OWN_PREFIX + "partition", partitioning.type()));
    }
    columns.addAll(more);
    return Columns.of(columns);
  }

  static int numberOf(Row result) {
    return Integer.parseInt(((Value.Scalar) result.get(0)).text());
  }

  /**
   * Where each row was found, outside {@code skipped}. It stops as soon as {@code enough} holds.
   */
  NavigableMap<Integer, Partition> seek(
      LookupSql sql,
      RowNumbers rows,
      PartitionSet skipped,
      Predicate<Map<Integer, Partition>> enough) {
    NavigableMap<Integer, Partition> found = new TreeMap<>();
    PartitionSet unread = partitioning.all().minus(skipped);
    long bytesAtStart = steps.bytesProcessed();
    while (!unread.empty() && !enough.test(found)) {
      PartitionSet window = steps.recordedPartitionsOfNext().orElse(null);
      if (window == null) {
        long bytesRead = steps.bytesProcessed() - bytesAtStart;
        window = choose(sql, unread, skipped, Math.max(firstWindowBytes, bytesRead * 3 / 2));
      }
      for (Row row :
          steps.lookUp(sql.locate(rows, window), window, resultColumns(flushPlan, List.of()))) {
        Partition partition = partitioning.partitionOf(row.get(1));
        Partition other = found.put(numberOf(row), partition);
        if (other != null) {
          mergeReport.duplicates();
          found.put(numberOf(row), other.compareTo(partition) > 0 ? other : partition);
        }
      }
      unread = unread.minus(window);
    }
    return found;
  }

  private PartitionSet choose(
      LookupSql sql, PartitionSet unread, PartitionSet skipped, long budget) {
    if (flushPlan.live().bytes() <= budget) {
      return unread;
    }
    try {
      return LookupWindows.next(
          unread,
          budget,
          newest(skipped),
          flushPlan.live().partitions(),
          window -> window.empty() ? 0 : steps.dryRun(sql.measure(window)));
    } catch (BigQueryFailureException failure) {
      if (failure.kind().temporary()) {
        throw failure;
      }
      return unread;
    }
  }

  private int newest(PartitionSet named) {
    if (!named.runs().isEmpty()) {
      return named.runs().get(named.runs().size() - 1).to() - 1;
    }
    return partitioning.range() != null
        ? partitioning.count() - 1
        : partitioning.partitionAt(flushPlan.madeAt()).ordinal();
  }
}
