package dev.lopper.merge.prune;

import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.sql.PartitionChunk;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.merge.prune.MergeTarget.Write;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Merges a part where a count cannot tell which keys were met, as when keys may have several rows.
 * It first finds every row of every key, and so knows how many each statement must change. It is
 * safe on a part that is half applied.
 */
record LocatedMerge(FlushPlan plan, MergeTarget target, MergeReport report, RowCounts counts) {

  /** No key of the part has a row outside {@code scope}; null stands for the whole target. */
  void place(BatchPart part, @Nullable PartitionSet scope) {
    report.indexOutdated();
    Map<Integer, List<Partition>> copies = locate(part, scope);
    if (copies.values().stream().anyMatch(places -> places.size() > 1)) {
      report.duplicates();
    }
    if (copies.size() < part.placements().size()) {
      report.rowsMissed();
    }
    noteFindings(part, copies);
    Partitioning partitioning = plan.target().partitioning();
    for (int first = part.first(); first <= part.rows().last(); ) {
      int end = part.rows().last() + 1;
      int reach = 0;
      if (partitioning != null) {
        PartitionChunk chunk = new PartitionChunk(partitioning);
        end = endOfJob(part, first, copies, chunk);
        reach = chunk.partitions().size();
      }
      write(part, RowNumbers.between(first, end - 1), copies, reach);
      first = end;
    }
  }

  /** The partition of each stored row, by staged row. An unpartitioned table is all NULL. */
  private Map<Integer, List<Partition>> locate(BatchPart part, @Nullable PartitionSet scope) {
    return target.lookUp(MergeTarget.Keys.ALL, part.rows(), scope).stream()
        .collect(
            Collectors.groupingBy(
                MergeTarget.Match::number,
                Collectors.mapping(MergeTarget.Match::partition, Collectors.toList())));
  }

  private void noteFindings(BatchPart part, Map<Integer, List<Partition>> copies) {
    long trustedAndStored =
        copies.keySet().stream().map(part::row).filter(KeyPlacement::knownNew).count();
    if (trustedAndStored > counts.inserted()) {
      report.insertsNotNew("An inserted key was in the table already.");
    }
    for (int number = part.first(); number <= part.rows().last(); number++) {
      KeyPlacement placement = part.row(number);
      List<Partition> places = copies.getOrDefault(number, List.of());
      if (places.isEmpty()) {
        report.notInTarget(placement);
      }
      if (plan.pruning() != null && places.stream().noneMatch(part.named()::contains)) {
        report.located(placement, places);
      }
    }
  }

  /** Splits by key and not by partition, so that no statement meets a row that another moved. */
  private static int endOfJob(
      BatchPart part, int first, Map<Integer, List<Partition>> copies, PartitionChunk chunk) {
    for (int number = first; number <= part.rows().last(); number++) {
      Set<Partition> modified = new HashSet<>(copies.getOrDefault(number, List.of()));
      Partition destination = part.row(number).destination();
      if (destination != null) {
        modified.add(destination);
      }
      if (!chunk.take(modified)) {
        return number;
      }
    }
    return part.rows().last() + 1;
  }

  private void write(
      BatchPart part, RowNumbers rows, Map<Integer, List<Partition>> copies, int reach) {
    List<Partition> stored =
        numbers(rows)
            .mapToObj(n -> copies.getOrDefault(n, List.of()))
            .flatMap(List::stream)
            .toList();
    long expected =
        stored.size()
            + numbers(rows).filter(n -> !copies.containsKey(n) && part.row(n).insertable()).count();
    if (expected == 0) {
      return;
    }
    PartitionSet places = PartitionSet.of(Set.copyOf(stored));
    JobStats job =
        stored.isEmpty()
            ? counts.write(Write.INSERT, rows, null, 0)
            : counts.write(
                Write.MERGE_INSERTING_ALL, rows, plan.pruning() == null ? null : places, reach);
    IntPredicate due = number -> copies.containsKey(number) || part.row(number).insertable();
    if (job.affected() > expected
        || (job.affected() < expected && !counts.allWritten(part, rows, places, due))) {
      throw counts.mismatch(expected, job.affected());
    }
  }

  private static IntStream numbers(RowNumbers rows) {
    return IntStream.rangeClosed(rows.first(), rows.last());
  }
}
