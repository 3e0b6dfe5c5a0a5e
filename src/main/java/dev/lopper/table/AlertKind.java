package dev.lopper.table;

/** What a table's owner should know of, though its changes still flow. Stored by name. */
public enum AlertKind {
  INSERTS_NOT_NEW,
  TRUNCATE_IGNORED,
  DELETE_DISCARDED,
  CATCHING_UP,
  COLUMN_NOT_STABLE,
  DUPLICATE_KEYS,
  DIFFERS_FROM_SOURCE,
  NOT_PRUNED,

  /** The key index cannot be used, or must be caught up for most merges. */
  KEY_INDEX_UNUSED,

  COSTLY_MERGE,
  PARTITIONING_CHANGED,
  TARGET_RECREATED,
  /** A pushed table writes to another BigQuery table than the one that has its earlier rows. */
  TARGET_INCOMPLETE,
  NEAR_PARTITION_LIMIT,
  EXPIRED_PARTITION,
  INTERVAL_STRETCHED,
  /** The live view shows the target alone, and each flush merges. */
  LIVE_VIEW_SUSPENDED,
  SLOW_JOB,
  /** Rows cannot be loaded into the history, or it lacks the protection of its target. */
  HISTORY_FAILING,
  /** Raised only by release 0.1.0. */
  JSON_ROUNDED,
  INBOX_NEARLY_FULL,
  SCHEMA_CHANGED,
  NEEDS_BACKFILL,
  /** Raised only by release 0.1.0. */
  IDEMPOTENCY_KEY_REUSED
}
