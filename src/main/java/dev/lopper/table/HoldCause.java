package dev.lopper.table;

/** Why a table is held, and what ends that besides a resume. Stored by name. */
public enum HoldCause {
  TARGET_MISSING(End.WHEN_GONE),
  KEY_MISSING(End.WHEN_GONE),
  /** The target is not partitioned on the merge predicate's column. */
  PARTITIONING_CHANGED(End.WHEN_GONE),
  TRUNCATE(End.WHEN_GONE),
  UNKNOWN_COLUMNS(End.WHEN_GONE),
  QUARANTINE_FULL(End.WHEN_GONE),
  CANNOT_CAPTURE(End.WHEN_GONE),
  /** BigQuery refuses the credentials, or they lack a permission, or the project is disabled. */
  ACCESS_DENIED(End.WHEN_A_FLUSH_SUCCEEDS),
  BYTES_LIMIT(End.WHEN_A_FLUSH_SUCCEEDS),
  /** BigQuery refused a job for another reason that waiting does not remove. */
  JOB_REFUSED(End.WHEN_A_FLUSH_SUCCEEDS),
  OPERATION_FAILED(End.WHEN_GONE),
  ROW_COUNT_MISMATCH(End.ON_RESUME),
  REPEATED_FAILURE(End.ON_RESUME),
  /** Also ends when {@code onSchemaChange} is no longer {@code HOLD}. */
  SCHEMA_CHANGED(End.ON_RESUME),
  /** A change of the source's columns broke the key, which no setting lets pass. */
  SOURCE_KEY_CHANGED(End.ON_RESUME),
  /** Messages left a Kafka topic before they were read. */
  TOPIC_GAP(End.ON_RESUME);

  /** How a hold ends. A resume ends any. */
  public enum End {
    /** Lopper can see that the cause is gone. */
    WHEN_GONE,
    /** Only trying can tell, so a flush is let through now and then while the table stays held. */
    WHEN_A_FLUSH_SUCCEEDS,
    /** A user must decide. */
    ON_RESUME
  }

  private final End end;

  HoldCause(End end) {
    this.end = end;
  }

  public End end() {
    return end;
  }
}
