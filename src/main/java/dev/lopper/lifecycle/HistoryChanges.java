package dev.lopper.lifecycle;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.merge.history.HistoryTables;
import dev.lopper.merge.history.HistoryWorker;
import dev.lopper.operation.OperationQueue;
import dev.lopper.operation.history.Baseline;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableName;
import dev.lopper.support.RefusedException;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** Plans and makes what a save means for its table's history. */
@Component
class HistoryChanges {
  private final DestinationClients clients;
  private final OperationQueue operations;
  private final HistoryWorker worker;
  private final Alerts alerts;

  HistoryChanges(
      DestinationClients clients, OperationQueue operations, HistoryWorker worker, Alerts alerts) {
    this.clients = clients;
    this.operations = operations;
    this.worker = worker;
    this.alerts = alerts;
  }

  List<PlanStep> steps(TableEdit edit) {
    TableSettings settings = edit.settings();
    TableSettings old = edit.oldSettings();
    if (!settings.keepsHistory()) {
      return old != null && old.keepsHistory()
          ? List.of(
              PlanStep.of(
                  PlanStep.Kind.STOP_HISTORY,
                  "Stops adding changes to the history, which keeps its rows."))
          : List.of();
    }
    DestinationClient client = clients.open(settings.destination());
    TableName history = settings.historyIn(client);
    boolean missing = client.catalog().find(history).isEmpty();
    List<PlanStep> steps = new ArrayList<>();
    if (missing && !settings.appends()) {
      steps.add(
          PlanStep.of(
              PlanStep.Kind.CREATE_HISTORY,
              "Creates the table %s, protected as its target is, and the view %s."
                  .formatted(history, settings.versionsIn(client))));
    }
    // A target that is empty now may have rows once the running flush has ended.
    boolean mayHaveRows =
        settings.appends()
            ? edit.leavesMirror()
            : edit.rows() > 0 || (edit.keepsTargetName() && edit.live() != null);
    if (mayHaveRows && (missing || !edit.continuesHistory())) {
      steps.add(
          PlanStep.of(
              PlanStep.Kind.COPY_TO_HISTORY,
              "Copies the rows of %s to %s as SNAPSHOT rows, with a free load."
                  .formatted(history.sibling(settings.table()), history)));
    }
    return steps;
  }

  /**
   * Before the target is created. Under APPEND that is the history, which must be protected as a
   * mirror beside it is. Gives the history if it has created one.
   */
  Optional<LiveTable> beforeTarget(SavePlan plan, SaveGuard guard) {
    TableSettings settings = plan.settings();
    if (!settings.appends()) {
      return Optional.empty();
    }
    return refusingIfUnprotected(
        plan,
        tables ->
            tables
                .client()
                .catalog()
                .find(plan.target().name().sibling(settings.table()))
                .flatMap(
                    mirror ->
                        tables.create(
                            mirror.definition().name(), plan.target(), guard::checkExisting)));
  }

  void afterTarget(SavePlan plan, LiveTable live, SaveGuard guard) {
    if (plan.settings().keepsHistory()) {
      // Under APPEND the history is the target, which has been created or checked already.
      SaveGuard ofHistory = plan.settings().appends() ? SaveGuard.NONE : guard;
      refusingIfUnprotected(
          plan,
          tables ->
              tables.create(live.definition().name(), live.definition(), ofHistory::checkExisting));
    }
  }

  private Optional<LiveTable> refusingIfUnprotected(
      SavePlan plan, Function<HistoryTables, Optional<LiveTable>> action) {
    HistoryTables tables =
        new HistoryTables(
            plan.settings(),
            clients.open(plan.settings().destination()).labelled(plan.name(), "history"));
    try {
      return action.apply(tables);
    } catch (BigQueryFailureException failure) {
      throw failure.kind().protective()
          ? RefusedException.invalid("mode", failure.explanation())
          : failure;
    }
  }

  /** In the save's transaction. */
  void saved(SavePlan plan, ReplicatedTable table) {
    if (plan.steps().stream().anyMatch(step -> step.kind() == PlanStep.Kind.COPY_TO_HISTORY)) {
      Baseline.enqueue(operations, table);
    }
    // The save may be the fix. If it is not, the next load says so again.
    alerts.clear(table.id(), AlertKind.HISTORY_FAILING);
    worker.retryNow(table.id());
  }
}
