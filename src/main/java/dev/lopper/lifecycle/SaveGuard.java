package dev.lopper.lifecycle;

import dev.lopper.schema.LiveTable;

/** Refuses a save, by throwing, for what has happened since its review. */
public interface SaveGuard {
  SaveGuard NONE = new SaveGuard() {};

  /** For a target or a history that the save would have created, before it is changed. */
  default void checkExisting(LiveTable table) {}

  /** In the save's transaction, while no other table can be saved or deleted. */
  default void checkBeforeCommit() {}
}
