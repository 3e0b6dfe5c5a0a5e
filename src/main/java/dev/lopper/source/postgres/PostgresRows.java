package dev.lopper.source.postgres;

import dev.lopper.change.Row;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.source.Source;
import dev.lopper.source.SourceException;
import dev.lopper.source.SourceRows;
import dev.lopper.source.SourceStatuses;
import dev.lopper.source.Sources;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SourceRef;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Reads a PostgreSQL table beside its stream. Each read is a short snapshot of its own. */
@Service
class PostgresRows implements SourceRows {
  private static final String OLDER_TRANSACTIONS =
      """
      SELECT who FROM (
          SELECT backend_xid AS id, datname, 'of process ' || pid AS who FROM pg_stat_activity
          UNION ALL SELECT transaction, database, 'prepared as ' || gid FROM pg_prepared_xacts) open
      WHERE datname = current_database() AND age(id) > age((? % 4294967296)::text::xid)
      """;

  private final Sources sources;
  private final SourceStatuses statuses;
  private final SourceConnections sourceConnections;
  private final Feeds feeds;
  private final Slots slots;
  private final Intake intake;
  private final Exclusions exclusions;

  PostgresRows(
      Sources sources,
      SourceStatuses statuses,
      SourceConnections sourceConnections,
      Feeds feeds,
      Slots slots,
      Intake intake,
      Exclusions exclusions) {
    this.sources = sources;
    this.statuses = statuses;
    this.sourceConnections = sourceConnections;
    this.feeds = feeds;
    this.slots = slots;
    this.intake = intake;
    this.exclusions = exclusions;
  }

  @Override
  public boolean readable(ReplicatedTable table) {
    SourceRef source = table.settings().source();
    return source != null && source.table() != null;
  }

  @Override
  public Optional<String> beginCopy(ReplicatedTable table, String copyId) {
    Source source = sourceOf(table);
    Feed feed =
        feeds
            .find(table.id())
            .orElseThrow(() -> new SourceException("The table has been deleted."));
    boolean slotServes =
        slots.find(source.name()).filter(s -> s.loss() == null && !s.resyncAsked()).isPresent();
    if (!feed.published() || !slotServes) {
      String why = feed.fault() != null ? feed.fault() : statuses.of(source.name()).error();
      return Optional.of("Waiting for capture to begin." + (why == null ? "" : " " + why));
    }
    try (SourceConnection database = sourceConnections.open(source)) {
      long horizon = feed.copyHorizon();
      if (!copyId.equals(feed.copyId()) || feed.overflowed()) {
        feeds.expectCopy(table.id());
        horizon = database.number("SELECT pg_current_xact_id()::text::int8");
        feeds.awaitTransactions(table.id(), copyId, horizon);
      }
      // What an older transaction wrote before the table was published is in no stream.
      return database
          .first(OLDER_TRANSACTIONS, row -> row.getString("who"), horizon)
          .map(who -> "Waiting for the source's open transaction " + who + " to end.");
    }
  }

  @Override
  public boolean overflowed(ReplicatedTable table) {
    return feeds.find(table.id()).filter(Feed::overflowed).isPresent();
  }

  @Override
  public long estimateRows(ReplicatedTable table) {
    return ask(table, database -> relationOf(database, table).estimatedRows());
  }

  @Override
  public @Nullable String chunkEnd(
      ReplicatedTable table, @Nullable String after, long rows, @Nullable Within within) {
    try (SourceConnection database = sourceConnections.open(sourceOf(table))) {
      return query(database, table).between(after, null).within(within).cursorAt(database, rows);
    }
  }

  @Override
  public Reading read(
      ReplicatedTable table,
      @Nullable String after,
      @Nullable String through,
      @Nullable Within within) {
    return read(table, query -> query.between(after, through).within(within));
  }

  @Override
  public Reading read(ReplicatedTable table, List<Row> keys) {
    try {
      return read(table, query -> query.withKeysOfTarget(keys));
    } catch (SourceException failure) {
      throw SourceConnection.refusedAValue(failure)
          ? new BadValueException(failure.explanation())
          : failure;
    }
  }

  private Reading read(ReplicatedTable table, UnaryOperator<RowQuery> narrow) {
    boolean copying = feeds.find(table.id()).filter(feed -> feed.copyId() != null).isPresent();
    SourceConnection database = sourceConnections.open(sourceOf(table));
    try {
      return narrow
          .apply(query(database, table))
          .read(
              database,
              clamped -> {
                database.close();
                feeds.countClamped(table.id(), copying ? clamped : 0);
              });
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  @Override
  public void endCopy(ReplicatedTable table) {
    if (readable(table)) {
      feeds.endCopy(table.id(), ask(table, database -> replication(database, table).nextWrite()));
    }
  }

  @Override
  public Map<Partition, Long> countRows(
      ReplicatedTable table, @Nullable Partitioning partitioning) {
    return ask(table, database -> query(database, table).count(database, partitioning));
  }

  @Override
  public long position(ReplicatedTable table) {
    return ask(table, database -> replication(database, table).beat());
  }

  @Override
  public boolean reached(ReplicatedTable table, long position) {
    return slots
        .find(sourceOf(table).name())
        .map(Slots.State::reached)
        .filter(reached -> reached.commit() >= position)
        .isPresent();
  }

  private RowQuery query(SourceConnection database, ReplicatedTable table) {
    Relation relation = relationOf(database, table);
    database.patient();
    return new RowQuery(
        exclusions.lockWithoutExcluded(database, table, relation), table, intake.targetOf(table));
  }

  private static Relation relationOf(SourceConnection database, ReplicatedTable table) {
    return new Relations(database).get(PostgresConnector.sourceTableOf(table));
  }

  private Replication replication(SourceConnection database, ReplicatedTable table) {
    return new Replication(database, sourceOf(table));
  }

  private <T> T ask(ReplicatedTable table, Function<SourceConnection, T> question) {
    try (SourceConnection database = sourceConnections.open(sourceOf(table))) {
      return question.apply(database);
    }
  }

  private Source sourceOf(ReplicatedTable table) {
    SourceRef source = Objects.requireNonNull(table.settings().source());
    return sources.get(Objects.requireNonNull(source.name()));
  }
}
