package dev.lopper.source;

import dev.lopper.table.ReplicatedTable;

/**
 * The operations that a running source may need. They are asked for in its commit and not queued
 * for later, so that no merge, edit or deletion can come between its position and their start.
 */
public interface CopyRequests {
  /** A copy that has already begun may be out of date, so it starts over, or another follows it. */
  void requestBackfill(ReplicatedTable table, String reason);

  /** Locks and reserves the table, even while another operation runs, for its snapshot's rows. */
  void requestSnapshotLoad(ReplicatedTable table);
}
