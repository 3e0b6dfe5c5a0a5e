package dev.lopper.monitoring;

/** Why a table needs someone to look at it, the most urgent first. */
public enum Attention {
  HELD,
  /** Its source has lost changes, and waits for a user. */
  SOURCE_NEEDS_RESYNC,
  /** Its source cannot be read, and is being tried again. */
  SOURCE_FAILING,
  /** Its last attempt failed, and it is being retried. */
  FAILING,
  /** Its target is behind the source by well over the table's interval. */
  LATE,
  QUARANTINE,
  ALERT
}
