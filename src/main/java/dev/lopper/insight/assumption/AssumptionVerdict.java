package dev.lopper.insight.assumption;

/** What became of an assumption. Stored by name. */
public enum AssumptionVerdict {
  HOLDS,
  FAILS,
  /** The case could not be provoked, or something else went wrong. */
  INCONCLUSIVE,
  /** Lopper does not depend on the answer. */
  NOTED,
  NOT_CHECKED
}
