package dev.lopper.merge;

import dev.lopper.inbox.Inbox;
import dev.lopper.merge.history.HistoryWorker;
import dev.lopper.run.DispatchSignal;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import java.time.Clock;
import org.springframework.stereotype.Service;

/** What users and other features can ask of the worker. */
@Service
public class Flushes {
  private final Inbox inbox;
  private final FlushStore store;
  private final TableStates states;
  private final DispatchSignal signal;
  private final Clock clock;
  private final HistoryWorker history;

  Flushes(
      FlushStore store,
      Inbox inbox,
      TableStates states,
      DispatchSignal signal,
      Clock clock,
      HistoryWorker history) {
    this.history = history;

    this.inbox = inbox;
    this.store = store;
    this.states = states;
    this.signal = signal;
    this.clock = clock;
  }

  /**
   * Merges what is pending without waiting for the interval or a retry; if stopped, on resuming.
   */
  public void flushNow(ReplicatedTable table) {
    inbox.hurry(table.id());
    states.postpone(table.id(), clock.instant());
    if (table.settings().keepsHistory()) {
      history.retryNow(table.id());
    }
    signal.request(FlushWorker.TASK, table.id());
  }

  /** While the caller has locked the table's state, no flush starts. */
  public boolean underWay(long tableId) {
    return store.underWay(tableId);
  }
}
