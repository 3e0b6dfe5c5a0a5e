package dev.lopper.operation.verify;

import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationView;
import dev.lopper.operation.Operations;
import dev.lopper.schema.PartitionSet;
import dev.lopper.table.ReplicatedTable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.springframework.stereotype.Component;

/**
 * What verifications have found since a table was last mended. A finding stands until a later one
 * looks in the same place, since equal counts say nothing of values.
 */
@Component
class KnownFaults {
  private final Operations operations;

  KnownFaults(Operations operations) {
    this.operations = operations;
  }

  Findings of(ReplicatedTable table) {
    return after(table, new Findings(null, null), Verification.Request.NOTHING);
  }

  /** The same with a verification that is about to end. */
  Findings after(ReplicatedTable table, Findings newest, Verification.Request request) {
    long mended = lastMended(table);
    long deduplicated = Math.max(mended, lastDone(table, OperationKind.REPAIR));
    Map<Long, Verification.Request> earlier =
        operations.doneAfter(
            table.id(), OperationKind.VERIFICATION, mended, Verification.Request.class);
    Deque<Long> repartitions =
        new ArrayDeque<>(operations.idsDoneAfter(table.id(), OperationKind.REPARTITION, mended));
    Findings.Duplicates duplicates = newest.duplicates();
    Findings.Comparison comparison = newest.comparison();
    PartitionSet seen = request.chosen();
    boolean seenAll = request.allChosen();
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
      boolean lookedAgain = seenAll || asked.chosen().minus(seen).empty();
      if (comparison == null ? asked.compare() : !lookedAgain) {
        Findings.Comparison found = findings(each.getKey()).comparison();
        if (found != null) {
          comparison = comparison == null ? found : comparison.withKeysOf(found);
        }
      }
      seen = seen.union(asked.chosen());
      seenAll |= asked.allChosen();
    }
    return new Findings(duplicates, comparison);
  }

  /** The last operation that gave wrong keys the source's rows. */
  private long lastMended(ReplicatedTable table) {
    long backfill = lastDone(table, OperationKind.BACKFILL);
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
    return operations.result(verificationId, Findings.class).orElse(new Findings(null, null));
  }

  long lastDone(ReplicatedTable table, OperationKind kind) {
    return operations.lastDone(table.id(), kind).map(OperationView::id).orElse(0L);
  }
}
