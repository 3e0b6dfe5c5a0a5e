package dev.lopper.bigquery.sql;

import dev.lopper.change.Deletes;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Times;
import dev.lopper.schema.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that write staged rows to their target. Null partitions mean no predicate. */
public final class MergeSql {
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
  private final SoftDeleteSql softDeletes;

  private final String stamp;

  /** {@code batchTime} marks the rows that this batch writes and then deletes softly. */
  public MergeSql(StagedJoin join, Deletes deletes, Instant batchTime) {
    this.stamp = stamp(batchTime);
    this.join = join;
    this.columns = join.staging().source();
    this.soft = deletes == Deletes.SOFT;
    this.softDeletes = join.inTarget().softDeletes();
  }

  public String merge(RowNumbers rows, @Nullable PartitionSet partitions, Inserting inserting) {
    return head(rows, partitions) + matchedClauses() + insertClause(inserting);
  }

  private String matchedClauses() {
    String onDelete =
        soft
            ? "WHEN MATCHED AND NOT %s THEN UPDATE SET %s"
                .formatted(join.inStaging(Staging.WRITES), softDeletes.markOnce(committedAt()))
            : "WHEN MATCHED AND " + join.inStaging(Staging.DELETES) + " THEN DELETE";
    return "\n"
        + onDelete
        + "\nWHEN MATCHED THEN UPDATE SET\n  "
        + String.join(",\n  ", assignments());
  }

  /** Never NULL: whether {@link #merge} would delete a matched row, or change any of its values. */
  public String changesStoredRow() {
    List<String> written = new ArrayList<>(List.of("FALSE"));
    for (Column column : join.valueColumns()) {
      String differs = join.differs(column);
      written.add(
          keep(columns.indexOf(column.name()))
              .map(keep -> "IF(%s, FALSE, %s)".formatted(keep, differs))
              .orElse(differs));
    }
    if (softDeletes.hasColumn()) {
      written.add(
          join.inTarget().column(Column.DELETED_AT.name()) + " IS DISTINCT FROM " + deletedAt());
    }
    String changes =
        "IF(%s, %s, %s)"
            .formatted(
                soft ? "NOT " + join.inStaging(Staging.WRITES) : join.inStaging(Staging.DELETES),
                soft ? join.inTarget().column(Column.DELETED_AT.name()) + " IS NULL" : "TRUE",
                String.join("\n  OR ", written));
    return "(" + changes + changesMetadata() + ")";
  }

  /** A time that is taken from the clock differs at every write, and so tells nothing. */
  private String changesMetadata() {
    AliasedTable stored = join.inTarget();
    String flag = stored.metadata().deleted();
    String time = stored.metadata().committedAt();
    String sql =
        flag == null
            ? ""
            : " OR %s IS DISTINCT FROM %s"
                .formatted(stored.column(flag), join.inStaging(Staging.DELETES));
    return time == null || !join.staging().hasCommitTimes()
        ? sql
        : sql
            + " OR (%1$s IS NOT NULL AND %2$s IS DISTINCT FROM %1$s)"
                .formatted(join.inStaging(Staging.COMMITTED_AT), stored.column(time));
  }

  /** With no matched clause, BigQuery reads only the key and partition columns. */
  public String insertAbsent(RowNumbers rows, PartitionSet partitions) {
    return head(rows, partitions) + insertClause(Inserting.ALL);
  }

  /** Reads nothing of the target, for keys that are already known not to be in it. */
  public String insert(RowNumbers rows) {
    return "INSERT INTO %s %s\nSELECT %s\nFROM %s\nWHERE %s"
        .formatted(
            Sql.name(join.target().name()),
            Sql.list(insertedNames()),
            String.join(", ", insertedValues()),
            join.stagedRows(rows),
            join.inStaging(Staging.INSERTABLE));
  }

  public static String truncate(TableDefinition target) {
    return "TRUNCATE TABLE " + Sql.name(target.name());
  }

  /** A soft truncate. It has the batch's own stamp, since the batch's earlier writes come after. */
  public static String markAll(
      TableDefinition target,
      MetadataColumns metadata,
      @Nullable PartitionSet partitions,
      Instant batchTime,
      @Nullable Instant committedAt) {
    AliasedTable rows = AliasedTable.target(target, metadata);
    SoftDeleteSql softDeletes = rows.softDeletes();
    return softDeletes.update(
        stamp(batchTime),
        committedAt == null ? null : stamp(committedAt),
        AliasedTable.where(Stream.of(softDeletes.alive(), rows.filter(partitions))));
  }

  private static String stamp(Instant batchTime) {
    return Sql.literal(Type.TIMESTAMP, Times.format(batchTime));
  }

  private String head(RowNumbers rows, @Nullable PartitionSet partitions) {
    return "MERGE INTO %s\nUSING %s\nON %s%s"
        .formatted(
            join.inTarget().from(),
            join.stagedRows(rows),
            join.keysMatch(),
            join.inTarget().filter(partitions).map(filter -> "\n  AND " + filter).orElse(""));
  }

  private String insertClause(Inserting inserting) {
    if (inserting == Inserting.NONE) {
      return "";
    }
    return "\nWHEN NOT MATCHED AND %s%s THEN\n  INSERT %s\n  VALUES %s"
        .formatted(
            join.inStaging(Staging.INSERTABLE),
            inserting == Inserting.CERTAIN ? " AND " + join.inStaging(Staging.CERTAIN) : "",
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
    if (softDeletes.hasColumn()) {
      assignments.add(SoftDeleteSql.assign(deletedAt()));
    }
    assignments.addAll(Sql.assignments(metadataValues()));
    return assignments;
  }

  private String updatedValue(int position) {
    Column column = columns.get(position);
    String staged = join.stagedValue(column);
    return keep(position)
        .map(
            keep -> "IF(%s, %s, %s)".formatted(keep, join.inTarget().column(column.name()), staged))
        .orElse(staged);
  }

  /** When a column keeps its stored value, if it ever does. */
  private Optional<String> keep(int position) {
    if (!join.staging().sometimesKept(position)) {
      return Optional.empty();
    }
    String flag = join.inStaging(Staging.keepFlag(position));
    String keep = flag;
    // After a delete, unsent means NULL, which is what the staging table then holds.
    if (softDeletes.hasColumn() && !columns.get(position).required()) {
      // A delete with this batch's own stamp does not count: the batch may be applied twice.
      keep += " AND " + softDeletes.aliveOrMarkedAt(stamp);
    }
    if (join.staging().keptIfMarked(position)) {
      keep = flag + " IS NULL OR " + keep;
    }
    return Optional.of(keep);
  }

  private Map<String, String> metadataValues() {
    return join.inTarget()
        .metadataValues(committedAt(), soft ? join.inStaging(Staging.DELETES) : "FALSE");
  }

  private @Nullable String committedAt() {
    return join.staging().hasCommitTimes()
        ? "COALESCE(%s, %s)".formatted(join.inStaging(Staging.COMMITTED_AT), Sql.NOW)
        : null;
  }

  private String deletedAt() {
    return soft
        ? "IF(%s, %s, %s)"
            .formatted(join.inStaging(Staging.DELETES), stamp, SoftDeleteSql.NOT_DELETED)
        : SoftDeleteSql.NOT_DELETED;
  }

  private List<String> insertedNames() {
    List<String> names = new ArrayList<>();
    columns.list().forEach(column -> names.add(Sql.name(column.name())));
    if (soft) {
      names.add(SoftDeleteSql.COLUMN);
    }
    names.addAll(metadataValues().keySet());
    return names;
  }

  private List<String> insertedValues() {
    List<String> values = new ArrayList<>();
    columns.list().forEach(column -> values.add(join.stagedValue(column)));
    if (soft) {
      values.add(deletedAt());
    }
    values.addAll(metadataValues().values());
    return values;
  }
}
