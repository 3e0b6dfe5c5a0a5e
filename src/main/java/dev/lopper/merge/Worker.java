package dev.lopper.merge;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.inbox.Inbox;
import dev.lopper.run.JobRunningException;
import dev.lopper.run.OutdatedRunException;
import dev.lopper.run.Run;
import dev.lopper.run.RunEndedException;
import dev.lopper.run.RunState;
import dev.lopper.run.Runs;
import dev.lopper.run.TargetLocks;
import dev.lopper.support.NewerFormatException;
import dev.lopper.support.RowDataRedaction;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import dev.lopper.table.UniqueKeys;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionException;

/** One turn of one table: tidy up after the last flush, then resume or start one. */
@Component
class Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

  private final Tables tables;
  private final DueTablesQuery dueTablesQuery;
  private final FlushStore flushes;
  private final Flusher flusher;
  private final FlushMemory memory;
  private final Runs runs;
  private final Inbox inbox;
  private final MergeFailureHandler mergeFailureHandler;
  private final FlushWaits waits;
  private final TargetLocks locks;
  private final UniqueKeys uniqueKeys;

  Worker(
      Tables tables,
      DueTablesQuery dueTablesQuery,
      FlushStore flushes,
      Flusher flusher,
      FlushMemory memory,
      Runs runs,
      Inbox inbox,
      MergeFailureHandler mergeFailureHandler,
      FlushWaits waits,
      TargetLocks locks,
      UniqueKeys uniqueKeys) {
    this.tables = tables;
    this.dueTablesQuery = dueTablesQuery;
    this.flushes = flushes;
    this.flusher = flusher;
    this.memory = memory;
    this.runs = runs;
    this.inbox = inbox;
    this.mergeFailureHandler = mergeFailureHandler;
    this.waits = waits;
    this.locks = locks;
    this.uniqueKeys = uniqueKeys;
  }

  void takeTurn(long tableId) {
    tables.find(tableId).ifPresent(this::takeTurn);
  }

  private void takeTurn(ReplicatedTable table) {
    try {
      closeEnded(table);
      // A turn can be scheduled on a view that is a moment old, so the timetable is asked again.
      if (dueTablesQuery.isDue(table.id())) {
        Optional<Flush> running = flushes.running(table.id());
        // Until the check has ended, a flush would pay for a scan of all keys.
        if (running.isEmpty() && uniqueKeys.checkIsRecent(table.id())) {
          mergeFailureHandler.yieldTurn(table);
          return;
        }
        Optional<Flush> flush = running.or(() -> flushes.start(table, memory.batchBytes()));
        flush.ifPresentOrElse(
            begun -> carryOut(table, begun), () -> mergeFailureHandler.recovered(table));
        closeEnded(table);
      }
    } catch (RunEndedException over) {
      LOG.debug("A flush of {} was ended by another replica", table.name());
    } catch (JobRunningException running) {
      waits.begin(table.id(), running);
    } catch (BigQueryFailureException failure) {
      Duration wait = Backoff.firstWait(failure);
      mergeFailureHandler.retryLater(table, failure.kind().name(), failure.explanation(), wait);
    } catch (DataAccessException | TransactionException failure) {
      String error =
          "Lopper's database failed: " + RowDataRedaction.messageOf(failure.getMostSpecificCause());
      mergeFailureHandler.retryLater(table, "DATABASE", error, Backoff.SHORTEST);
    } catch (NewerFormatException newer) {
      String error = newer.getMessage() + " The changes are kept.";
      mergeFailureHandler.retryLater(table, "INTERNAL", error, Backoff.SHORTEST);
    } catch (RuntimeException fault) {
      LOG.error("A flush of {} failed unexpectedly", table.name(), fault);
      String error =
          "An unexpected fault, whose details are in the log: "
              + fault.getClass().getSimpleName()
              + ". The changes are kept, and Lopper keeps trying.";
      mergeFailureHandler.retryLater(table, "INTERNAL", error, Backoff.SHORTEST);
    }
  }

  private void carryOut(ReplicatedTable earlier, Flush flush) {
    // Read only now, so that no change in the flush was accepted under newer settings than these.
    ReplicatedTable table = tables.refresh(earlier).orElseThrow(RunEndedException::new);
    try {
      if (!locks.acquire(flush.runId(), table)) {
        mergeFailureHandler.yieldTurn(table);
        return;
      }
    } catch (OutdatedRunException outdated) {
      mergeFailureHandler.startAgain(table, flush, outdated.why());
      return;
    }
    long needed = inbox.heapBytesThrough(table.id(), flush.lastSegment());
    if (!memory.ifRoomFor(needed, () -> flusher.carryOut(table, flush))) {
      mergeFailureHandler.yieldTurn(table);
    }
  }

  private void closeEnded(ReplicatedTable table) {
    for (Run run : runs.unclosed(table.id(), Run.FLUSH)) {
      if (run.state() != RunState.RUNNING) {
        runs.close(run.id());
      }
    }
  }
}
