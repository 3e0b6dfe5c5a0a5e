package dev.lopper.sync;

import dev.lopper.source.SourceMark;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SourceRef;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How far one table of a sync has got. It is stored as JSON.
 *
 * @param source the name of the table's source at the call, or null if its changes are pushed
 * @param mark null until the source has been asked
 * @param goal null until all before the mark is in the inbox
 * @param failingSince since when the source or BigQuery has not answered
 */
record SyncProgress(
    SyncState state,
    @Nullable String reason,
    @Nullable String source,
    @Nullable SourceMark mark,
    @Nullable MergeGoal goal,
    @Nullable Instant failingSince) {
  /**
   * The segments that must be merged.
   *
   * @param lastCopy the ID of the last copy that had ended. A later one reads rows at different
   *     moments, and is only right with the changes that came meanwhile.
   * @param lastSequence the last row that the history must have; null until the segments are merged
   */
  record MergeGoal(long lastSegment, long lastCopy, @Nullable Long lastSequence) {}

  static SyncProgress start(ReplicatedTable table, Instant now) {
    String source = sourceOf(table);
    return new SyncProgress(
        SyncState.RUNNING,
        null,
        source,
        source == null ? new SourceMark("", now) : null,
        null,
        null);
  }

  static @Nullable String sourceOf(ReplicatedTable table) {
    SourceRef source = table.settings().source();
    return source == null ? null : source.name();
  }

  SyncProgress marked(SourceMark given) {
    return new SyncProgress(state, reason, source, given, goal, null);
  }

  SyncProgress merging(@Nullable MergeGoal given) {
    return new SyncProgress(state, reason, source, mark, given, failingSince);
  }

  SyncProgress waiting(String why) {
    return new SyncProgress(SyncState.RUNNING, why, source, mark, goal, null);
  }

  /** Waits out a restart or a broken connection, and fails if it lasts. */
  SyncProgress unanswered(String why, Instant now, Duration timeout) {
    Instant since = Objects.requireNonNullElse(failingSince, now);
    return since.plus(timeout).isBefore(now)
        ? failed(why)
        : new SyncProgress(SyncState.RUNNING, why, source, mark, goal, since);
  }

  SyncProgress failed(String why) {
    return new SyncProgress(SyncState.FAILED, why, source, mark, goal, null);
  }

  SyncProgress done() {
    return new SyncProgress(SyncState.DONE, null, source, mark, goal, null);
  }
}
