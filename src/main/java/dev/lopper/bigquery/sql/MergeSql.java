package dev.lopper.bigquery.sql;

import dev.lopper.change.Deletes;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Times;
import dev.lopper.schema.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that write staged rows to their target. Null partitions mean no predicate. */
public final class MergeSql {
  private static final String NO_TIME = "CAST(NULL AS TIMESTAMP)";

  /** Which of the rows that match nothing a MERGE inserts. */
  public enum Inserting {
    NONE,
    /** Those whose key cannot live outside the predicate. */
    CERTAIN,
    ALL
  }

  private final StagedJoin join;
  private final Columns columns;
  private final boolean soft;
  private final boolean hasDeletedAt;

  private final String stamp;

  /** {@code batchTime} marks the rows that this batch writes and then deletes softly. */
  public MergeSql(StagedJoin join, Deletes deletes, Instant batchTime) {
    this.stamp = stamp(batchTime);
    this.join = join;
    this.columns = join.staging().source();
    this.soft = deletes == Deletes.SOFT;
    this.hasDeletedAt = join.target().column(Column.DELETED_AT.name()).isPresent();
  }

  public String merge(RowNumbers rows, @Nullable PartitionSet partitions, Inserting inserting) {
    return head(rows, partitions) + matchedClauses() + insertClause(inserting);
  }

  /** Meets only the keys that a look-up would seek, so that its count is theirs alone. */
  public String mergeUncertain(RowNumbers rows, PartitionSet partitions) {
    return head(rows, partitions)
        + "\n  AND NOT "
        + join.inSource(Staging.CERTAIN)
        + matchedClauses();
  }

  private String matchedClauses() {
    String onDelete =
        soft
            ? "WHEN MATCHED AND NOT %s THEN UPDATE SET %s = COALESCE(%s, CURRENT_TIMESTAMP())"
                .formatted(
                    join.inSource(Staging.WRITES),
                    Sql.name(Column.DELETED_AT.name()),
                    join.inTarget().column(Column.DELETED_AT.name()))
            : "WHEN MATCHED AND " + join.inSource(Staging.DELETES) + " THEN DELETE";
    return "\n"
        + onDelete
        + "\nWHEN MATCHED THEN UPDATE SET\n  "
        + String.join(",\n  ", assignments());
  }

  /** With no matched clause, BigQuery reads only the key and partition columns. */
  public String insertAbsent(RowNumbers rows, PartitionSet partitions) {
    return head(rows, partitions) + insertClause(Inserting.ALL);
  }

  /** Reads nothing of the target, for keys that are already known to be nowhere in it. */
  public String insert(RowNumbers rows) {
    return "INSERT INTO %s %s\nSELECT %s\nFROM %s\nWHERE %s"
        .formatted(
            Sql.name(join.target().name()),
            Sql.list(insertedNames()),
            String.join(", ", insertedValues()),
            join.aliasedSource(rows),
            join.inSource(Staging.INSERTABLE));
  }

  public static String truncate(TableDefinition target) {
    return "TRUNCATE TABLE " + Sql.name(target.name());
  }

  /** A soft truncate. It has the batch's own stamp, since the batch's earlier writes come after. */
  public static String markAll(
      TableDefinition target, @Nullable PartitionSet partitions, Instant batchTime) {
    AliasedTable rows = AliasedTable.target(target);
    return "UPDATE %s SET %s = %s%s"
        .formatted(
            rows.from(),
            Sql.name(Column.DELETED_AT.name()),
            stamp(batchTime),
            AliasedTable.where(Stream.of(rows.alive(), rows.filter(partitions))));
  }

  private static String stamp(Instant batchTime) {
    return Sql.literal(Type.TIMESTAMP, Times.format(batchTime));
  }

  private String head(RowNumbers rows, @Nullable PartitionSet partitions) {
    return "MERGE INTO %s\nUSING %s\nON %s%s"
        .formatted(
            join.inTarget().from(),
            join.aliasedSource(rows),
            join.keysMatch(),
            join.inTarget().filter(partitions).map(filter -> "\n  AND " + filter).orElse(""));
  }

  private String insertClause(Inserting inserting) {
    if (inserting == Inserting.NONE) {
      return "";
    }
    return "\nWHEN NOT MATCHED AND %s%s THEN\n  INSERT %s\n  VALUES %s"
        .formatted(
            join.inSource(Staging.INSERTABLE),
            inserting == Inserting.CERTAIN ? " AND " + join.inSource(Staging.CERTAIN) : "",
            Sql.list(insertedNames()),
            Sql.list(insertedValues()));
  }

  private List<String> assignments() {
    List<String> assignments = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      // An UPDATE must set something, even in a table that is all key.
      if (join.key().stream().noneMatch(column::named) || columns.size() == join.key().size()) {
        assignments.add(Sql.name(column.name()) + " = " + updatedValue(i));
      }
    }
    if (hasDeletedAt) {
      assignments.add(Sql.name(Column.DELETED_AT.name()) + " = " + deletedAt());
    }
    return assignments;
  }

  private String updatedValue(int position) {
    if (!join.staging().sometimesKept(position)) {
      return stagedValue(position);
    }
    Column column = columns.get(position);
    String flag = join.inSource(Staging.keepFlag(position));
    String keep = flag;
    // After a delete, unsent means NULL, which is what the staging table then holds.
    if (hasDeletedAt && !column.required()) {
      // A delete with this batch's own stamp does not count: the batch may be applied twice.
      String deletedAt = join.inTarget().column(Column.DELETED_AT.name());
      keep += " AND (%s IS NULL OR %s = %s)".formatted(deletedAt, deletedAt, stamp);
    }
    if (join.staging().keptIfMarked(position)) {
      keep = flag + " IS NULL OR " + keep;
    }
    return "IF(%s, %s, %s)"
        .formatted(keep, join.inTarget().column(column.name()), stagedValue(position));
  }

  private String stagedValue(int position) {
    return Staging.restored(
        columns.get(position), join.inSource(join.staging().valueColumn(position)));
  }

  private String deletedAt() {
    return soft
        ? "IF(%s, %s, %s)".formatted(join.inSource(Staging.DELETES), stamp, NO_TIME)
        : NO_TIME;
  }

  private List<String> insertedNames() {
    List<String> names = new ArrayList<>();
    columns.list().forEach(column -> names.add(Sql.name(column.name())));
    if (soft) {
      names.add(Sql.name(Column.DELETED_AT.name()));
    }
    return names;
  }

  private List<String> insertedValues() {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      values.add(stagedValue(i));
    }
    if (soft) {
      values.add(deletedAt());
    }
    return values;
  }
}
