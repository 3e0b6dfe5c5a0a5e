package dev.lopper.source.postgres;

import dev.lopper.source.Source;
import dev.lopper.source.SourceSettings;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.spi.OffsetCommitPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Debezium's embedded engine, streaming one slot from its position. */
final class EmbeddedEngine implements AutoCloseable {
  private static final int LARGEST_BATCH = 8192;
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedEngine.class);
  private static final int QUEUE_BYTES = 24 << 20;
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(30);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

  private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
  private final Thread thread;
  private volatile @Nullable Throwable failure;

  /** What {@code store} has returned from is acknowledged, and nothing else. */
  EmbeddedEngine(Source source, Properties driver, Consumer<List<SourceRecord>> store) {
    engine =
        DebeziumEngine.create(Connect.class)
            .using(settings(source, driver))
            .using(EmbeddedEngine.class.getClassLoader())
            .using(OffsetCommitPolicy.always())
            .using((success, message, error) -> failure = error)
            .notifying(
                (events, committer) -> {
                  store.accept(events.stream().map(ChangeEvent::value).toList());
                  ChangeEvent<SourceRecord, SourceRecord> last =
                      events.isEmpty() ? null : events.get(events.size() - 1);
                  // Before the first commit, Debezium would acknowledge an event's own position.
                  if (last != null && RowEvents.commitBefore(last.value()) != null) {
                    committer.markProcessed(last);
                    committer.markBatchFinished();
                  }
                })
            .build();
    thread = new Thread(engine, "engine-" + source.name());
    thread.setContextClassLoader(EmbeddedEngine.class.getClassLoader());
    thread.setDaemon(true);
    thread.start();
  }

  private static Properties settings(Source source, Properties driver) {
    SourceSettings.Database at = source.asDatabase();
    String name = Replication.nameOf(source);
    Properties settings = new Properties();
    driver.forEach((key, value) -> settings.put("database." + key, value));
    settings.put("database." + SourceConnection.ENCODING_CHANGES, "true");
    settings.put("database.hostname", at.host());
    settings.put("database.port", String.valueOf(at.port()));
    settings.put("database.dbname", at.database());
    for (String key : List.of("name", "topic.prefix", "slot.name")) {
      settings.put(key, name);
    }
    settings.put("publication.name", Publication.nameOf(source));
    settings.put("connector.class", TextConnector.class.getName());
    settings.put("offset.storage", TextConnector.NoOffsets.class.getName());
    settings.put("converters", "text");
    settings.put("text.type", TextConnector.TextFields.class.getName());
    settings.put("plugin.name", "pgoutput");
    settings.put("publication.autocreate.mode", "disabled");
    settings.put("snapshot.mode", "configuration_based");
    settings.put("snapshot.mode.configuration.based.start.stream", "true");
    settings.put("table.ignore.builtin", "false");
    settings.put("table.include.list", Aliases.ALL_TABLES);
    settings.put("skipped.operations", "none");
    settings.put("tombstones.on.delete", "false");
    settings.put("message.prefix.exclude.list", ".*");
    settings.put("extended.headers.enabled", "false");
    settings.put("heartbeat.interval.ms", "250");
    settings.put("lsn.flush.mode", "connector");
    // A restart of its own would not begin at the stored position.
    settings.put("errors.max.retries", "0");
    settings.put("slot.max.retries", "1");
    settings.put("slot.retry.delay.ms", "500");
    settings.put("max.batch.size", Integer.toString(LARGEST_BATCH));
    settings.put("max.queue.size", Integer.toString(2 * LARGEST_BATCH));
    settings.put("max.queue.size.in.bytes", Integer.toString(QUEUE_BYTES));
    // Debezium spins through the last millisecond of each wait, so an idle source pays for less.
    settings.put("poll.interval.ms", "50");
    settings.put("record.processing.threads", "1");
    return settings;
  }

  /** Why it has stopped, if it has. */
  Optional<Throwable> ending() {
    if (thread.isAlive()) {
      return Optional.empty();
    }
    Throwable cause = failure;
    return Optional.of(cause != null ? cause : new IllegalStateException("The stream has ended."));
  }

  @Override
  public void close() {
    try {
      for (long waited = 0; thread.isAlive() && waited < TIME_TO_STOP.toMillis(); ) {
        askToStop();
        thread.join(POLL_INTERVAL.toMillis());
        waited += POLL_INTERVAL.toMillis();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  // It refuses while it is starting, and once it is stopping.
  private void askToStop() {
    try {
      engine.close();
    } catch (IllegalStateException | IOException e) {
      LOG.debug("The engine cannot be stopped just now", e);
    }
  }
}
