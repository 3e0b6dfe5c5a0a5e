package dev.lopper.table;

import dev.lopper.bigquery.Catalog;
import dev.lopper.bigquery.ResourceNames;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import java.util.List;
import java.util.Optional;

/** What a table needs for a live view. The same rules refuse the setting, and later suspend it. */
public final class LiveViewRules {
  private LiveViewRules() {}

  /** Asks BigQuery, at no cost. {@code exists} says whether the target has been created. */
  public static Optional<String> obstacle(
      Catalog catalog, TableDefinition target, List<String> key, boolean exists) {
    Partitioning partitioning = target.partitioning();
    TableName view = LiveViewSetting.viewOf(target.name());
    if (partitioning != null && partitioning.byIngestionTime()) {
      return Optional.of(
          "A view cannot pass on _PARTITIONTIME, so queries through it could not prune. Repartition the table on a column.");
    }
    if (!ResourceNames.table(view.table())) {
      return Optional.of("The table's name is too long to add __live to.");
    }
    if (catalog.blocksView(view)) {
      return Optional.of(view + " exists, and is not a view that Lopper made. Rename or drop it.");
    }
    return exists ? catalog.protection().obstacleToShowingChanges(target, key) : Optional.empty();
  }

  static void check(
      ValidationProblems problems, Catalog catalog, Proposal proposal, boolean inUse) {
    TableSettings settings = proposal.settings();
    LiveViewSetting setting = settings.liveView();
    if (setting == null) {
      return;
    }
    if (setting.mergeInterval().compareTo(settings.flushInterval()) < 0) {
      problems.error("liveView.mergeInterval", "Give at least the flush interval.");
    }
    // An obstacle that came later has suspended the view, and must not keep other settings from
    // being saved.
    if (!inUse) {
      obstacle(catalog, proposal.definition(), settings.primaryKey(), proposal.live() != null)
          .ifPresent(why -> problems.error("liveView", why));
    }
  }
}
