package dev.lopper.operation;

import dev.lopper.table.Precondition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableRequest;

/** How an operation changes its table's settings. */
public interface SettingsUpdates {
  /** Saves settings that fit the target as it is. It creates, alters and copies nothing. */
  ReplicatedTable saveSettingsOnly(String name, TableRequest request, Precondition precondition);
}
