package dev.lopper.merge.prune;

import dev.lopper.change.Deletes;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.TableSettings;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * All that a flush's statements depend on besides its changes. It is stored before the first job,
 * so that whoever takes the flush over writes the same SQL.
 *
 * @param trustInserts whether this flush relies on the assumption that an inserted key is new
 * @param stable whether it relies on the assumption that a key keeps its partition value
 * @param keysInDoubt whether a key may have several rows, so that counts cannot be relied on
 * @param formerRowsKnown whether an earlier flush has read the {@link OldKeyRows}. The name is
 *     stored
 * @param indexVersion that of the key index which places the keys; null if none does
 * @param batchTime the same for every flush of these changes, and different for any other
 */
public record FlushPlan(
    TableSettings settings,
    long settingsVersion,
    LiveTable live,
    boolean trustInserts,
    boolean stable,
    boolean keysInDoubt,
    boolean formerRowsKnown,
    @Nullable Long indexVersion,
    Instant madeAt,
    Instant batchTime) {

  public TableDefinition target() {
    return live.definition();
  }

  public Columns columns() {
    return settings.writtenColumns(target());
  }

  /** The partitioning that merges are pruned by; null if they are not pruned. */
  public @Nullable Partitioning pruning() {
    return settings.mergePredicate().enabled() ? target().partitioning() : null;
  }

  /** Rows that were marked stay so after deletes are made hard. */
  boolean holdsSoftDeletes() {
    return target().column(Column.DELETED_AT.name()).isPresent();
  }

  public boolean softDeletes() {
    return settings.deletes() == Deletes.SOFT;
  }
}
