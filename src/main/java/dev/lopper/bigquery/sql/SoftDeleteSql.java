package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import java.util.Optional;

/** All the SQL that reads or writes the column in which a target marks its deleted rows. */
record SoftDeleteSql(AliasedTable target) {
  static final String COLUMN = Sql.name(Column.DELETED_AT.name());
  static final String NOW = "CURRENT_TIMESTAMP()";
  static final String NOT_DELETED = "CAST(NULL AS TIMESTAMP)";

  /** A target keeps the column after its deletes have been made hard. */
  boolean hasColumn() {
    return target.table().column(Column.DELETED_AT.name()).isPresent();
  }

  /** Leaves out the marked rows, if the target can have any. */
  Optional<String> alive() {
    return hasColumn() ? Optional.of(stored() + " IS NULL") : Optional.empty();
  }

  String marked() {
    return stored() + " IS NOT NULL";
  }

  String aliveOrMarkedAt(String time) {
    return "(%s IS NULL OR %s = %s)".formatted(stored(), stored(), time);
  }

  static String assign(String time) {
    return COLUMN + " = " + time;
  }

  /** An assignment that leaves an earlier mark as it is. */
  String markOnce() {
    return assign("COALESCE(%s, %s)".formatted(stored(), NOW));
  }

  String update(String time, String whereClause) {
    return "UPDATE " + target.from() + " SET " + assign(time) + whereClause;
  }

  private String stored() {
    return target.column(Column.DELETED_AT.name());
  }
}
