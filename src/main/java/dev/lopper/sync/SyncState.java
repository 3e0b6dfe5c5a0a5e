package dev.lopper.sync;

/** Where a sync stands, or one of its tables. Stored by name. */
public enum SyncState {
  RUNNING,
  DONE,
  FAILED
}
