package dev.lopper.source;

import dev.lopper.schema.Column;
import dev.lopper.table.ReplicatedTable;
import java.util.List;

/**
 * The operations that a running source may need. They are asked for in its commit and not queued
 * for later, so that no merge, edit or deletion can come between its position and their start.
 */
public interface CopyRequests {
  /** A copy that has already begun may be out of date, so it starts over, or another follows it. */
  void requestBackfill(ReplicatedTable table, String reason);

  /** Locks and reserves the table, even while another operation runs, for its snapshot's rows. */
  void requestSnapshotLoad(ReplicatedTable table);

  /** It starts before any other operation that is queued. */
  void requestMigration(ReplicatedTable table, Migration migration);

  void requestRecopy(ReplicatedTable table, CopyNeed need);

  /** Stops the copies whose columns or key are out of date. A backfill is queued again. */
  void interruptCopies(ReplicatedTable table);

  /** Starts the operations that waited for a migration. */
  void startQueued(ReplicatedTable table);

  /** Locks and reserves the table, so that these columns are widened before the next merge. */
  void requestWidening(ReplicatedTable table, List<Column> columns);
}
