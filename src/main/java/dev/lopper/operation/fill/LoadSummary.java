package dev.lopper.operation.fill;

import dev.lopper.schema.Adjustments;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What some loads put in a staging table.
 *
 * @param first the least ordinal among the rows' ordinary partitions
 * @param last the greatest; they span everything if a load's rows were read by another worker
 * @param adjusted null in a summary that release 0.1.0 stored
 */
public record LoadSummary(long rows, int first, int last, @Nullable Adjustments adjusted) {
  public static final LoadSummary NOTHING = new LoadSummary(0, Integer.MAX_VALUE, 0, null);

  /** Room for the special partitions, and for a load that was read twice while rows changed. */
  private static final int MARGIN = 100;

  static LoadSummary unseen(long rows, Adjustments adjusted) {
    return new LoadSummary(rows, 0, Integer.MAX_VALUE, adjusted);
  }

  public Adjustments adjustments() {
    return Objects.requireNonNullElse(adjusted, Adjustments.NONE);
  }

  LoadSummary reaching(Partition partition) {
    int ordinal = partition.ordinal();
    return !partition.ordinary() || (first <= ordinal && ordinal <= last)
        ? this
        : new LoadSummary(rows, Math.min(first, ordinal), Math.max(last, ordinal), adjusted);
  }

  public LoadSummary plus(LoadSummary other) {
    return new LoadSummary(
        rows + other.rows,
        Math.min(first, other.first),
        Math.max(last, other.last),
        adjustments().plus(other.adjustments()));
  }

  /** If so, a first copy need not pay to count its partitions. */
  boolean surelyFitsOneStatement() {
    return last - first < Partitioning.MAX_MODIFIED_PER_JOB - MARGIN;
  }
}
