package dev.lopper.bigquery.sql;

import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The layout of an unpartitioned table that gathers whole rows for a target. Columns may be added
 * at the end of {@code source} while it is being loaded.
 */
public final class SideTable {
  static final Column ABSENT = Column.of(Column.OWN_PREFIX + "absent", Type.BOOL);

  /** A character for each column that the table had when a row was loaded: whether it was sent. */
  static final Column SENT = Column.of(Column.OWN_PREFIX + "sent", Type.STRING);

  static final String YES = "1";

  /** What its rows are. */
  public enum Content {
    /** One row for each key. */
    ROWS,
    /** Numbered rows, of which each key's last counts. They may lack columns. */
    VERSIONS,
    /** One row for each key, or a mark that the key has none. */
    ROWS_OR_ABSENCE
  }

  private final TableName name;
  private final Columns source;
  private final Content content;
  private final Staging naming;
  private final Columns columns;

  public SideTable(TableName name, Columns source, Content content) {
    this.name = name;
    this.source = source;
    this.content = content;
    this.naming = new Staging(source, List.of());
    List<Column> all = new ArrayList<>();
    IntStream.range(0, source.size()).mapToObj(naming::valueColumn).forEach(all::add);
    if (content == Content.VERSIONS) {
      all.addAll(List.of(Staging.NUMBER, SENT));
    } else if (content == Content.ROWS_OR_ABSENCE) {
      all.add(ABSENT);
    }
    this.columns = Columns.of(all);
  }

  public TableDefinition definition() {
    return TableDefinition.unpartitioned(name, columns.list());
  }

  /** The target's columns that it holds. */
  public Columns source() {
    return source;
  }

  public Content content() {
    return content;
  }

  /** A row to load, from values in the order of {@link #source}. */
  public Row row(List<Value> values) {
    return content == Content.ROWS
        ? new Row(columns, Values.withoutWideNumbers(source.list(), values))
        : marked(values, "false");
  }

  public Row version(List<Value> values, long number) {
    StringBuilder sent = new StringBuilder(values.size());
    values.forEach(value -> sent.append(value == Value.UNSENT ? "0" : YES));
    return marked(values, Long.toString(number), sent.toString());
  }

  public Row absence(Row key) {
    return marked(source.list().stream().map(column -> key.get(column.name())).toList(), "true");
  }

  private Row marked(List<Value> values, String... marks) {
    List<Value> all = new ArrayList<>(Values.withoutWideNumbers(source.list(), values));
    for (String mark : marks) {
      all.add(new Value.Scalar(mark));
    }
    return new Row(columns, all);
  }

  /** What one of the target's columns is called here. */
  String nameOf(String column) {
    return naming.valueColumn(source.indexOf(column)).name();
  }
}
