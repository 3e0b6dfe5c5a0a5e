package dev.lopper.operation.fill;

import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.PendingSegments;
import dev.lopper.operation.OperationContext;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationPreconditions;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.source.Connectors;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import org.springframework.stereotype.Service;

/** Waits until the inbox has every change that a read of the source may have seen. */
@Service
public class SourceCatchUp {
  private static final String WAITING = "Waiting for the source's changes to arrive";
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  record Position(long value, Instant at) {}

  private final Connectors connectors;
  private final Inbox inbox;
  private final PendingSegments segments;
  private final OperationPreconditions operationPreconditions;

  SourceCatchUp(
      Connectors connectors,
      Inbox inbox,
      PendingSegments segments,
      OperationPreconditions operationPreconditions) {
    this.connectors = connectors;
    this.inbox = inbox;
    this.segments = segments;
    this.operationPreconditions = operationPreconditions;
  }

  /** Call it after a copy's last read. All segments after the one it gives are newer than that. */
  public long await(OperationContext work) {
    return await(work, false);
  }

  /** The same for a copy that the table can do without. */
  public long awaitBriefly(OperationContext work) {
    return await(work, true);
  }

  private long await(OperationContext work, boolean briefly) {
    Position read = work.step("read-at", Position.class, () -> position(work));
    return work.step(
        "arrived",
        Long.class,
        () -> {
          if (reached(work, read)) {
            return inbox.lastNumber(work.table().id());
          }
          if (briefly) {
            operationPreconditions.interrupt(work.table(), OperationKind.VERIFICATION);
          }
          throw briefly && overdue(work, read)
              ? RunInterruptedException.failure(
                  "The source is too far behind. Try again once it has caught up.")
              : RunInterruptedException.waiting(WAITING);
        });
  }

  /** The same within a step, which keeps what it has read in memory meanwhile. */
  long awaitWithinStep(OperationContext work) {
    Position read = position(work);
    while (!reached(work, read)) {
      if (overdue(work, read)) {
        throw RunInterruptedException.retry("The source's changes are not arriving.");
      }
      work.report(WAITING, TargetWriter.BEGINS_AT);
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
    return inbox.lastNumber(work.table().id());
  }

  private Position position(OperationContext work) {
    return new Position(connectors.rows(work.table()).position(), work.now());
  }

  private boolean reached(OperationContext work, Position position) {
    if (connectors.rows(work.table()).reached(position.value())) {
      segments.stopAwaiting(work.table().id());
      return true;
    }
    segments.awaitMore(work.table().id());
    return false;
  }

  private static boolean overdue(OperationContext work, Position position) {
    return work.now().isAfter(position.at().plus(LONGEST_WAIT));
  }
}
