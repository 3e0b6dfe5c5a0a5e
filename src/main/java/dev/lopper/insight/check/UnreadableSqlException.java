package dev.lopper.insight.check;

/** SQL that the check cannot follow, though BigQuery may. */
final class UnreadableSqlException extends RuntimeException {
  UnreadableSqlException(String why) {
    super(why, null, false, false);
  }
}
