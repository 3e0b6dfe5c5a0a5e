package dev.lopper.merge.history;

import dev.lopper.bigquery.sql.HistorySql;
import dev.lopper.change.Row;
import dev.lopper.run.Job;
import dev.lopper.run.JobJournal;
import dev.lopper.run.JobStatement;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.HistoryTable;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Only BigQuery can judge a GEOGRAPHY, and a merge shows it only each key's last value. An earlier
 * one that it refuses would stop the history for good, so it is listed as unsent.
 */
final class RefusedGeographies {

  private final List<Column> columns;
  private final Set<Value> refused = new HashSet<>();

  RefusedGeographies(List<Column> all) {
    this.columns = all.stream().filter(RefusedGeographies::holdsAny).toList();
  }

  private static boolean holdsAny(Column column) {
    return column.type() == Type.GEOGRAPHY
        || column.fields().stream().anyMatch(RefusedGeographies::holdsAny);
  }

  boolean possible() {
    return !columns.isEmpty();
  }

  /**
   * Asks BigQuery, with a load and a query. The values are staged as protected as the history has
   * them.
   */
  void find(JobJournal journal, String step, TableName history, Iterable<Row> rows) {
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Column text = Column.of(column.name(), Type.STRING);
      Columns texts = Columns.of(List.of(text));
      String staging = journal.retried(step + "-values" + i);
      TableName name = journal.stagingTable(staging.replace('-', '_'), history);
      journal.stage(
          staging,
          history,
          TableDefinition.unpartitioned(name, texts.list()),
          "the values of " + column.name(),
          () ->
              StreamSupport.stream(rows.spliterator(), false)
                  .flatMap(row -> geographies(column, row.get(column.name())))
                  .map(value -> Row.of(texts, value))
                  .iterator());
      journal
          .query(
              journal.retried(step + "-refused" + i),
              JobStatement.reading(Job.LOOKUP, HistorySql.invalidGeographies(name, text), null),
              texts)
          .forEach(row -> refused.add(row.get(0)));
    }
  }

  private static Stream<Value> geographies(Column column, Value value) {
    if (!(value instanceof Value.Items nested)) {
      return column.type() == Type.GEOGRAPHY && value instanceof Value.Scalar
          ? Stream.of(value)
          : Stream.empty();
    }
    return IntStream.range(0, nested.items().size())
        .boxed()
        .flatMap(
            i ->
                geographies(
                    column.repeated()
                        ? column.withMode(Column.Mode.NULLABLE)
                        : column.fields().get(i),
                    nested.items().get(i)));
  }

  Row without(Row row) {
    if (refused.isEmpty()) {
      return row;
    }
    Value[] values = row.values().toArray(Value[]::new);
    int list = row.columns().indexOf(HistoryTable.UNSENT.name());
    List<Value> unsent = new ArrayList<>(((Value.Items) values[list]).items());
    for (Column column : columns) {
      if (geographies(column, row.get(column.name())).anyMatch(refused::contains)) {
        values[row.columns().indexOf(column.name())] = Value.NULL;
        unsent.add(new Value.Scalar(column.name()));
      }
    }
    values[list] = new Value.Items(unsent);
    return Row.of(row.columns(), values);
  }
}
