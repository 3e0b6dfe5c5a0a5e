package dev.lopper.source.postgres;

import dev.lopper.inbox.Inbox;
import dev.lopper.schema.Columns;
import dev.lopper.source.Backpressure;
import dev.lopper.source.SourceRun;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.stereotype.Component;

/** Puts a batch of events into their tables' inboxes, in one transaction with its position. */
@Component
class Intake {
  private final Feeds feeds;
  private final Slots slots;
  private final Tables tables;
  private final TableStates states;
  private final Alerts alerts;
  private final Inbox inbox;
  private final Backpressure backpressure;
  private final SourceConnections sourceConnections;
  private final Suspensions suspensions;
  private final Holds holds;
  private final Exclusions exclusions;

  Intake(
      Feeds feeds,
      Slots slots,
      Tables tables,
      TableStates states,
      Alerts alerts,
      Inbox inbox,
      Backpressure backpressure,
      SourceConnections sourceConnections,
      Suspensions suspensions,
      Holds holds,
      Exclusions exclusions) {
    this.feeds = feeds;
    this.slots = slots;
    this.tables = tables;
    this.states = states;
    this.alerts = alerts;
    this.inbox = inbox;
    this.backpressure = backpressure;
    this.sourceConnections = sourceConnections;
    this.suspensions = suspensions;
    this.holds = holds;
    this.exclusions = exclusions;
  }

  /** Returns the name of a table whose inbox is full, in which case nothing was stored. */
  Optional<String> store(SourceRun run, Position from, RowEvents.Batch batch) {
    Map<Long, List<RowEvent>> byRelation =
        batch.events().stream().collect(Collectors.groupingBy(RowEvent::relationOid));
    List<SourceConnection> opened = new ArrayList<>();
    Supplier<SourceConnection> database =
        () -> {
          if (opened.isEmpty()) {
            opened.add(sourceConnections.open(run.source()));
          }
          return opened.get(0);
        };
    try {
      while (true) {
        try {
          return attempt(run, from, batch, byRelation, database);
        } catch (ConcurrencyFailureException | RefusedException e) {
          // A table was deleted, or its copy began, while its changes were being prepared.
          if (e instanceof RefusedException refusal
              && (run.stopping() || refusal.reason() != Reason.NOT_FOUND)) {
            throw e;
          }
        }
      }
    } finally {
      opened.forEach(SourceConnection::close);
    }
  }

  private Optional<String> attempt(
      SourceRun run,
      Position from,
      RowEvents.Batch batch,
      Map<Long, List<RowEvent>> byRelation,
      Supplier<SourceConnection> database) {
    Map<Feed, ReplicatedTable> receivers = new LinkedHashMap<>();
    List<Feed> overflowing = new ArrayList<>();
    for (Feed feed : byRelation.isEmpty() ? List.<Feed>of() : feeds.of(run.source().name())) {
      boolean wanted = byRelation.containsKey(feed.relationOid());
      ReplicatedTable table = wanted ? tables.find(feed.tableId()).orElse(null) : null;
      if (table != null
          && batch.described().contains(feed.relationOid())
          && !table.settings().excludedColumns().isEmpty()) {
        exclusions.follow(run, database.get(), feed);
        table = tables.refresh(table).orElse(null);
      }
      if (table == null) {
        continue;
      }
      switch (feed.overflowed()
          ? Backpressure.Room.FULL_AND_STOPPED
          : backpressure.check(table.id())) {
        case ENOUGH -> receivers.put(feed, table);
        case FULL_AND_STOPPED -> overflowing.add(feed);
        case FULL -> {
          return Optional.of(table.name());
        }
      }
    }
    Map<Feed, Delivery> deliveries = new LinkedHashMap<>();
    receivers.forEach(
        (feed, table) -> {
          // A stream that lags can still hold changes from before the table was last left out.
          List<RowEvent> events =
              byRelation.getOrDefault(feed.relationOid(), List.of()).stream()
                  .filter(event -> event.lsn() >= feed.publishedFrom())
                  .toList();
          deliveries.put(
              feed, new Delivery(table, feed, targetOf(table), exclusions, database, events));
        });
    run.commit(
        () -> {
          deliveries.forEach(this::deliver);
          overflowing.forEach(this::drop);
          slots.advance(run.source().name(), from, batch.end());
          run.countRepeats(batch.repeats());
        });
    return Optional.empty();
  }

  Columns targetOf(ReplicatedTable table) {
    return Columns.of(
        states.lastSeen(table.id()).map(live -> live.definition().columns()).orElse(List.of()));
  }

  private void deliver(Feed feed, Delivery delivery) {
    ReplicatedTable table = delivery.table();
    SchemaChanges changes = delivery.schemaChanges();
    changes.unsafe().ifPresent(words -> report(table, words, changes.hold()));
    changes
        .needForBackfill()
        .ifPresent(words -> suspensions.suspend(table.id(), SuspensionCause.NEEDS_BACKFILL, words));
    inbox.append(table.id(), delivery.segments(), delivery.sourceTime());
    confirm(feed);
    if (!delivery.known().equals(feed.known())) {
      feeds.know(table.id(), delivery.known());
    }
    feeds.countClamped(table.id(), delivery.clamped());
  }

  private void report(ReplicatedTable table, String words, @Nullable HoldCause hold) {
    if (hold != null) {
      holds.place(
          table.id(),
          hold,
          words
              + " Alter the BigQuery table to match if you want to, then resume. Its changes are"
              + " kept meanwhile.");
    }
    alerts.raise(table.id(), AlertKind.SCHEMA_CHANGED, words);
  }

  private void drop(Feed feed) {
    confirm(feed);
    if (!feed.overflowed()) {
      feeds.overflow(feed.tableId());
      suspensions.suspend(
          feed.tableId(),
          SuspensionCause.NEEDS_BACKFILL,
          "Its inbox filled up while it was stopped, so its changes are no longer captured."
              + " Resume it, and a backfill follows.");
    }
  }

  private void confirm(Feed feed) {
    if (!feeds.confirm(feed)) {
      throw new OptimisticLockingFailureException("The feed has changed");
    }
  }
}
