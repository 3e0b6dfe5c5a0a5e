package dev.lopper.operation.verify;

import dev.lopper.operation.Obstacles;
import dev.lopper.table.TargetOnlyRows;
import org.jspecify.annotations.Nullable;
import java.util.Optional;
import java.util.Objects;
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
      boolean duplicates, boolean compare, PartitionSet chosen, boolean allChosen, boolean repair, @Nullable TargetOnlyRows targetOnlyRows) {
    static final Request NOTHING = new Request(false, false, PartitionSet.NONE, false, false, null);

    TargetOnlyRows choice() {
      return Objects.requireNonNullElse(targetOnlyRows, TargetOnlyRows.KEEP);
    }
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
    String summary = Summary.of(findings);
    if (all.needRepair() && !findings.needRepair()) {
      summary += " What an earlier verification found was not looked at, and still needs repair.";
    }
    Findings asked =
        new Findings(
            request.duplicates() ? all.duplicates() : null,
            request.compare() ? all.comparison() : null);
    // Other known keys go along, unless that would take a backfill which nobody asked for.
    Findings toRepair = all.repairableByKey() ? all : asked;
    boolean wanted = request.repair() && asked.worthRepairing(request.choice());
    Optional<String> obstacle =
        wanted && !toRepair.repairableByKey()
            ? Obstacles.overLimit(work.table(), work.target().bytes())
            : Optional.empty();
    return new Done(
        summary + obstacle.map(why -> " Its repair takes a backfill. " + why).orElse(""),
        findings,
        () -> {
          alert(work.table(), asked);
          if (wanted && obstacle.isEmpty()) {
            repairs.fromSourceUnlessUnderWay(work.table(), toRepair, request.choice());
          }
        });
  }

  private void alert(ReplicatedTable table, Findings findings) { Findings.Duplicates duplicates = findings.duplicates();
    if (duplicates != null) {
      adoptions.checked(table.id());
      String found = Words.count(duplicates.keys(), "duplicate key");
      alertIf(duplicates.keys() > 0, table, AlertKind.DUPLICATE_KEYS, "The target has " + found);
    }
    Findings.Comparison comparison = findings.comparison(); if (comparison != null && (comparison.differs() || !comparison.unsettled())) {
      alertIf(
          comparison.differs(),
          table,
          AlertKind.DIFFERS_FROM_SOURCE,
          "The target differs from its source");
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
