package dev.lopper.lifecycle;

import dev.lopper.lifecycle.PlanStep.Kind;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableSettings.NewColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which of the columns that a target lacks a save adds. It does no I/O. */
final class ColumnChanges {
  private final TableEdit edit;
  private final TableSettings settings;
  private final @Nullable TableSettings old;
  private final List<Column> columns = new ArrayList<>();
  private final List<String> toFill = new ArrayList<>();
  private final List<PlanStep> steps = new ArrayList<>();

  ColumnChanges(TableEdit edit) {
    this.edit = edit;
    this.settings = edit.settings();
    this.old = edit.keepsTargetName() ? edit.oldSettings() : null;
    LiveTable live = edit.live();
    for (Column column : edit.proposal().definition().columns()) {
      if (live != null && live.definition().column(column.name()).isEmpty()) {
        lacking(column);
      } else {
        columns.add(column);
      }
    }
    if (live != null && old != null) {
      Stream.concat(
              old.excludedColumns().stream(),
              Stream.concat(
                  Objects.requireNonNullElse(settings.includedColumns(), List.<String>of())
                      .stream(),
                  Stream.concat(columns.stream(), edit.proposal().source().columns().stream())
                      .filter(column -> !settings.isLoppers(column))
                      .map(Column::name)))
          .filter(old::excludes)
          .filter(name -> !settings.excludes(name))
          .filter(this::arrivesFromNowOn)
          .forEach(toFill::add);
    }
  }

  /** The target as the save leaves it. */
  TableDefinition target() {
    TableDefinition wanted = edit.proposal().definition();
    return new TableDefinition(
        wanted.name(),
        columns,
        wanted.partitioning(),
        wanted.clustering(),
        wanted.partitionExpiry(),
        wanted.requirePartitionFilter());
  }

  /** The columns that are written from now on, and that older rows have no values in. */
  List<String> toFill() {
    return toFill.stream().distinct().toList();
  }

  List<PlanStep> steps() {
    return steps;
  }

  private void lacking(Column column) {
    boolean dropped = wasInTarget(column);
    if (settings.inKey(column) && (dropped || edit.rows() > 0)) {
      askToAdd(
          column,
          "%s has no key column '%s'. Saving adds it empty, so no change will find the rows that are there. If it was renamed, give its new name as the key instead.");
    } else if (settings.isLoppers(column) || settings.inKey(column) || newlyAskedFor(column)) {
      add(column);
    } else if (settings.newColumns() == NewColumns.IGNORE) {
      leaveOut(column);
    } else if (dropped) {
      askToAdd(
          column,
          "%s no longer has the column '%s': it was dropped or renamed in BigQuery. Saving adds it back, empty. To do without it, exclude it or set newColumns to IGNORE.");
    } else if (old != null && edit.keepsSource() && settings.newColumns() == NewColumns.REFUSE) {
      leaveOut(column);
    } else {
      add(column);
    }
  }

  // A flush forgets a dropped column, but the save that declared one has made sure of it.
  private boolean wasInTarget(Column column) {
    LiveTable seen = edit.lastSeen();
    return old != null
        && !old.excludes(column)
        && (old.inKey(column)
            || old.declared(column).isPresent()
            || (seen != null && seen.definition().column(column.name()).isPresent()));
  }

  private boolean newlyAskedFor(Column column) {
    return (old != null && old.excludes(column))
        || (settings.declared(column).isPresent()
            && (old == null || old.declared(column).isEmpty()));
  }

  private boolean arrivesFromNowOn(String name) {
    List<Column> atSource = edit.proposal().source().columns();
    return atSource.isEmpty()
        ? Columns.of(columns).indexOf(name) >= 0 || settings.newColumns() == NewColumns.ADD
        : Columns.of(atSource).indexOf(name) >= 0;
  }

  private void add(Column column) {
    columns.add(column);
    steps.add(
        PlanStep.of(
            Kind.ADD_COLUMN,
            "Adds the column '%s' (%s) to %s."
                .formatted(column.name(), column.typeName(), edit.target())));
    if (old != null && old.newColumns() == NewColumns.IGNORE && !old.excludes(column)) {
      fill(column);
    }
  }

  private void askToAdd(Column column, String message) {
    columns.add(column);
    fill(column);
    steps.add(
        PlanStep.of(Kind.ADD_COLUMN, message.formatted(edit.target(), column.name()))
            .asking("add-column", column.name()));
  }

  private void fill(Column column) {
    if (old != null && !settings.isLoppers(column) && arrivesFromNowOn(column.name())) {
      toFill.add(column.name());
    }
  }

  private void leaveOut(Column column) {
    steps.add(
        PlanStep.of(
            Kind.LEAVE_OUT_COLUMN,
            "Does not add the column '%s', which %s lacks, since newColumns is %s."
                .formatted(column.name(), edit.target(), settings.newColumns())));
  }
}
