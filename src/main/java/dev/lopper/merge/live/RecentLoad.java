package dev.lopper.merge.live;

import dev.lopper.merge.prune.FlushPlan;
import dev.lopper.schema.TableName;
import java.util.Objects;

/**
 * A load of recent changes that is under way. It is stored before the first job, so that whoever
 * takes it over does the same.
 *
 * @param through the last segment that it takes; 0 to empty the table
 * @param revision that of the view's state when it began
 * @param result what the view is once it has ended
 * @param rows how many it loads, known like {@code anyRejected} once they have been worked out
 */
record RecentLoad(
    long runId,
    FlushPlan plan,
    long through,
    long revision,
    LiveViewState.Deployed result,
    int rows,
    boolean anyRejected) {
  TableName recent() {
    return Objects.requireNonNull(result.recent());
  }

  RecentLoad with(RecentRows.Result worked) {
    return new RecentLoad(
        runId, plan, through, revision, result, worked.rows().size(), worked.anyRejected());
  }
}
