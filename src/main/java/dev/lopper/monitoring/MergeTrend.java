package dev.lopper.monitoring;

import dev.lopper.merge.Merge;
import dev.lopper.run.RunState;
import dev.lopper.support.web.Chart;
import dev.lopper.support.web.Chart.Mark;
import dev.lopper.support.web.Chart.Series;
import dev.lopper.table.TableSettings;
import dev.lopper.table.Tables.Revision;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's latest finished merges, read for what its settings did to their bytes. */
public final class MergeTrend {
  /** Batches differ in size, so a smaller ratio than this shows nothing. */
  private static final double CLEAR_FALL = 2;

  /** The latest merge, which was pruned, beside the latest that was not. */
  public record Fall(Merge full, Merge pruned, long times) {}

  private final List<Merge> oldestFirst;

  public MergeTrend(List<Merge> merges) {
    this.oldestFirst =
        merges.stream()
            .filter(
                merge ->
                    merge.state() == RunState.DONE
                        && merge.bytesProcessed() > 0
                        && !merge.bytesHidden())
            .sorted(Comparator.comparing(Merge::startedAt))
            .toList();
  }

  public @Nullable Merge latest() {
    return oldestFirst.isEmpty() ? null : oldestFirst.get(oldestFirst.size() - 1);
  }

  public @Nullable Fall fall() {
    Merge latest = latest();
    Merge full =
        oldestFirst.stream().filter(merge -> !merge.pruned()).reduce((a, b) -> b).orElse(null);
    if (latest == null || full == null) {
      return null;
    }
    double times = (double) full.bytesProcessed() / latest.bytesProcessed();
    return times < CLEAR_FALL ? null : new Fall(full, latest, (long) times);
  }

  /** The revisions come newest first. */
  public Chart chart(List<Revision> revisions) {
    List<Mark> marks = new ArrayList<>();
    for (int i = 0; i + 1 < revisions.size() && !oldestFirst.isEmpty(); i++) {
      Revision revision = revisions.get(i);
      if (revision.savedAt().isAfter(oldestFirst.get(0).startedAt())) {
        String label = change(revisions.get(i + 1).settings(), revision.settings());
        marks.add(new Mark(seconds(revision.savedAt()), label));
      }
    }
    return new Chart(
        "bytes",
        oldestFirst.stream().map(merge -> seconds(merge.startedAt())).toList(),
        null,
        List.of(
            new Series("Full scan", "warn", bytes(false)),
            new Series("Pruned", "accent", bytes(true))),
        marks);
  }

  private List<@Nullable Long> bytes(boolean pruned) {
    List<@Nullable Long> values = new ArrayList<>();
    oldestFirst.forEach(
        merge -> values.add(merge.pruned() == pruned ? merge.bytesProcessed() : null));
    return values;
  }

  private static String change(TableSettings before, TableSettings after) {
    boolean enabled = after.mergePredicate().enabled();
    if (enabled != before.mergePredicate().enabled()) {
      return enabled ? "Predicate on" : "Predicate off";
    }
    return after.flushInterval().equals(before.flushInterval())
        ? "Settings changed"
        : "Interval changed";
  }

  private static double seconds(Instant instant) {
    return instant.toEpochMilli() / 1000.0;
  }
}
