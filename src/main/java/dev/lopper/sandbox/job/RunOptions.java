package dev.lopper.sandbox.job;

/**
 * How one job runs. Only a fault changes these.
 *
 * @param rowLimit the most rows that it inserts, updates or deletes; the other writes are dropped
 */
record RunOptions(boolean prunes, long rowLimit, boolean masks, boolean countsUnchanged) {
  static final RunOptions NORMAL = new RunOptions(true, Long.MAX_VALUE, false, true);

  boolean dropsWrites() {
    return rowLimit != NORMAL.rowLimit;
  }

  /** The rows of a query that are written. */
  String limited(String query) {
    return dropsWrites() ? "FROM (%s) LIMIT %d".formatted(query, rowLimit) : query;
  }
}
