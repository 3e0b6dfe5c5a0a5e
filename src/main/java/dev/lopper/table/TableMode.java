package dev.lopper.table;

/** What a table writes to BigQuery. */
public enum TableMode {
  /** The source's present rows. */
  MIRROR,
  /** Those, and every change in the table's history. */
  HISTORY,
  /** Only the history, which is then the table's target. */
  APPEND
}
