package dev.lopper.merge;

import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.HoldCause;
import dev.lopper.table.MergePredicate;
import dev.lopper.table.TableSettings;
import java.util.List;
import java.util.Optional;

/** What a flush needs of its target. The same checks place a hold, and later end it. */
final class TargetChecks {
  private TargetChecks() {}

  static RunInterruptedException missing(TableSettings settings) {
    return RunInterruptedException.hold(
        HoldCause.TARGET_MISSING,
        "The table %s.%s no longer exists in BigQuery. Restore it, or create it again from its settings."
            .formatted(settings.dataset(), settings.targetTable()));
  }

  static Optional<RunInterruptedException> key(TableSettings settings, TableDefinition target) {
    return settings.primaryKey().stream()
        .filter(name -> target.column(name).filter(Column::comparable).isEmpty())
        .findFirst()
        .map(
            name ->
                RunInterruptedException.hold(
                    HoldCause.KEY_MISSING,
                    "%s no longer has a column '%s' that can be a key. Restore it, or change the primary key."
                        .formatted(target.name(), name)));
  }

  /** The assumption of a stable column was made for the old column, and says nothing of another. */
  static Optional<RunInterruptedException> partitioning(
      TableSettings settings, TableDefinition target) {
    MergePredicate predicate = settings.mergePredicate();
    Partitioning actual = target.partitioning();
    if (!predicate.enabled()
        || (actual != null && actual.asColumn().named(String.valueOf(predicate.column())))) {
      return Optional.empty();
    }
    return Optional.of(
        RunInterruptedException.hold(
            HoldCause.PARTITIONING_CHANGED,
            "%s is now %s, but the merge predicate is on %s. Save the settings to match the table, or turn the predicate off."
                .formatted(
                    target.name(),
                    actual == null ? "unpartitioned" : "partitioned " + actual,
                    predicate.column())));
  }

  static Optional<RunInterruptedException> columns(
      TableSettings settings, TableDefinition target, List<Column> sent) {
    List<Column> lacking = settings.lacking(target, sent);
    if (settings.newColumns() != TableSettings.NewColumns.REFUSE || lacking.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        RunInterruptedException.hold(
            HoldCause.UNKNOWN_COLUMNS,
            "Pending changes have the columns %s, which %s lacks. Add them to it, list them in excludedColumns, or set newColumns to ADD or IGNORE."
                .formatted(lacking.stream().map(Column::name).toList(), target.name())));
  }
}
