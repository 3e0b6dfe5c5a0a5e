package dev.lopper.source;

import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.PendingSegments;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.TableStates;
import org.springframework.stereotype.Service;

/** Says whether a table's inbox can take more, and alerts before it cannot. */
@Service
public class Backpressure {
  private static final double NEARLY_FULL = 0.8;

  /** What a source should do about a table's next changes. */
  public enum Room {
    ENOUGH,
    /** Wait: merges will make room. */
    FULL,
    /** The table is held or paused, so waiting would not help, and must not stop other tables. */
    FULL_AND_STOPPED
  }

  private final Inbox inbox;
  private final PendingSegments segments;
  private final TableStates states;
  private final Alerts alerts;

  Backpressure(Inbox inbox, PendingSegments segments, TableStates states, Alerts alerts) {
    this.inbox = inbox;
    this.segments = segments;
    this.states = states;
    this.alerts = alerts;
  }

  public Room check(long tableId) {
    long bytes = inbox.backlog(tableId).bytes();
    if (bytes < NEARLY_FULL * inbox.capacity()) {
      alerts.clear(tableId, AlertKind.INBOX_NEARLY_FULL);
      return Room.ENOUGH;
    }
    boolean stopped = states.find(tableId).filter(s -> s.held() || s.paused()).isPresent();
    alerts.raise(
        tableId,
        AlertKind.INBOX_NEARLY_FULL,
        "The inbox is %d%% full. %s"
            .formatted(
                Math.min(100, 100 * bytes / inbox.capacity()),
                stopped
                    ? "Resume the table. Once it is full, pushes are refused and a topic waits, but changes from PostgreSQL are no longer captured."
                    : "Once it is full, its changes must wait for merges to make room."));
    inbox.hurry(tableId);
    if (bytes < inbox.capacity() || segments.moreAwaited(tableId)) {
      return Room.ENOUGH;
    }
    return stopped ? Room.FULL_AND_STOPPED : Room.FULL;
  }
}
