package dev.lopper.insight.details;

import dev.lopper.table.MergePredicate;
import dev.lopper.table.TableSettings;
import java.time.Duration;

/**
 * The settings on which the cost of a table's merges depends.
 *
 * @param keyIndex whether there is a key index once the predicate is on
 */
public record MergeSettings(
    boolean predicate,
    boolean keyIndex,
    boolean trustInserts,
    boolean stable,
    Duration flushInterval) {
  public static MergeSettings of(TableSettings settings) {
    MergePredicate predicate = settings.mergePredicate();
    return new MergeSettings(
        predicate.enabled(),
        settings.allowsKeyIndex(String.valueOf(predicate.column())),
        settings.trustInserts(),
        predicate.stable(),
        settings.flushInterval());
  }

  public MergeSettings withPredicate(boolean on) {
    return new MergeSettings(on, keyIndex, trustInserts, stable, flushInterval);
  }

  public MergeSettings withKeyIndex() {
    return new MergeSettings(predicate, true, trustInserts, stable, flushInterval);
  }

  public MergeSettings withStableColumn() {
    return new MergeSettings(predicate, keyIndex, trustInserts, true, flushInterval);
  }

  public MergeSettings withFlushInterval(Duration interval) {
    return new MergeSettings(predicate, keyIndex, trustInserts, stable, interval);
  }
}
