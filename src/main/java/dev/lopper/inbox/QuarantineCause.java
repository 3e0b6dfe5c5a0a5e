package dev.lopper.inbox;

/** Why an entry is in the quarantine. Unlike its reason, this tells nothing of its row. */
public enum QuarantineCause {
  VALUE_DOES_NOT_FIT("A value does not fit its column."),
  REJECTED_BY_BIGQUERY("BigQuery would not load the row."),
  INCOMPLETE_ROW("The change lacks values that its row needs."),
  KEY_MISSING("The change lacks a column of the table's present key."),
  SUPERSEDED(
      "The change lacks a column of the table's present key, and a newer change has replaced its"
          + " values. It will never be written."),
  ORDER_UNKNOWN(
      "The change lacked the table's key while newer ones were merged, and could overwrite them."
          + " It will never be written. Send it again if it still holds, and discard it."),
  UNREADABLE("A message or a source's row could not be read, or does not fit the table."),
  WAITING("It waits for another change to its row."),
  UNCHECKED("BigQuery would not load a group of rows with this one. A retry narrows it down.");

  private final String words;

  QuarantineCause(String words) {
    this.words = words;
  }

  public String words() {
    return words;
  }

  /** Whether nothing is known to be wrong with the change itself. */
  public boolean waits() {
    return this == WAITING || this == UNCHECKED;
  }

  /** Whether the change may yet be written, so that later ones to its row must wait for it. */
  public boolean blocks() {
    return this != SUPERSEDED && this != ORDER_UNKNOWN && this != UNREADABLE;
  }
}
