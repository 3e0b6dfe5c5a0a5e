package dev.lopper.source;

import dev.lopper.schema.RowRange;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a source has changed without sending a change, and that must be copied again.
 *
 * @param whole whether any row may differ
 * @param gained where rows have appeared
 * @param lost where rows may have gone, as with a dropped partition
 * @param formerTable the connector's name for the table that another has replaced
 * @param laterWrites how many rows may have been written under rewritten keys since
 */
public record CopyNeed(
    List<String> reasons,
    boolean whole,
    List<RowRange> gained,
    List<RowRange> lost,
    AbsentKeys absentKeys,
    @Nullable String formerTable,
    long laterWrites) {

  public static final CopyNeed NONE =
      new CopyNeed(List.of(), false, List.of(), List.of(), AbsentKeys.KEPT, null, 0);

  /** Why the target may have keys that the source lacks, outside {@code lost}. */
  public enum AbsentKeys {
    /** They are the target's own, since every delete was captured. */
    KEPT,
    /** The rows may have been given other keys. */
    REKEYED,
    /** Deletes may have been missed. */
    MISSED,
    /** They were in a table that another has replaced. */
    REPLACED
  }

  public static CopyNeed ofValues(String reason) {
    return ofRows(reason, AbsentKeys.KEPT, null);
  }

  public static CopyNeed ofRows(String reason, AbsentKeys absentKeys, @Nullable String former) {
    return new CopyNeed(List.of(reason), true, List.of(), List.of(), absentKeys, former, 0);
  }

  public static CopyNeed ofRanges(String reason, List<RowRange> gained, List<RowRange> lost) {
    return new CopyNeed(List.of(reason), false, gained, lost, AbsentKeys.KEPT, null, 0);
  }

  public boolean none() {
    return reasons.isEmpty();
  }

  public CopyNeed plus(CopyNeed other) {
    AbsentKeys absent = Collections.max(List.of(absentKeys, other.absentKeys));
    // A former table's keys are the target's only if nothing else has come between the two.
    String former =
        absentKeys == AbsentKeys.KEPT
            ? other.formerTable
            : other.absentKeys == AbsentKeys.KEPT ? formerTable : null;
    return new CopyNeed(
        union(reasons, other.reasons),
        whole || other.whole,
        union(gained, other.gained),
        union(lost, other.lost),
        absent,
        former,
        laterWrites + other.laterWrites);
  }

  public CopyNeed renamed(UnaryOperator<String> newName) {
    return new CopyNeed(
        reasons,
        whole,
        gained.stream().map(range -> range.renamed(newName)).toList(),
        lost.stream().map(range -> range.renamed(newName)).toList(),
        absentKeys,
        formerTable,
        laterWrites);
  }

  public CopyNeed plusWrites(long writes) {
    return new CopyNeed(
        reasons, whole, gained, lost, absentKeys, formerTable, laterWrites + writes);
  }

  private static <T> List<T> union(List<T> some, List<T> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().toList();
  }
}
