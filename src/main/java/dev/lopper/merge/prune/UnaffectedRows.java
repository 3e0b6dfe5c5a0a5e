package dev.lopper.merge.prune;

import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.schema.PartitionSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for the staged rows that no statement affected. Only one reason is good: the change
 * cannot make a new row, and a look-up shows that its key is not in the target.
 */
record UnaffectedRows(MergeTarget target, MergeReport report, RowCounts counts) {

  /**
   * Holds the table if a write is missing. False if the statements affected more rows than can be
   * explained, so that their counts prove nothing.
   *
   * @param unsearched the partitions that no look-up has read; null for all
   * @param found the rows that were found in the others, and merged there
   */
  boolean explain(
      BatchPart part, RowCountGap missed, @Nullable PartitionSet unsearched, Set<Integer> found) {
    if (missed.keys() == 0) {
      return true;
    }
    RowNumbers rows = part.rows();
    List<Integer> suspects =
        IntStream.rangeClosed(rows.first(), rows.last())
            .filter(number -> !part.row(number).insertable() && !found.contains(number))
            .filter(number -> (part.row(number).removes() ? missed.deletes() : missed.writes()) > 0)
            .boxed()
            .toList();
    Set<Integer> present = suspects.isEmpty() ? Set.of() : present(rows, unsearched);
    long undeleted = present.stream().filter(number -> part.row(number).removes()).count();
    List<KeyPlacement> absent =
        suspects.stream()
            .filter(number -> !present.contains(number))
            .map(part::row)
            .filter(placement -> !placement.removes())
            .toList();
    long unwritten = missed.writes() - absent.size();
    if (undeleted > 0 || unwritten > 0) {
      throw counts.unaccounted(undeleted + Math.max(0, unwritten));
    }
    if (unwritten == 0) {
      absent.forEach(report::notInTarget);
    }
    return unwritten == 0;
  }

  private Set<Integer> present(RowNumbers rows, @Nullable PartitionSet unsearched) {
    if (unsearched != null && unsearched.empty()) {
      return Set.of();
    }
    return target.lookUp(MergeTarget.Keys.NOT_INSERTABLE, rows, unsearched).stream()
        .map(MergeTarget.Match::number)
        .collect(Collectors.toSet());
  }
}
