package dev.lopper.bigquery;

import dev.lopper.schema.TableName;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The tables that this replica has just created, for which BigQuery can still answer 404. */
final class NewTables {
  private static final Duration NEW_FOR = Duration.ofMinutes(1);
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final int MAX_RETRIES = 5;

  private final Map<TableName, Long> createdAtNanos = new ConcurrentHashMap<>();

  void add(TableName name) {
    long now = System.nanoTime();
    createdAtNanos.values().removeIf(created -> now - created > NEW_FOR.toNanos());
    createdAtNanos.put(name, now);
  }

  /** For a table that has been seen or dropped. A 404 for it is final. */
  void remove(TableName name) {
    createdAtNanos.remove(name);
  }

  /** Makes a call, and repeats it for about three seconds if it does not find a new table. */
  <T> T retrying(TableName name, Supplier<T> call) {
    for (int retries = 0; ; retries++) {
      try {
        return BigQueryFailureException.translating(call);
      } catch (BigQueryFailureException failure) {
        failure.unless(FailureKind.NOT_FOUND);
        if (retries == MAX_RETRIES || !isNew(name)) {
          remove(name);
          throw failure;
        }
        pause(FIRST_PAUSE_MILLIS << retries);
      }
    }
  }

  private boolean isNew(TableName name) {
    Long created = createdAtNanos.get(name);
    return created != null && System.nanoTime() - created <= NEW_FOR.toNanos();
  }

  private static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new BigQueryFailureException(
          FailureKind.UNAVAILABLE, "The wait for a new table was interrupted.");
    }
  }
}
