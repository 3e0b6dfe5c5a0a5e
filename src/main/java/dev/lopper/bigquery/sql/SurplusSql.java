package dev.lopper.bigquery.sql;

import dev.lopper.change.Deletes;
import dev.lopper.schema.PartitionSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements about a target's rows whose keys are in none of some staging tables. */
public record SurplusSql(List<StagedJoin> joins, Deletes deletes) {

  /** Gives {@link CountSql#RESULT} for the rows that {@link #remove} would change. */
  public String count() {
    return CountSql.grouped(target(), target().from() + where(null));
  }

  /** Deletes or marks those in some partitions, or with null in all. */
  public String remove(@Nullable PartitionSet partitions) {
    return deletes == Deletes.SOFT
        ? target().softDeletes().update(SoftDeleteSql.NOW, where(partitions))
        : "DELETE FROM " + target().from() + where(partitions);
  }

  private String where(@Nullable PartitionSet partitions) {
    Optional<String> unmarked =
        target().softDeletes().alive().filter(alive -> deletes == Deletes.SOFT);
    return AliasedTable.where(
        Stream.concat(
            Stream.of(target().filter(partitions), unmarked),
            joins.stream().map(SurplusSql::lacks).map(Optional::of)));
  }

  private static String lacks(StagedJoin join) {
    return "NOT EXISTS (SELECT 1 FROM %s WHERE %s)"
        .formatted(join.inStaging().from(), join.keysMatch());
  }

  private AliasedTable target() {
    return joins.get(0).inTarget();
  }
}
