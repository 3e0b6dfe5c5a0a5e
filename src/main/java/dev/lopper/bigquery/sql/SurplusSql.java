package dev.lopper.bigquery.sql;

import dev.lopper.change.Deletes;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.RowRange;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements about a target's rows whose keys are in none of some staging tables.
 *
 * @param ranges if there are any, only the rows in one of them are meant
 * @param except the rows in any of these are not meant
 * @param among if there is one, only the rows whose keys it has are meant
 */
public record SurplusSql(
    List<StagedJoin> joins,
    Deletes deletes,
    List<RowRange> ranges,
    List<RowRange> except,
    @Nullable StagedJoin among) {

  /** Gives {@link CountSql#RESULT} for the rows that {@link #remove} would change. */
  public String count() {
    return CountSql.grouped(target(), target().from() + where(null));
  }

  /** Deletes or marks those in some partitions, or with null in all. */
  public String remove(@Nullable PartitionSet partitions) {
    return deletes == Deletes.SOFT
        ? target().softDeletes().update(Sql.NOW, null, where(partitions))
        : "DELETE FROM " + target().from() + where(partitions);
  }

  private String where(@Nullable PartitionSet partitions) {
    Optional<String> unmarked =
        target().softDeletes().alive().filter(alive -> deletes == Deletes.SOFT);

    return AliasedTable.where(
        Stream.concat(
            Stream.of(
                target().filter(partitions),
                unmarked,
                inAnyOf(ranges),
                inAnyOf(except).map(within -> "NOT COALESCE(" + within + ", FALSE)"),
                Optional.ofNullable(among).map(SurplusSql::has)),
            joins.stream().map(join -> Optional.of("NOT " + has(join)))));
  }

  private Optional<String> inAnyOf(List<RowRange> some) {
    return some.isEmpty()
        ? Optional.empty()
        : Optional.of(RowRange.anyOf(some, target()::column, Sql::literal));
  }

  private static String has(StagedJoin join) {
    return "EXISTS (SELECT 1 FROM %s WHERE %s)".formatted(join.loadedRows(), join.keysMatch());
  }

  private AliasedTable target() {
    return joins.get(0).inTarget();
  }
}
