package dev.lopper.merge;

import dev.lopper.run.JobRunningException;
import dev.lopper.run.JobWatcher;
import dev.lopper.run.Run;
import dev.lopper.run.Runs;
import dev.lopper.table.TableStates;
import java.time.Clock;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Keeps a table from getting turns while its flush waits for a job. */
@Component
class FlushWaits {
  private final JobWatcher watcher;
  private final Runs runs;
  private final TableStates states;
  private final Clock clock;

  FlushWaits(JobWatcher watcher, Runs runs, TableStates states, Clock clock) {
    this.watcher = watcher;
    this.runs = runs;
    this.states = states;
    this.clock = clock;
  }

  @Transactional
  public void begin(long tableId, JobRunningException running) {
    states.lock(tableId).ifPresent(state -> states.postpone(tableId, watcher.watch(running)));
  }

  @EventListener
  void end(JobWatcher.WaitEnded ended) {
    Run run = runs.get(ended.runId());
    if (run.kind().equals(Run.FLUSH)) {
      states.postpone(run.tableId(), clock.instant());
    }
  }
}
