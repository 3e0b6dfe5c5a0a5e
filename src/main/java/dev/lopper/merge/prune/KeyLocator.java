package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Finds staged keys in the target, reading only key and partition columns: newest first, in windows
 * that never overlap. Each is at most 1.5 times all before it, so a search reads at most 2.5 times
 * the distance to its last key, and never more than one scan.
 */
public final class KeyLocator {
  private final FlushPlan plan;

  private final MergeTarget target;
  private final MergeReport report;
  private final long firstWindowBytes;

  public KeyLocator(FlushPlan plan, MergeTarget target, MergeReport report, long firstWindowBytes) {
    this.plan = plan;

    this.target = target;
    this.report = report;
    this.firstWindowBytes = firstWindowBytes;
  }

  /**
   * Where each row was found, outside {@code skipped}. It stops as soon as {@code enough} holds.
   */
  NavigableMap<Integer, Partition> seek(
      RowNumbers rows, PartitionSet skipped, Predicate<Map<Integer, Partition>> enough) {
    NavigableMap<Integer, Partition> found = new TreeMap<>();
    PartitionSet unread = partitioning().all().minus(skipped);
    long bytesAtStart = target.bytesProcessed();
    while (!unread.empty() && !enough.test(found)) {
      PartitionSet window = target.recordedFilterOfNext().orElse(null);
      if (window == null) {
        long bytesRead = target.bytesProcessed() - bytesAtStart;
        window = choose(unread, skipped, Math.max(firstWindowBytes, bytesRead * 3 / 2));
      }
      for (MergeTarget.Match match : target.lookUp(MergeTarget.Keys.UNCERTAIN, rows, window)) {
        if (found.containsKey(match.number())) {
          report.duplicates();
        }
        found.merge(
            match.number(),
            match.partition(),
            (one, other) -> one.compareTo(other) > 0 ? one : other);
      }
      unread = unread.minus(window);
    }
    return found;
  }

  private PartitionSet choose(PartitionSet unread, PartitionSet skipped, long budget) {
    if (plan.live().bytes() <= budget) {
      return unread;
    }
    try {
      return LookupWindows.next(
          unread,
          budget,
          newest(skipped),
          plan.live().partitions(),
          window -> window.empty() ? 0 : target.estimateLookUp(window));
    } catch (BigQueryFailureException failure) {
      failure.rethrowIfTemporary();
      return unread;
    }
  }

  private Partitioning partitioning() {
    return Objects.requireNonNull(plan.pruning());
  }

  private int newest(PartitionSet named) {
    Partitioning partitioning = partitioning();
    if (!named.runs().isEmpty()) {
      return named.runs().get(named.runs().size() - 1).to() - 1;
    }
    return partitioning.range() != null
        ? partitioning.count() - 1
        : partitioning.partitionAt(plan.madeAt()).ordinal();
  }
}
