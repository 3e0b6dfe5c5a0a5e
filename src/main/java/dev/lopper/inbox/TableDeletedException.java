package dev.lopper.inbox;

/** A table was deleted while its changes were on their way to the inbox. */
public final class TableDeletedException extends RuntimeException {
  public TableDeletedException() {
    super("The table has been deleted.");
  }
}
