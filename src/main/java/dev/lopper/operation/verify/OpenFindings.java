package dev.lopper.operation.verify;

import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationView;
import dev.lopper.operation.Operations;
import dev.lopper.schema.PartitionSet;
import dev.lopper.table.ReplicatedTable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * What verifications have found since a table was last repaired. A finding stays open until a later
 * one looks in the same place, since equal counts say nothing of values.
 */
@Component
class OpenFindings {
  /**
   * Where repairs have left a table. Each repair stores it, since only the last is sure to stay in
   * the history.
   *
   * @param through the last operation that gave wrong keys the source's rows
   * @param left what was known then, and could not be repaired
   */
  record Repaired(long through, Findings left) {}

  private final Operations operations;

  OpenFindings(Operations operations) {
    this.operations = operations;
  }

  Findings of(ReplicatedTable table) {
    return after(table, Findings.NOTHING, Verification.Request.NOTHING);
  }

  Set<List<String>> wrongKeys(ReplicatedTable table) {
    Findings.Comparison comparison = of(table).comparison();
    return comparison == null
        ? Set.of()
        : comparison.differences().stream()
            .map(Findings.Difference::key)
            .collect(Collectors.toSet());
  }

  /** What is known with a verification that is about to end. */
  Findings after(ReplicatedTable table, Findings newest, Verification.Request request) {
    Repaired repaired = lastRepaired(table);
    long since = repaired.through();
    long deduplicated = Math.max(since, lastDone(table, OperationKind.REPAIR));
    Map<Long, Verification.Request> earlier =
        operations.doneAfter(
            table.id(), OperationKind.VERIFICATION, since, Verification.Request.class);
    Deque<Long> repartitions =
        new ArrayDeque<>(operations.idsDoneAfter(table.id(), OperationKind.REPARTITION, since));
    Findings.Duplicates duplicates = newest.duplicates();
    Findings.Comparison comparison = newest.comparison();
    PartitionSet seen = request.chosen();
    boolean seenAll = request.coversAll();
    for (Map.Entry<Long, Verification.Request> each : earlier.entrySet()) {
      Verification.Request asked = each.getValue();
      // Before a repartition, the same ordinals meant other rows.
      while (!repartitions.isEmpty() && repartitions.getFirst() > each.getKey()) {
        repartitions.removeFirst();
        seen = PartitionSet.NONE;
      }
      if (duplicates == null && asked.duplicates() && each.getKey() > deduplicated) {
        duplicates = findings(each.getKey()).duplicates();
      }
      if (asked.compare() && !seenAll) {
        Findings.Comparison found = findings(each.getKey()).comparison();
        if (comparison == null || !lookedAgain(asked, found, seen)) {
          comparison = joined(comparison, found);
        }
      }
      seen = seen.union(asked.chosen());
      seenAll |= asked.coversAll();
    }
    Findings left = repaired.left();
    return new Findings(
        duplicates == null ? left.duplicates() : duplicates,
        seenAll ? comparison : joined(comparison, left.comparison()));
  }

  // Partitions that were compared unasked are compared again only while their counts are unequal.
  // What digests found may lie anywhere, so only a look at every value settles it.
  private static boolean lookedAgain(
      Verification.Request asked, Findings.@Nullable Comparison found, PartitionSet seen) {
    if (asked.values()) {
      return false;
    }
    return asked.chosen().empty()
        ? found == null || found.count(Findings.Fault.DIFFERENT) == 0
        : asked.chosen().minus(seen).empty();
  }

  private static Findings.@Nullable Comparison joined(
      Findings.@Nullable Comparison later, Findings.@Nullable Comparison earlier) {
    return later == null ? earlier : earlier == null ? later : later.withKeysOf(earlier);
  }

  Findings leftBy(long repairId) {
    return operations.result(repairId, Repaired.class).map(Repaired::left).orElse(Findings.NOTHING);
  }

  Repaired lastRepaired(ReplicatedTable table) {
    long backfill = lastDone(table, OperationKind.BACKFILL);
    long repair = lastDone(table, OperationKind.REPAIR);
    return operations
        .result(repair, Repaired.class)
        .filter(stored -> repair > backfill)
        .orElseGet(() -> new Repaired(lastWithKeys(table, backfill), Findings.NOTHING));
  }

  /** The repairs of release 0.1.0 stored no result. */
  private long lastWithKeys(ReplicatedTable table, long backfill) {
    return operations
        .doneAfter(table.id(), OperationKind.REPAIR, backfill, Repair.Request.class)
        .entrySet()
        .stream()
        .filter(repair -> repair.getValue().namesKeys())
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(backfill);
  }

  private Findings findings(long verificationId) {
    return operations.result(verificationId, Findings.class).orElse(Findings.NOTHING);
  }

  long lastDone(ReplicatedTable table, OperationKind kind) {
    return operations.lastDone(table.id(), kind).map(OperationView::id).orElse(0L);
  }
}
