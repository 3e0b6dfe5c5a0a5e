package dev.lopper.bigquery.sql;

import dev.lopper.change.Row;
import dev.lopper.schema.Value;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One key's row in a staging table, and what a MERGE may do with it.
 *
 * @param writes whether it has values to write; a delete that has none leaves the row's alone
 * @param deletes whether the key ends deleted
 * @param insertable whether it becomes a new row if its key is not in the target
 * @param certain whether its key cannot live in a partition other than those that it names
 * @param markedEarly whether a mark of deletion on its stored row is of a later delete
 * @param committedAt null if it is not known, or not wanted
 */
public record StagedRow(
    Row row,
    boolean writes,
    boolean deletes,
    boolean insertable,
    boolean certain,
    boolean markedEarly,
    @Nullable Instant committedAt) {
  public StagedRow(
      Row row,
      boolean writes,
      boolean deletes,
      boolean insertable,
      boolean certain,
      boolean markedEarly) {
    this(row, writes, deletes, insertable, certain, markedEarly, null);
  }

  /** A withheld value shows that the row was alive, whatever a backfill has marked since. */
  boolean keepsEvenIfMarked(int position) {
    Value value = row.get(position);
    return value == Value.WITHHELD || (markedEarly && !value.known());
  }
}
