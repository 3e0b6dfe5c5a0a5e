package dev.lopper.bigquery.sql;

import dev.lopper.change.Row;

/** What a live view shows of one key that has unmerged changes. */
public record RecentRow(Action action, Row row) {
  /** What becomes of the key's row in the target. */
  public enum Action {
    /** It is not shown. */
    HIDE(0),
    /** This row is shown in its place. */
    REPLACE(1),
    /** It is shown with the values that this row has, which leave its partition column as it is. */
    AMEND(2);

    private final int code;

    Action(int code) {
      this.code = code;
    }

    /** As stored in BigQuery. */
    int code() {
      return code;
    }
  }
}
