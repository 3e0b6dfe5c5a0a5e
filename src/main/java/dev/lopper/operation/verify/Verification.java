package dev.lopper.operation.verify;

import dev.lopper.operation.OperationKind;
import dev.lopper.operation.Procedure;
import dev.lopper.operation.Words;
import dev.lopper.operation.Work;
import dev.lopper.operation.fill.Adoptions;
import dev.lopper.schema.PartitionSet;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.ReplicatedTable;
import org.springframework.stereotype.Component;

/** Looks for duplicate keys, compares with the source, or both. It writes nothing to the target. */
@Component
class Verification implements Procedure<Verification.Request> {
  /** {@code allChosen} outlasts a repartition, unlike the ordinals in {@code chosen}. */
  record Request(
      boolean duplicates, boolean compare, PartitionSet chosen, boolean allChosen, boolean repair) {
    static final Request NOTHING = new Request(false, false, PartitionSet.NONE, false, false);
  }

  private final Comparer comparer;
  private final KnownFaults known;
  private final Repairs repairs;
  private final Adoptions adoptions;
  private final Alerts alerts;

  Verification(
      Comparer comparer, KnownFaults known, Repairs repairs, Adoptions adoptions, Alerts alerts) {
    this.known = known;
    this.comparer = comparer;
    this.repairs = repairs;
    this.adoptions = adoptions;
    this.alerts = alerts;
  }

  @Override
  public OperationKind kind() {
    return OperationKind.VERIFICATION;
  }

  @Override
  public Class<Request> requestType() {
    return Request.class;
  }

  @Override
  public Done run(Work work, Request request) {
    Findings findings =
        new Findings(
            request.duplicates() ? DuplicateCheck.run(work) : null,
            request.compare() ? comparer.run(work, request.chosen()) : null);
    Findings all = known.after(work.table(), findings, request);
    String summary = findings.summary();
    if (all.needRepair() && !findings.needRepair()) {
      summary += " What an earlier verification found was not looked at, and still needs repair.";
    }
    return new Done(summary, findings, () -> follow(work.table(), request, all));
  }

  private void follow(ReplicatedTable table, Request request, Findings findings) {
    Findings.Duplicates duplicates = request.duplicates() ? findings.duplicates() : null;
    if (duplicates != null) {
      adoptions.checked(table.id());
      String found = Words.count(duplicates.keys(), "duplicate key");
      alertIf(duplicates.keys() > 0, table, AlertKind.DUPLICATE_KEYS, "The target has " + found);
    }
    Findings.Comparison comparison = request.compare() ? findings.comparison() : null;
    if (comparison != null) {
      alertIf(
          comparison.differs(),
          table,
          AlertKind.DIFFERS_FROM_SOURCE,
          "The target differs from its source");
    }
    Findings asked = new Findings(duplicates, comparison);
    if (request.repair() && asked.needRepair()) {
      // Other known keys go along, unless that would take a backfill which nobody asked for.
      repairs.fromSourceUnlessUnderWay(table, findings.repairableByKey() ? findings : asked);
    }
  }

  private void alertIf(boolean found, ReplicatedTable table, AlertKind kind, String what) {
    if (found) {
      alerts.raise(table.id(), kind, what + ". See the last verification, and repair it there.");
    } else {
      alerts.clear(table.id(), kind);
    }
  }
}
