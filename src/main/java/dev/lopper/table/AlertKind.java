package dev.lopper.table;

/** What a table's owner should know of, though its changes still flow. Stored by name. */
public enum AlertKind {
  INSERTS_NOT_NEW,
  TRUNCATE_IGNORED,
  DELETE_DISCARDED,
  /** A source has adopted a filled target, and may still send inserts that it holds. */
  CATCHING_UP,
  COLUMN_NOT_STABLE,
  DUPLICATE_KEYS,
  DIFFERS_FROM_SOURCE,
  NOT_PRUNED,
  COSTLY_MERGE,
  PARTITIONING_CHANGED,
  TARGET_RECREATED,
  NEAR_PARTITION_LIMIT,
  EXPIRED_PARTITION,
  INTERVAL_STRETCHED,
  JSON_ROUNDED,
  INBOX_NEARLY_FULL,
  SCHEMA_CHANGED,
  NEEDS_BACKFILL,
  IDEMPOTENCY_KEY_REUSED;

  /** While such an alert stands, an inserted key may already have a row. */
  public boolean suspendsTrustInInserts() {
    return this == INSERTS_NOT_NEW
        || this == TRUNCATE_IGNORED
        || this == DELETE_DISCARDED
        || this == CATCHING_UP
        || this == NEEDS_BACKFILL;
  }
}
