package dev.lopper.merge;

import dev.lopper.api.NewerFormat;
import dev.lopper.api.RowData;
import dev.lopper.bigquery.BigQueryFailure;
import dev.lopper.inbox.Inbox;
import dev.lopper.merge.run.Outdated;
import dev.lopper.merge.run.Progress;
import dev.lopper.merge.run.Run;
import dev.lopper.merge.run.RunOver;
import dev.lopper.merge.run.Runs;
import dev.lopper.merge.run.StillRunning;
import dev.lopper.merge.run.TargetLocks;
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
  private final Timetable timetable;
  private final FlushStore flushes;
  private final Flusher flusher;
  private final FlushMemory memory;
  private final Runs runs;
  private final Inbox inbox;
  private final Setbacks setbacks;
  private final FlushWaits waits;
  private final TargetLocks locks;
  private final UniqueKeys uniqueKeys;

  Worker(
      Tables tables,
      Timetable timetable,
      FlushStore flushes,
      Flusher flusher,
      FlushMemory memory,
      Runs runs,
      Inbox inbox,
      Setbacks setbacks,
      FlushWaits waits,
      TargetLocks locks,
      UniqueKeys uniqueKeys) {
    this.tables = tables;
    this.timetable = timetable;
    this.flushes = flushes;
    this.flusher = flusher;
    this.memory = memory;
    this.runs = runs;
    this.inbox = inbox;
    this.setbacks = setbacks;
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
      if (timetable.isDue(table.id())) {
        Optional<Flush> running = flushes.running(table.id());
        // Until the check has ended, a flush would pay for a scan of all keys.
        if (running.isEmpty() && uniqueKeys.checkIsRecent(table.id())) {
          setbacks.yieldTurn(table);
          return;
        }
        Optional<Flush> flush = running.or(() -> flushes.start(table, memory.batchBytes()));
        flush.ifPresentOrElse(begun -> carryOut(table, begun), () -> setbacks.recovered(table));
        closeEnded(table);
      }
    } catch (RunOver over) {
      LOG.debug("A flush of {} was ended by another replica", table.name());
    } catch (StillRunning running) {
      waits.begin(table.id(), running);
    } catch (BigQueryFailure failure) {
      Duration wait = Backoff.firstWait(failure);
      setbacks.retryLater(table, failure.kind().name(), failure.explanation(), wait);
    } catch (DataAccessException | TransactionException failure) {
      String error =
          "Lopper's database failed: " + RowData.messageOf(failure.getMostSpecificCause());
      setbacks.retryLater(table, "DATABASE", error, Backoff.SHORTEST);
    } catch (NewerFormat newer) {
      String error = newer.getMessage() + " The changes are kept.";
      setbacks.retryLater(table, "INTERNAL", error, Backoff.SHORTEST);
    } catch (RuntimeException fault) {
      LOG.error("A flush of {} failed unexpectedly", table.name(), fault);
      String error =
          "An unexpected fault, whose details are in the log: "
              + fault.getClass().getSimpleName()
              + ". The changes are kept, and Lopper keeps trying.";
      setbacks.retryLater(table, "INTERNAL", error, Backoff.SHORTEST);
    }
  }

  private void carryOut(ReplicatedTable earlier, Flush flush) {
    // Read only now, so that no change in the flush was accepted under newer settings than these.
    ReplicatedTable table = tables.refresh(earlier).orElseThrow(RunOver::new);
    try {
      if (!locks.acquire(flush.runId(), table)) {
        setbacks.yieldTurn(table);
        return;
      }
    } catch (Outdated outdated) {
      setbacks.startAgain(table, flush, outdated.why());
      return;
    }
    long needed = inbox.heapBytesThrough(table.id(), flush.lastSegment());
    if (!memory.ifRoomFor(needed, () -> flusher.carryOut(table, flush))) {
      setbacks.yieldTurn(table);
    }
  }

  private void closeEnded(ReplicatedTable table) {
    for (Run run : runs.unclosed(table.id(), Run.FLUSH)) {
      if (run.state() != Progress.RUNNING) {
        runs.close(run.id());
      }
    }
  }
}
