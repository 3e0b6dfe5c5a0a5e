package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All the SQL that reads or writes the marks of a target's deleted rows. Lopper sets both the time
 * and the user's flag, but a row that another tool has deleted has only the flag.
 */
record SoftDeleteSql(AliasedTable target) {
  static final String COLUMN = Sql.name(Column.DELETED_AT.name());
  static final String NOT_DELETED = "CAST(NULL AS TIMESTAMP)";

  /** A target keeps the column after its deletes have been made hard. */
  boolean hasColumn() {
    return target.table().column(Column.DELETED_AT.name()).isPresent();
  }

  /** Leaves out the marked rows, if the target can have any. */
  Optional<String> alive() {
    return hasColumn() ? Optional.of(markedAt() + " IS NULL") : Optional.empty();
  }

  String marked() {
    return markedAt() + " IS NOT NULL";
  }

  String aliveOrMarkedAt(String time) {
    return "(%s IS NULL OR %s = %s)".formatted(markedAt(), stored(), time);
  }

  /** NULL for a live row, and 1970 for one that has only the flag. */
  String markedAt() {
    String flag = target.metadata().deleted();
    return flag == null
        ? stored()
        : "COALESCE(%s, IF(%s, TIMESTAMP '1970-01-01', NULL))"
            .formatted(stored(), target.column(flag));
  }

  static String assign(String time) {
    return COLUMN + " = " + time;
  }

  /** The items of a SET clause that marks a row. */
  String mark(String time, @Nullable String committedAt) {
    List<String> assignments = new ArrayList<>(List.of(assign(time)));
    assignments.addAll(Sql.assignments(target.metadataValues(committedAt, "TRUE")));
    return String.join(", ", assignments);
  }

  /** The same, but an earlier mark keeps its time. */
  String markOnce(@Nullable String committedAt) {
    return mark("COALESCE(%s, %s)".formatted(stored(), Sql.NOW), committedAt);
  }

  String update(String time, @Nullable String committedAt, String whereClause) {
    return "UPDATE " + target.from() + " SET " + mark(time, committedAt) + whereClause;
  }

  private String stored() {
    return target.column(Column.DELETED_AT.name());
  }
}
