package dev.lopper.operation;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Catalog;
import dev.lopper.merge.Flushes;
import dev.lopper.run.OutdatedRunException;
import dev.lopper.run.Run;
import dev.lopper.run.RunEndedException;
import dev.lopper.run.Runs;
import dev.lopper.run.TargetLocks;
import dev.lopper.schema.TableName;
import dev.lopper.source.SourceException;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import java.time.Clock;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** One turn of one operation: run its procedure as far as it goes, or clean up after it. */
@Component
class OperationWorker {
  private static final Logger LOG = LoggerFactory.getLogger(OperationWorker.class);
  private final OperationStore store;
  private final StepStore steps;
  private final OperationFailureHandler setbacks;
  private final OperationTransitions operationTransitions;
  private final Procedures procedures;
  private final Tables tables;
  private final Runs runs;
  private final Flushes flushes;
  private final TargetLocks locks;
  private final Clock clock;

  OperationWorker(
      OperationStore store,
      StepStore steps,
      OperationFailureHandler setbacks,
      OperationTransitions operationTransitions,
      Procedures procedures,
      Tables tables,
      Runs runs,
      Flushes flushes,
      TargetLocks locks,
      Clock clock) {
    this.store = store;
    this.steps = steps;
    this.setbacks = setbacks;
    this.operationTransitions = operationTransitions;
    this.procedures = procedures;
    this.tables = tables;
    this.runs = runs;
    this.flushes = flushes;
    this.locks = locks;
    this.clock = clock;
  }

  void takeTurn(long id, BooleanSupplier shuttingDown) {
    OperationContext.Tools tools =
        new OperationContext.Tools(store, steps, operationTransitions, clock, shuttingDown);
    try {
      store.takeUp(id).ifPresent(operation -> turn(operation, tools));
      // An operation that has just begun to end need not wait for another turn.
      store
          .find(id)
          .filter(operation -> operation.ending() != null && operation.error() == null)
          .flatMap(operation -> store.takeUp(id))
          .ifPresent(operation -> turn(operation, tools));
    } catch (OperationInterruptedException | RunEndedException over) {
      LOG.debug("Operation {} is no longer this worker's", id);
    }
  }

  private void turn(Operation operation, OperationContext.Tools tools) {
    ReplicatedTable table =
        tables.find(operation.tableId()).orElseThrow(OperationInterruptedException::letGo);
    Run run = runs.get(Objects.requireNonNull(operation.runId()));
    OperationContext work = null;
    try {
      if (operation.ending() != null) {
        end(table, operation, run);
        return;
      }
      if (!operation.background()) {
        if (!flushes.idle(table.id())) {
          throw OperationInterruptedException.waiting("Waiting for a merge to finish");
        }
        lockTarget(table, operation, run);
      }
      work = new OperationContext(operation, table, run, runs.journal(run), tools);
      finish(operation, procedures.run(operation, work));
    } catch (RunEndedException over) {
      throw over;
    } catch (RuntimeException problem) {
      setbacks.meet(table, operation, work, problem);
    }
  }

  private void lockTarget(ReplicatedTable table, Operation operation, Run run) {
    try {
      if (!locks.acquire(run.id(), table)) {
        throw OperationInterruptedException.waiting(
            "Waiting for an earlier job on the target to end");
      }
    } catch (OutdatedRunException moved) {
      String why = "The table's destination was given another project.";
      throw operation.kind() == OperationKind.BACKFILL
          ? OperationInterruptedException.startOver(why)
          : OperationInterruptedException.failure(why + " Set it back, or start again.");
    }
  }

  private void finish(Operation operation, Procedure.Done done) {
    operationTransitions.asHolder(
        operation,
        () -> {
          store.beginEnding(operation.id(), OperationState.DONE, done.summary(), done.result());
          done.effects().run();
        });
  }

  private void end(ReplicatedTable table, Operation operation, Run run) {
    boolean done = operation.ending() == OperationState.DONE;
    runs.end(run.id(), done ? null : operation.summary());
    try {
      // First, so that a statement which is still queued can only fail.
      Catalog catalog = runs.journal(run).warehouse().catalog();
      for (TableName scratch : steps.scratch(operation.id())) {
        catalog.drop(scratch);
      }
    } catch (BigQueryFailureException failure) {
      // They expire by themselves.
      if (failure.kind().temporary() && operation.failures() < 3) {
        throw failure;
      }
    } catch (RefusedException destinationDeleted) {
      LOG.debug("The tables of operation {} are left to expire", operation.id());
    }
    runs.close(run.id());
    if (!done) {
      releaseSource(table, operation);
    }
    operationTransitions.asHolder(operation, () -> operationTransitions.end(table, operation));
    LOG.info("The {} of {} ended as {}", operation.kind().word(), table.name(), operation.ending());
  }

  private void releaseSource(ReplicatedTable table, Operation operation) {
    try {
      procedures.of(operation.kind()).releaseSource(table);
    } catch (SourceException failure) {
      LOG.warn("Inserts into {} may go on arriving as upserts: its source is down", table.name());
    }
  }
}
