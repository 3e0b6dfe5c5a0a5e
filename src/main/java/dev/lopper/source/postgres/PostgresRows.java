package dev.lopper.source.postgres;

import dev.lopper.change.Row;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.RowRange;
import dev.lopper.source.Source;
import dev.lopper.source.SourceException;
import dev.lopper.source.SourceRows;
import dev.lopper.source.SourceStatuses;
import dev.lopper.table.HashingSecrets;
import dev.lopper.table.ReplicatedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Reads a PostgreSQL table beside its stream. Each read is a short snapshot of its own. */
@Service
class PostgresRows {
  private static final String OLDER_TRANSACTIONS =
      """
      SELECT who FROM (
          SELECT backend_xid AS id, datname, 'of process ' || pid AS who FROM pg_stat_activity
          UNION ALL SELECT transaction, database, 'prepared as ' || gid FROM pg_prepared_xacts) open
      WHERE datname = current_database() AND age(id) > age((? % 4294967296)::text::xid)
      """;

  private final SourceStatuses statuses;
  private final SourceConnections sourceConnections;
  private final Feeds feeds;
  private final Slots slots;
  private final TableReader reader;
  private final HashingSecrets secrets;
  private final KeylessCopies keyless;
  private final MigrationSteps migrationSteps;

  PostgresRows(
      SourceStatuses statuses,
      SourceConnections sourceConnections,
      Feeds feeds,
      Slots slots,
      TableReader reader,
      HashingSecrets secrets,
      KeylessCopies keyless,
      MigrationSteps migrationSteps) {
    this.statuses = statuses;
    this.sourceConnections = sourceConnections;
    this.feeds = feeds;
    this.slots = slots;
    this.reader = reader;
    this.secrets = secrets;
    this.keyless = keyless;
    this.migrationSteps = migrationSteps;
  }

  SourceRows of(Source source, ReplicatedTable table) {
    return new OfTable(source, table, List.of());
  }

  private final class OfTable implements SourceRows {
    private final Source source;
    private final ReplicatedTable table;

    private final List<RowRange> ranges;

    OfTable(Source source, ReplicatedTable table, List<RowRange> ranges) {
      this.source = source;
      this.table = table;
      this.ranges = ranges;
    }

    @Override
    public SourceRows only(List<RowRange> some) {
      return new OfTable(source, table, some);
    }

    @Override
    public Optional<Reading> readFormerKeys(String formerTable) {
      Optional<Relation> former =
          ask(database -> new Relations(database).find(Long.parseLong(formerTable)))
              .filter(
                  found ->
                      found.traits().readable()
                          && !found.traits().rowSecurity()
                          && RowQuery.hasKey(found, table))
              .map(
                  found ->
                      found.with(
                          found.columns().stream()
                              .filter(column -> table.settings().inKey(column.stored()))
                              .toList()));
      return former.map(
          relation ->
              read(
                  database ->
                      new RowQuery(relation, table, Columns.of(List.of()), secrets.hasher(table))));
    }

    @Override
    public Optional<String> beginCopy(String copyId) {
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
    public boolean overflowed() {
      return feeds.find(table.id()).filter(Feed::overflowed).isPresent();
    }

    @Override
    public long estimateRows() {
      return ask(database -> relationOf(database).estimatedRows());
    }

    @Override
    public Layout layout() {
      Relation relation = ask(this::relationOf);
      return new Layout(
          relation.columns().stream().map(SourceColumn::stored).toList(), relation.unsent());
    }

    @Override
    public @Nullable String chunkEnd(@Nullable String after, long rows, @Nullable Within within) {
      // Nothing orders rows that have no key, so they are one chunk.
      if (table.settings().primaryKey().isEmpty()) {
        return null;
      }

      try (SourceConnection database = sourceConnections.open(source)) {
        return query(database).between(after, null).within(within).cursorAt(database, rows);
      }
    }

    @Override
    public Reading read(@Nullable String after, @Nullable String through, @Nullable Within within) {
      if (after == null
          && feeds
              .find(table.id())
              .filter(feed -> feed.following() && feed.copyId() != null)
              .isPresent()) {
        migrationSteps.copyBegins(table.id());
      }
      return read(database -> query(database).between(after, through).within(within));
    }

    @Override
    public Reading readKeyless() {
      if (!ranges.isEmpty() || !keyless.awaitsFirst(table)) {
        return read(null, null, null);
      }
      migrationSteps.copyBegins(table.id());
      return read(
          database -> {
            RowQuery query = query(database);
            keyless.begin(database, table, relationOf(database).name());
            return query;
          });
    }

    @Override
    public Reading read(List<Row> keys) {
      try {
        return read(database -> query(database).withKeysOfTarget(keys));
      } catch (SourceException failure) {
        throw SourceConnection.refusedAValue(failure)
            ? new BadValueException(failure.explanation())
            : failure;
      }
    }

    private Reading read(Function<SourceConnection, RowQuery> query) {
      SourceConnection database = sourceConnections.open(source);
      try {
        return query.apply(database.withoutTimeouts()).read(database, database::close);
      } catch (RuntimeException e) {
        database.close();
        throw e;
      }
    }

    @Override
    public void endCopy() {
      feeds.endCopy(table.id(), ask(database -> replication(database).nextWrite()));
    }

    @Override
    public Map<Partition, Long> countRows(@Nullable Partitioning partitioning) {
      return ask(database -> query(database).count(database, partitioning));
    }

    @Override
    public long position() {
      return ask(database -> replication(database).heartbeat());
    }

    @Override
    public boolean reached(long position) {
      return slots.reached(source.name(), position);
    }

    private RowQuery query(SourceConnection database) {
      return reader
          .lockAndQuery(database.withoutTimeouts(), table)
          .orElseThrow(
              () ->
                  new SourceException(
                      relationOf(database).name()
                          + " has other columns or another key than its target."))
          .inAnyOf(ranges);
    }

    private Relation relationOf(SourceConnection database) {
      return new Relations(database).get(PostgresConnector.sourceTableOf(table));
    }

    private Replication replication(SourceConnection database) {
      return new Replication(database, source);
    }

    private <T> T ask(Function<SourceConnection, T> question) {
      try (SourceConnection database = sourceConnections.open(source)) {
        return question.apply(database);
      }
    }
  }
}
