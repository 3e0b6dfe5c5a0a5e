package dev.lopper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.Partitioning;
import org.jspecify.annotations.Nullable;

/** Whether merges are pruned, and the partitioning that the table had when that was saved. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record MergePredicate(
    boolean enabled,
    @Nullable String column,
    @Nullable Granularity granularity,
    @Nullable IntegerRange range,
    boolean stable) {

  public static MergePredicate of(
      boolean enabled, @Nullable Partitioning partitioning, boolean stable) {
    return partitioning == null
        ? new MergePredicate(enabled, null, null, null, stable)
        : new MergePredicate(
            enabled,
            partitioning.column(),
            partitioning.granularity(),
            partitioning.range(),
            stable);
  }
}
