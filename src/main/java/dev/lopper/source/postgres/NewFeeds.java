package dev.lopper.source.postgres;

import dev.lopper.source.SourceException;
import dev.lopper.source.Sources;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SourceRef;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Gives a table its feed as it is saved. The replica that runs the source then publishes it. */
@Component
class NewFeeds {
  private static final Duration TIMEOUT = Duration.ofSeconds(25);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  private final Feeds feeds;
  private final Suspensions suspensions;
  private final AbandonedMigrations abandoned;
  private final Clock clock;
  private final FeedSchemas schemas;
  private final Sources sources;
  private final SourceConnections sourceConnections;

  NewFeeds(
      Feeds feeds,
      Suspensions suspensions,
      AbandonedMigrations abandoned,
      Clock clock,
      FeedSchemas schemas,
      Sources sources,
      SourceConnections sourceConnections) {
    this.feeds = feeds;
    this.suspensions = suspensions;
    this.abandoned = abandoned;
    this.clock = clock;
    this.schemas = schemas;
    this.sources = sources;
    this.sourceConnections = sourceConnections;
  }

  void register(@Nullable ReplicatedTable before, ReplicatedTable table) {
    if (hasNewFeed(before, table)) {
      SourceRef source = Objects.requireNonNull(table.settings().source());
      remove(table.id());
      feeds.add(
          table.id(), Objects.requireNonNull(source.name()), adopts(table) ? 0 : Feed.COPYING);
    }
  }

  void remove(long tableId) {
    abandoned.release(tableId);
    feeds.remove(tableId);
  }

  /**
   * After the save. Publishing may have to wait long, and a key or a name that is changed meanwhile
   * must be followed like any other.
   */
  void readFirstShape(@Nullable ReplicatedTable before, ReplicatedTable table) {
    if (!hasNewFeed(before, table)) {
      return;
    }
    String source =
        Objects.requireNonNull(Objects.requireNonNull(table.settings().source()).name());
    try (SourceConnection database = sourceConnections.open(sources.get(source))) {
      new Relations(database)
          .find(PostgresConnector.sourceTableOf(table))
          .flatMap(relation -> new TableShapes(database).read(relation.oid()))
          .ifPresent(shape -> schemas.begin(table.id(), shape));
    } catch (SourceException downSinceTheSave) {
      // Its shape is then read when it is published.
    }
  }

  /** No copy will make up for what is missed, so the save answers only once capture is on. */
  void awaitCaptureOfAdopted(@Nullable ReplicatedTable before, ReplicatedTable table) {
    long tableId = table.id();
    if (!hasNewFeed(before, table) || !adopts(table)) {
      return;
    }
    Instant deadline = clock.instant().plus(TIMEOUT);
    while (feeds.find(tableId).filter(feed -> !feed.published()).isPresent()) {
      if (clock.instant().isAfter(deadline)) {
        suspensions.suspend(
            tableId,
            SuspensionCause.NEEDS_BACKFILL,
            "Capture had not begun when the table was adopted, so changes may have been missed."
                + " Run a backfill, or verify the table.");
        return;
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  private static boolean hasNewFeed(@Nullable ReplicatedTable before, ReplicatedTable table) {
    return before == null || !before.settings().sameSource(table.settings());
  }

  private static boolean adopts(ReplicatedTable table) {
    SourceRef source = table.settings().source();
    return source != null && Objects.equals(source.backfill(), false);
  }
}
