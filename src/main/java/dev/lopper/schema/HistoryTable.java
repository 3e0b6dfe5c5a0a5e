package dev.lopper.schema;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The layout of the table that holds every change of another. */
public final class HistoryTable {
  public static final String SUFFIX = "__history";
  public static final String VIEW_SUFFIX = "__versions";

  public static final Column OP = Column.of(Column.OWN_PREFIX + "op", Type.STRING);
  public static final Column SEQUENCE = Column.of(Column.OWN_PREFIX + "sequence", Type.INT64);
  public static final Column COMMITTED_AT =
      Column.of(Column.OWN_PREFIX + "committed_at", Type.TIMESTAMP);
  public static final Column UNSENT =
      Column.of(Column.OWN_PREFIX + "unsent", Type.STRING).withMode(Column.Mode.REPEATED);

  private static final List<Column> OWN = List.of(OP, SEQUENCE, COMMITTED_AT, UNSENT);

  private HistoryTable() {}

  /** It is not clustered, since BigQuery cannot rename a clustering column. */
  public static TableDefinition define(TableName name, List<Column> columns) {
    return new TableDefinition(
        name,
        Stream.concat(
                columns.stream().filter(column -> !column.own()).map(HistoryTable::stored),
                OWN.stream())
            .toList(),
        Partitioning.byTime(COMMITTED_AT.name(), Type.TIMESTAMP, Granularity.DAILY),
        List.of(),
        null,
        false);
  }

  public static boolean describes(TableDefinition table) {
    return OWN.stream()
        .allMatch(
            own -> table.column(own.name()).filter(found -> sameType(found, own)).isPresent());
  }

  /** A column without its constraints, which a delete would break. A load cannot write a RANGE. */
  public static Column stored(Column column) {
    return new Column(
        column.name(),
        column.type() == Type.RANGE ? Type.STRING : column.type(),
        column.optional().mode(),
        column.fields().stream().map(HistoryTable::stored).toList(),
        new Column.Traits(null, null, null, null, false, column.traits().ignoresCase()));
  }

  public static boolean sameType(Column one, Column other) {
    List<Column> fields = one.fields();
    return one.typeName().equals(other.typeName())
        && fields.size() == other.fields().size()
        && IntStream.range(0, fields.size())
            .allMatch(
                i ->
                    fields.get(i).named(other.fields().get(i).name())
                        && sameType(fields.get(i), other.fields().get(i)));
  }
}
