package dev.lopper.operation.repartition;

import dev.lopper.merge.HoldReview;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.MergePredicate;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SettingsBuilder;
import dev.lopper.table.SettingsStore;
import dev.lopper.table.Suspensions;
import dev.lopper.table.TableSettings;
import dev.lopper.table.Tables;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/**
 * Gives a table's settings the partitioning of the copy that has replaced its target. No row
 * changes, so it needs no plan.
 */
@Component
class PartitioningUpdate {
  private final Tables tables;
  private final SettingsStore store;
  private final Suspensions suspensions;
  private final HoldReview holds;

  PartitioningUpdate(
      Tables tables, SettingsStore store, Suspensions suspensions, HoldReview holds) {
    this.tables = tables;
    this.store = store;
    this.suspensions = suspensions;
    this.holds = holds;
  }

  @Transactional
  public void save(long tableId, Repartition.Request request, TableDefinition old, LiveTable copy) {
    store.lock();
    ReplicatedTable before = tables.find(tableId).orElseThrow(RunInterruptedException::ended);
    TableSettings settings = before.settings();
    boolean sameColumn = request.keepsColumnOf(old);
    MergePredicate predicate =
        MergePredicate.of(
            request.enablePredicate(),
            request.partitioning(),
            sameColumn && settings.mergePredicate().stable());
    ReplicatedTable table =
        store.save(
            before.name(),
            SettingsBuilder.from(settings)
                .with("mergePredicate", predicate)
                .with("partitionExpiry", sameColumn ? settings.partitionExpiry() : null)
                .toSettings(),
            copy);
    suspensions.settingsSaved(before, table, copy);
    holds.afterSave(before, table);
  }
}
