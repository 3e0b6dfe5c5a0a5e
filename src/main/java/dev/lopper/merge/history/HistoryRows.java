package dev.lopper.merge.history;

import dev.lopper.change.Change;
import dev.lopper.change.HistoryOp;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.ChangeBatch;
import dev.lopper.inbox.HistoryQueue;
import dev.lopper.merge.batch.Batch;
import dev.lopper.merge.prune.FlushPlan;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.HistoryTable;
import dev.lopper.schema.Times;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Makes the rows of a history from changes. */
public final class HistoryRows {
  private final List<Column> columns;
  private final Columns layout;
  private final Instant otherwise;
  private final ChangeBatch batch = new ChangeBatch();
  private Instant oldest;

  /** {@code otherwise} is the time of the changes that have none. */
  public HistoryRows(List<Column> columns, Instant otherwise) {
    this.columns = columns;
    this.otherwise = otherwise;
    this.oldest = otherwise;
    List<Column> all = new ArrayList<>(columns);
    Collections.addAll(all, HistoryTable.OP, HistoryTable.COMMITTED_AT, HistoryTable.UNSENT);
    this.layout = Columns.of(all);
  }

  /** What a flush adds to its table's history. */
  public static HistoryQueue.Rows of(FlushPlan plan, Batch batch, Set<Key> unwritable) {
    if (!plan.settings().keepsHistory()) {
      return HistoryQueue.Rows.NONE;
    }
    HistoryRows rows = new HistoryRows(plan.columns().list(), plan.batchTime());
    batch.forEachWritten(unwritable, rows::add);
    return rows.toQueue();
  }

  /** The change must be for one key. */
  public void add(Change change) {
    if (change.historyOp() == HistoryOp.REPETITION) {
      return;
    }
    Instant time = Objects.requireNonNullElse(change.committedAt(), otherwise);
    oldest = time.isBefore(oldest) ? time : oldest;
    batch.add(Change.upsert(row(change)));
  }

  public HistoryQueue.Rows toQueue() {
    return new HistoryQueue.Rows(columns, batch.segments(), oldest);
  }

  /** It lacks only its sequence. A value that does not fit its column counts as unsent. */
  public Row row(Change change) {
    List<Value> values = new ArrayList<>(layout.size());
    List<Value> unsent = new ArrayList<>();
    for (Column column : columns) {
      Value value =
          change.op() == Op.TRUNCATE
              ? Value.NULL
              : change.subject().convertedTo(column, Value.WITHHELD);
      values.add(value.known() ? value : Value.NULL);
      // An insert makes NULL what it leaves out.
      if (value == Value.WITHHELD || (value == Value.UNSENT && change.op() != Op.INSERT)) {
        unsent.add(new Value.Scalar(column.name()));
      }
    }
    values.add(new Value.Scalar(change.historyOp().name()));
    values.add(
        new Value.Scalar(
            Times.format(Objects.requireNonNullElse(change.committedAt(), otherwise))));
    values.add(new Value.Items(unsent));
    return new Row(layout, values);
  }

  /** A {@link #row} as it is loaded into a history that has these columns. */
  public static Row loaded(Columns history, Row row, long sequence) {
    List<Value> values = new ArrayList<>(history.size());
    for (Column column : history.list()) {
      values.add(row.convertedTo(column, Value.WITHHELD));
    }
    values.set(
        history.indexOf(HistoryTable.SEQUENCE.name()), new Value.Scalar(Long.toString(sequence)));
    return new Row(history, Values.withoutWideNumbers(history.list(), values));
  }
}
