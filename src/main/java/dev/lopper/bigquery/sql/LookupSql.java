package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The queries that find staged keys in their target. Null partitions mean all of it. */
public final class LookupSql {
  public static final Column HOLDS = Column.of(Column.OWN_PREFIX + "holds", Type.BOOL);

  /** What {@link #test} gives. */
  public static final Columns TESTED = Columns.of(List.of(Staging.NUMBER, HOLDS));

  private final StagedJoin join;

  public LookupSql(StagedJoin join) {
    this.join = join;
  }

  /** Gives the row's number, and its partition value if there is one, for each uncertain key. */
  public String locate(RowNumbers rows, @Nullable PartitionSet partitions) {
    return select(List.of(), rows, partitions, "NOT " + join.inStaging(Staging.CERTAIN));
  }

  /** Gives the same for every stored row of every key. */
  public String locateAll(RowNumbers rows, @Nullable PartitionSet partitions) {
    return select(List.of(), rows, partitions, null);
  }

  /** Gives only the number of each row that cannot become a new one, if its key is stored. */
  public String findUninsertable(RowNumbers rows, @Nullable PartitionSet partitions) {
    return "SELECT "
        + join.inStaging(Staging.NUMBER)
        + from(rows, partitions, "NOT " + join.inStaging(Staging.INSERTABLE));
  }

  /** Gives the row's number, and whether a condition holds, for every stored row of every key. */
  public String test(String condition, RowNumbers rows, @Nullable PartitionSet partitions) {
    return "SELECT %s, %s AS %s%s"
        .formatted(
            join.inStaging(Staging.NUMBER),
            condition,
            Sql.name(HOLDS.name()),
            from(rows, partitions, null));
  }

  /** Like {@link #locateAll}, followed by the stored values of some columns. */
  public String read(List<Column> columns, @Nullable PartitionSet partitions) {
    return select(columns, join.staging().all(), partitions, null);
  }

  /** Reads what a look-up would of the target, and no staging table: made for dry runs. */
  public String measure(PartitionSet partitions) {
    return ScanSql.of(join.target(), join.key(), partitions);
  }

  private String select(
      List<Column> columns,
      RowNumbers rows,
      @Nullable PartitionSet partitions,
      @Nullable String condition) {
    List<String> selected = new ArrayList<>(List.of(join.inStaging(Staging.NUMBER)));
    Partitioning partitioning = join.target().partitioning();
    if (partitioning != null) {
      String column = join.inTarget().column(partitioning.column());
      selected.add(column + " AS " + Sql.name(Column.OWN_PREFIX + "partition"));
    }
    for (Column column : columns) {
      selected.add(
          column.named(Column.DELETED_AT.name()) && join.metadata().deleted() != null
              ? join.inTarget().softDeletes().markedAt() + " AS " + SoftDeleteSql.COLUMN
              : join.inTarget().column(column.name()));
    }
    return "SELECT " + String.join(", ", selected) + from(rows, partitions, condition);
  }

  private String from(
      RowNumbers rows, @Nullable PartitionSet partitions, @Nullable String condition) {
    List<String> conditions = new ArrayList<>(join.inTarget().filter(partitions).stream().toList());
    if (condition != null) {
      conditions.add(condition);
    }
    return "\nFROM %s\nJOIN %s ON %s%s"
        .formatted(
            join.inTarget().from(),
            join.stagedRows(rows),
            join.keysMatch(),
            conditions.isEmpty() ? "" : "\nWHERE " + String.join("\n  AND ", conditions));
  }
}
