package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.PartitionSpec;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.plan.MergePlan;
import dev.lopper.sandbox.plan.Scan;
import dev.lopper.sandbox.store.PartitionTotals;
import dev.lopper.sandbox.store.Partitions;
import dev.lopper.sandbox.store.Session;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Models the bytes of one statement. It pays for the columns that it reads, in the partitions that
 * it can reach. If it can update or delete, it pays there for all of the target's columns but the
 * JSON ones, and for those only in the partitions whose rows it did update or delete.
 */
final class Meter {
  private static final long MIB = 1 << 20;
  private static final long MINIMUM_PER_TABLE = 10 * MIB;

  private record Place(TableId table, PartitionTotals partition) {}

  private final Map<Scan, List<PartitionTotals>> reached = new LinkedHashMap<>();
  private final @Nullable MergePlan merge;

  /** Must be made before the statement changes anything. */
  Meter(Session session, List<Scan> scans, @Nullable MergePlan merge, boolean prunes) {
    this.merge = merge;
    for (Scan scan : scans) {
      requireFilter(scan);
      Partitions partitions = new Partitions(session, scan.table());
      reached.put(
          scan,
          scan.table().id().isView()
              ? List.of()
              : scan.filter()
                  .filter(test -> prunes)
                  .map(partitions::passing)
                  .orElseGet(partitions::live));
    }
  }

  private static void requireFilter(Scan scan) {
    Table table = scan.table();
    PartitionSpec partitioning = table.partitioning();
    if (partitioning != null && table.requiresPartitionFilter() && scan.filter().isEmpty()) {
      String column =
          table.isIngestionTime()
              ? "_PARTITIONTIME"
              : table.fields().get(partitioning.column()).name();
      throw ApiException.invalidQuery(
          "Cannot query over table '%s' without a filter over column(s) '%s' that can be used for partition elimination"
              .formatted(table.id().dotted(), column));
    }
  }

  /** Each column of each partition counts once, however often the statement names it. */
  long processed(LongPredicate modified) {
    Map<Place, BitSet> charged = new HashMap<>();
    reached.forEach(
        (scan, partitions) -> {
          for (PartitionTotals partition : partitions) {
            charged
                .computeIfAbsent(new Place(scan.table().id(), partition), place -> new BitSet())
                .or(columns(scan, modified.test(partition.number())));
          }
        });
    long views = tables().stream().filter(TableId::isView).count();
    return views * MINIMUM_PER_TABLE
        + charged.entrySet().stream()
            .mapToLong(entry -> entry.getKey().partition().bytes(entry.getValue()::get))
            .sum();
  }

  private BitSet columns(Scan scan, boolean modified) {
    if (merge == null || merge.onlyInserts() || !scan.equals(merge.target())) {
      return scan.columns();
    }
    BitSet columns = (BitSet) merge.searched().clone();
    for (int i = 0; i < scan.table().fields().size(); i++) {
      SqlType type = scan.table().fields().get(i).type();
      if (modified || !(type.is(Kind.ARRAY) ? type.element() : type).is(Kind.JSON)) {
        columns.set(i);
      }
    }
    return columns;
  }

  /** A statement that reads nothing has no minimum. */
  long billed(long processed) {
    return processed == 0
        ? 0
        : Math.max((processed + MIB - 1) / MIB * MIB, tables().size() * MINIMUM_PER_TABLE);
  }

  long partitions() {
    return reached.entrySet().stream()
        .filter(entry -> entry.getKey().table().partitioning() != null)
        .flatMap(
            entry ->
                entry.getValue().stream()
                    .map(partition -> new Place(entry.getKey().table().id(), partition)))
        .distinct()
        .count();
  }

  List<TableId> tables() {
    return reached.keySet().stream().map(scan -> scan.table().id()).distinct().toList();
  }
}
