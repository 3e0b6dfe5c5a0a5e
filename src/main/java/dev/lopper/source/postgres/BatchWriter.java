package dev.lopper.source.postgres;

import dev.lopper.inbox.ChangeSink;
import dev.lopper.inbox.TableDeletedException;
import dev.lopper.schema.Columns;
import dev.lopper.source.SourceRun;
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
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.stereotype.Component;

/** Puts a batch of events into their tables' inboxes, in one transaction with its position. */
@Component
class BatchWriter {
  private final Feeds feeds;
  private final Slots slots;
  private final Tables tables;
  private final TableStates states;
  private final SourceConnections sourceConnections;
  private final Suspensions suspensions;
  private final Exclusions exclusions;
  private final ChangeSink sink;

  BatchWriter(
      Feeds feeds,
      Slots slots,
      Tables tables,
      TableStates states,
      SourceConnections sourceConnections,
      Suspensions suspensions,
      Exclusions exclusions,
      ChangeSink sink) {
    this.feeds = feeds;
    this.slots = slots;
    this.tables = tables;
    this.states = states;
    this.sourceConnections = sourceConnections;
    this.suspensions = suspensions;
    this.exclusions = exclusions;
    this.sink = sink;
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
        } catch (ConcurrencyFailureException | TableDeletedException e) {
          // A table was deleted, or its copy began, while its changes were being prepared.
          if (run.stopping()) {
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
      switch (feed.overflowed() ? ChangeSink.Room.FULL_AND_STOPPED : sink.room(table.id())) {
        case ENOUGH -> receivers.put(feed, table);
        case FULL_AND_STOPPED -> overflowing.add(feed);
        case FULL -> {
          return Optional.of(table.name());
        }
      }
    }
    Map<Feed, TableChanges> prepared = new LinkedHashMap<>();
    receivers.forEach(
        (feed, table) -> {
          // A stream that lags can still hold changes from before the table was last left out.
          List<RowEvent> events =
              byRelation.getOrDefault(feed.relationOid(), List.of()).stream()
                  .filter(event -> event.lsn() >= feed.publishedFrom())
                  .toList();
          prepared.put(
              feed, new TableChanges(table, feed, targetOf(table), exclusions, database, events));
        });
    run.commit(
        () -> {
          prepared.forEach(this::append);
          overflowing.forEach(this::drop);
          slots.advance(run.source().name(), from, batch.end());
          run.countDuplicates(batch.duplicates());
        });
    return Optional.empty();
  }

  Columns targetOf(ReplicatedTable table) {
    return Columns.of(
        states.lastSeen(table.id()).map(live -> live.definition().columns()).orElse(List.of()));
  }

  private void append(Feed feed, TableChanges changes) {
    ReplicatedTable table = changes.table();
    sink.append(table, changes.batch());
    confirm(feed);
    if (!changes.known().equals(feed.known())) {
      feeds.saveColumns(table.id(), changes.known());
    }
  }

  private void drop(Feed feed) {
    states.lock(feed.tableId());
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
