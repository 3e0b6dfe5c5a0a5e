package dev.lopper.operation;

/** When a user may cancel an operation. Stored by name. */
public enum CancelPolicy {
  /** Stopping leaves the target no worse than it was. */
  ANY_TIME,
  /** Stopping leaves the target part-written, so it is only the way out of a failure. */
  WHEN_HELD,
  /** Stopping would leave no target. */
  NEVER
}
