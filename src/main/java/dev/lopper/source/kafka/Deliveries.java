package dev.lopper.source.kafka;

import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.Quarantine;
import dev.lopper.inbox.QuarantineClaims;
import dev.lopper.inbox.Segment;
import dev.lopper.inbox.SourceTimes;
import dev.lopper.source.Backpressure;
import dev.lopper.source.Positions;
import dev.lopper.source.Snapshots;
import dev.lopper.source.SourceRun;
import dev.lopper.source.json.ChangeReader;
import dev.lopper.source.json.ChangeReaders;
import dev.lopper.source.json.MessageRedaction;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** Stores what was read from a topic, in one transaction with the offsets that it reaches. */
@Component
class Deliveries {
  private static final int MAX_QUARANTINED = 10_000;

  /** The table was deleted, rewound or given another topic while its records were being read. */
  static final class Outdated extends RuntimeException {
    Outdated() {
      super(null, null, false, false);
    }
  }

  private final Inbox inbox;
  private final Quarantine quarantine;
  private final QuarantineClaims claims;
  private final SourceTimes sourceTimes;
  private final Positions positions;
  private final Subscriptions subscriptions;
  private final Backpressure backpressure;
  private final ChangeReaders readers;
  private final Suspensions suspensions;
  private final ObjectProvider<Snapshots> snapshots;

  Deliveries(
      Inbox inbox,
      Quarantine quarantine,
      QuarantineClaims claims,
      SourceTimes sourceTimes,
      Positions positions,
      Subscriptions subscriptions,
      Backpressure backpressure,
      ChangeReaders readers,
      Suspensions suspensions,
      ObjectProvider<Snapshots> snapshots) {
    this.inbox = inbox;
    this.quarantine = quarantine;
    this.claims = claims;
    this.sourceTimes = sourceTimes;
    this.positions = positions;
    this.subscriptions = subscriptions;
    this.backpressure = backpressure;
    this.readers = readers;
    this.suspensions = suspensions;
    this.snapshots = snapshots;
  }

  Map<Integer, PartitionState> saved(long tableId) {
    Map<Integer, PartitionState> states = new HashMap<>();
    positions
        .of(tableId)
        .forEach((part, text) -> states.put(part, StoredJson.read(text, PartitionState.class)));
    return states;
  }

  Set<Long> ignoredTruncates(long tableId) {
    return subscriptions.ignoredTruncates(tableId);
  }

  /** Only then may a snapshot go past the inbox: an older change would be applied over its row. */
  boolean nothingPending(long tableId) {
    return inbox.backlog(tableId).changes() == 0 && !claims.anyChange(tableId);
  }

  /** Why the table can take no more just now, if it cannot. */
  Optional<String> obstacle(ReplicatedTable table) {
    Snapshots side = snapshots.getIfAvailable();
    if (backpressure.check(table.id()) != Backpressure.Room.ENOUGH
        || (side != null && side.waitingBytes(table.id()) >= inbox.capacity())) {
      return Optional.of("The inbox of '" + table.name() + "' is full, so its topic waits.");
    }
    return quarantine.counts(table.id()).staying() < MAX_QUARANTINED
        ? Optional.empty()
        : Optional.of(
            "The quarantine of '%s' is full, so its topic waits. Fix the cause, discard what is there, and rewind."
                .formatted(table.name()));
  }

  /**
   * False if a snapshot's rows had to go to the inbox. Throws {@link Outdated}, and then stores
   * nothing.
   */
  boolean store(
      SourceRun run,
      ReplicatedTable table,
      Subscriptions.Subscription subscription,
      RecordBatch intake,
      @Nullable ChangeReader reader,
      Map<Integer, PartitionState> moved) {
    List<Segment> rows = Segment.of(intake.snapshotRows);
    List<Segment> changes = Segment.of(intake.changes);
    AtomicBoolean diverted = new AtomicBoolean();
    run.commit(
        () -> {
          Snapshots side = snapshots.getIfAvailable();
          if (!rows.isEmpty() && (side == null || !side.accept(table, rows))) {
            inbox.append(table.id(), rows, intake.sourceTime);
            diverted.set(true);
          }
          inbox.append(table.id(), changes, intake.sourceTime);
          if (!subscriptions.isCurrent(table.id(), subscription)) {
            throw new Outdated();
          }
          quarantineUnreadable(table, intake);
          if (reader != null) {
            readers.keepAddedColumns(table, reader);
          }
          moved.forEach(
              (part, state) ->
                  positions.save(
                      table.id(),
                      part,
                      StoredJson.write(diverted.get() ? state.withChangesInInbox() : state)));
          run.countRepeats(intake.repeats);
        });
    return !diverted.get();
  }

  private void quarantineUnreadable(ReplicatedTable table, RecordBatch intake) {
    if (!intake.unreadable.isEmpty()) {
      sourceTimes.quarantineAt(
          table.id(),
          intake.sourceTime,
          () ->
              intake.unreadable.forEach(
                  one ->
                      quarantine.addUnreadable(
                          table.id(),
                          one.origin(),
                          MessageRedaction.of(one.message(), table.settings().excludedColumns()),
                          one.reason())));
    }
  }

  void endSnapshot(long tableId) {
    snapshots.ifAvailable(side -> side.end(tableId));
  }

  /** The inserts that could not be trusted are in the inbox as upserts, so they need no alert. */
  void caughtUp(SourceRun run, long tableId, Subscriptions.Subscription subscription) {
    run.commit(
        () -> {
          if (subscriptions.isCurrent(tableId, subscription)) {
            suspensions.lift(tableId, SuspensionCause.CATCHING_UP);
          }
        });
  }
}
