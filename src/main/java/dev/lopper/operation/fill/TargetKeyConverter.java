package dev.lopper.operation.fill;

import dev.lopper.bigquery.sql.StagedJoin;
import dev.lopper.bigquery.sql.Staging;
import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.change.RowConverter;
import dev.lopper.operation.OperationContext;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Keys in the target's types, whichever types their rows came with. */
public final class TargetKeyConverter {
  private final TableDefinition target;
  private final List<String> names;
  private final Columns columns;
  private final RowConverter converter;

  TargetKeyConverter(TableDefinition target, List<String> names) {
    this.target = target;
    this.names = names;
    this.columns = target.columns(names);
    this.converter = new RowConverter(columns, names, column -> true);
  }

  public static TargetKeyConverter of(OperationContext work) {
    TableDefinition target = work.target().definition();
    StagingTables.requireKey(work.table().settings(), target.columns());
    return new TargetKeyConverter(target, work.table().settings().primaryKey());
  }

  public TableDefinition target() {
    return target;
  }

  /** A row with only its key's columns. Empty if no row of the target could have that key. */
  public Optional<Row> image(Row row) {
    try {
      return Optional.of(converter.wholeRow(row));
    } catch (BadValueException unusable) {
      return Optional.empty();
    }
  }

  /** The same for the key that a change moves its row away from, if it does. */
  public Optional<Row> formerImage(Change change) {
    try {
      return Key.formerImage(change, names).flatMap(this::image);
    } catch (BadValueException unusable) {
      return Optional.empty();
    }
  }

  public Optional<Key> key(Row row) {
    return image(row).map(this::of);
  }

  public Key of(Row image) {
    return Key.of(image, names);
  }

  /** Loads images into a table of their own, once. Call it within a step. */
  public void load(OperationContext work, String purpose, Iterable<Row> images) {
    StagedJoin staged = joined(work, purpose);
    StagingTables.create(work, staged);
    String sentStep = purpose + "-sent";
    Iterable<Row> rows =
        () ->
            new Iterator<>() {
              private final Iterator<Row> source = images.iterator();
              private long sent;

              @Override
              public boolean hasNext() {
                boolean more = source.hasNext();
                if (!more) {
                  // The job exists only after this, so a worker that takes it over finds the
                  // number.
                  work.note(sentStep, sent);
                }
                return more;
              }

              @Override
              public Row next() {
                sent++;
                return staged.staging().row(source.next().values());
              }
            };
    long written = work.load(purpose, staged.stagingTable(), rows);
    long sent = work.noted(sentStep);
    if (written != sent) {
      throw RunInterruptedException.startOver(StagingLoad.rowCountMismatch(written, sent));
    }
  }

  /** The table that {@link #load} makes for a purpose. */
  public StagedJoin joined(OperationContext work, String purpose) {
    return StagingTables.join(work, target, purpose, columns.list(), Staging.Kind.ROWS);
  }
}
