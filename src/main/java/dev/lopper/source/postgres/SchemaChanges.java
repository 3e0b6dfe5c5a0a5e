package dev.lopper.source.postgres;

import dev.lopper.inbox.ChangeBatch;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.table.HoldCause;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gathers what has become of a table's columns that its owner must know of. */
final class SchemaChanges {
  private final TableSettings settings;
  private final Columns target;
  private final List<String> unsafe = new ArrayList<>();
  private final List<String> unfilled = new ArrayList<>();
  private boolean breaksRows;

  SchemaChanges(TableSettings settings, Columns target) {
    this.settings = settings;
    this.target = target;
  }

  /** Neither list has the excluded columns. */
  void compare(List<SourceColumn> before, List<SourceColumn> after) {
    boolean lost = false;
    for (SourceColumn old : before) {
      Optional<SourceColumn> now = named(after, old);
      if (now.isEmpty()) {
        lost = true;
        breaksRows |= settings.inKey(old.stored());
        unsafe.add(
            "'%s' was dropped or renamed; BigQuery keeps the column, with the values it has"
                .formatted(old.name()));
      } else if (!now.get().type().sameKind(old.type())) {
        Column stored = target.find(old.storedName()).orElse(old.stored());
        unsafe.add(
            "'%s' now holds %s values, and is %s in BigQuery; any that do not fit are quarantined"
                .formatted(old.name(), now.get().type().stored(), stored.typeName()));
      }
    }
    for (SourceColumn column : after) {
      if (named(before, column).isEmpty()) {
        added(column, after, lost);
      }
    }
  }

  private void added(SourceColumn column, List<SourceColumn> all, boolean perhapsRenamed) {
    List<SourceColumn> rivals =
        all.stream().filter(one -> one.stored().named(column.storedName())).toList();
    if (rivals.size() > 1) {
      breaksRows = true;
      unsafe.add(
          "'%s' is left out until it is renamed, since it is one name with '%s' to BigQuery"
              .formatted(rivals.get(rivals.size() - 1).name(), rivals.get(0).name()));
    } else if ((column.filled() || perhapsRenamed)
        && settings.newColumns() == TableSettings.NewColumns.ADD) {
      unfilled.add("'" + column.name() + "'");
    }
  }

  private static Optional<SourceColumn> named(List<SourceColumn> columns, SourceColumn like) {
    return columns.stream().filter(column -> column.name().equals(like.name())).findFirst();
  }

  void reportTo(ChangeBatch batch) {
    if (!unsafe.isEmpty()) {
      String message = "The source's columns have changed: " + String.join(". ", unsafe) + ".";
      batch.report(new ChangeBatch.SchemaChange(message, hold()));
    }
    if (!unfilled.isEmpty()) {
      batch.needsBackfill(
          "The source's older rows have values in %s that were never sent. Run a backfill."
              .formatted(String.join(", ", unfilled)));
    }
  }

  /** Why the table must stop, which it does whatever its setting if it has lost its key. */
  private @Nullable HoldCause hold() {
    if (breaksRows) {
      return HoldCause.SOURCE_KEY_CHANGED;
    }
    return settings.onSchemaChange() == TableSettings.OnSchemaChange.HOLD
        ? HoldCause.SCHEMA_CHANGED
        : null;
  }
}
