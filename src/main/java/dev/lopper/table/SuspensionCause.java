package dev.lopper.table;

import java.util.Arrays;
import java.util.Optional;

/** Why merges do not rely on an assumption in a table's settings. Stored by name. */
public enum SuspensionCause {
  INSERTS_NOT_NEW(AlertKind.INSERTS_NOT_NEW),
  TRUNCATE_IGNORED(AlertKind.TRUNCATE_IGNORED),
  DELETE_DISCARDED(AlertKind.DELETE_DISCARDED),
  /** A source has adopted a filled target, and may still send inserts that it holds. */
  CATCHING_UP(AlertKind.CATCHING_UP),
  /** Changes were missed, so the target is not known to be complete. */
  NEEDS_BACKFILL(AlertKind.NEEDS_BACKFILL),
  COLUMN_NOT_STABLE(AlertKind.COLUMN_NOT_STABLE);

  private final AlertKind alert;

  SuspensionCause(AlertKind alert) {
    this.alert = alert;
  }

  public static Optional<SuspensionCause> shownAs(AlertKind kind) {
    return Arrays.stream(values()).filter(cause -> cause.alert == kind).findFirst();
  }

  /** The alert that tells of it. */
  public AlertKind alert() {
    return alert;
  }

  /** Whether an inserted key may already have a row. Otherwise rows may change partition. */
  public boolean concernsInserts() {
    return this != COLUMN_NOT_STABLE;
  }
}
