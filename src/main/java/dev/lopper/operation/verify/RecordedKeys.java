package dev.lopper.operation.verify;

import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationRewriter;
import org.springframework.stereotype.Service;

/** The keys that a table's verifications and repairs have listed. */
@Service
public class RecordedKeys {
  private final OperationRewriter operations;

  RecordedKeys(OperationRewriter operations) {
    this.operations = operations;
  }

  /** The counts stay, and what is still open then takes a backfill or another verification. */
  public void forget(long tableId) {
    operations.results(
        tableId, OperationKind.VERIFICATION, Findings.class, Findings::withKeysForgotten);
    operations.results(
        tableId,
        OperationKind.REPAIR,
        OpenFindings.Repaired.class,
        repaired ->
            new OpenFindings.Repaired(repaired.through(), repaired.left().withKeysForgotten()));
    operations.requests(
        tableId, OperationKind.REPAIR, Repair.Request.class, Repair.Request::withKeysForgotten);
  }
}
