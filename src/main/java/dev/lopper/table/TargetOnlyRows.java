package dev.lopper.table;

/** What becomes of a target's rows whose keys its source lacks. */
public enum TargetOnlyRows {
  KEEP,
  /** With soft deletes, they are marked. */
  DELETE
}
