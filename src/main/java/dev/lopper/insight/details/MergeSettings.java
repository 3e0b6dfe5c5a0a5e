package dev.lopper.insight.details;

import dev.lopper.table.LiveViewSetting;
import dev.lopper.table.MergePredicate;
import dev.lopper.table.TableSettings;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings on which the cost of a table's merges depends.
 *
 * @param keyIndex whether there is a key index once the predicate is on
 * @param liveView the merge interval of the live view; null without one
 */
public record MergeSettings(
    boolean predicate,
    boolean keyIndex,
    boolean trustInserts,
    boolean stable,
    Duration flushInterval,
    @Nullable Duration liveView) {
  /** A table whose live view is suspended merges as if it had none. */
  public static MergeSettings of(TableSettings settings, boolean viewSuspended) {
    MergePredicate predicate = settings.mergePredicate();
    LiveViewSetting view = settings.liveView();
    return new MergeSettings(
        predicate.enabled(),
        settings.allowsKeyIndex(String.valueOf(predicate.column())),
        settings.trustInserts(),
        predicate.stable(),
        settings.flushInterval(),
        view == null || viewSuspended ? null : view.mergeInterval());
  }

  public Duration mergeInterval() {
    return Objects.requireNonNullElse(liveView, flushInterval);
  }

  public MergeSettings withPredicate(boolean on) {
    return new MergeSettings(on, keyIndex, trustInserts, stable, flushInterval, liveView);
  }

  public MergeSettings withKeyIndex() {
    return new MergeSettings(predicate, true, trustInserts, stable, flushInterval, liveView);
  }

  public MergeSettings withStableColumn() {
    return new MergeSettings(predicate, keyIndex, trustInserts, true, flushInterval, liveView);
  }

  public MergeSettings withFlushInterval(Duration interval) {
    return new MergeSettings(predicate, keyIndex, trustInserts, stable, interval, liveView);
  }

  public MergeSettings withLiveView(@Nullable Duration interval) {
    return new MergeSettings(predicate, keyIndex, trustInserts, stable, flushInterval, interval);
  }
}
