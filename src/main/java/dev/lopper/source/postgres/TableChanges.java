package dev.lopper.source.postgres;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.ChangeBatch;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import dev.lopper.source.SourceRows;
import dev.lopper.table.ReplicatedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** One table's part of a batch, made ready for its inbox. Making it changes nothing. */
final class TableChanges {
  /** Reads the rows that have one schema. */
  private record Reader(Schema schema, RowDecoder layout, List<Field> fields) {
    IntFunction<@Nullable String> texts(Struct row) {
      return i -> (String) row.get(fields.get(i));
    }
  }

  private final ReplicatedTable table;
  private final Feed feed;
  private final Columns target;
  private final Exclusions exclusions;
  private final ColumnHistory history;
  private final Supplier<SourceConnection> database;
  private final SchemaChanges schemaChanges;
  private final ChangeBatch batch = new ChangeBatch();
  private final List<Reader> readers = new ArrayList<>();
  private List<SourceColumn> known;

  /** The database is asked for only if the columns have changed, or a value must be fetched. */
  TableChanges(
      ReplicatedTable table,
      Feed feed,
      Columns target,
      Exclusions exclusions,
      Supplier<SourceConnection> database,
      List<RowEvent> events) {
    this.table = table;
    this.feed = feed;
    this.target = target;
    this.exclusions = exclusions;
    this.history = exclusions.of(table);
    this.database = database;
    this.schemaChanges = new SchemaChanges(table.settings(), target);
    this.known = feed.known();
    for (RowEvent event : events) {
      batch.add(change(event));
      batch.committedAt(event.committedAt());
    }
    schemaChanges.reportTo(batch);
    batch.finish();
  }

  ReplicatedTable table() {
    return table;
  }

  ChangeBatch batch() {
    return batch;
  }

  List<SourceColumn> known() {
    return known;
  }

  private Change change(RowEvent event) {
    if (event.op() == Op.TRUNCATE) {
      return Change.TRUNCATE;
    }
    Struct old = event.before();
    Struct now = event.after();
    Reader reader = readerOf(Objects.requireNonNull(now != null ? now : old).schema());
    Row before = old == null ? null : reader.layout().before(reader.texts(old));
    Row after = null;
    if (now != null) {
      SourceRows.Found found = reader.layout().row(reader.texts(now));
      batch.adjusted(found.adjustments());
      after = found.row();
    }
    boolean copied = event.lsn() < feed.upsertsUntil();
    if (after != null && copied && event.op() == Op.INSERT) {
      return Change.upsert(after);
    }
    if (after != null && before != null && copied && after.values().contains(Value.WITHHELD)) {
      after = completed(after);
    }
    return new Change(event.op(), before, after);
  }

  /**
   * A row that changes its key can slip between two chunks of a copy, and then has no old row to
   * take its TOAST values from. If the source's are newer, the changes that made them follow.
   */
  private Row completed(Row row) {
    SourceConnection source = database.get();
    Optional<Relation> relation = relation();
    if (relation.isEmpty() || !RowQuery.hasKey(relation.get(), table)) {
      return row;
    }
    RowQuery query =
        new RowQuery(exclusions.lockWithoutExcluded(source, table, relation.get()), table, target);
    Value[] values = row.values().toArray(Value[]::new);
    CopyReading current = query.withKeys(List.of(row)).read(source, () -> {});
    while (current.hasNext()) {
      Row found = current.next().row();
      for (int i = 0; i < values.length; i++) {
        int position = found.columns().list().indexOf(row.columns().get(i));
        if (values[i] == Value.WITHHELD && position >= 0) {
          values[i] = found.get(position);
        }
      }
    }
    source.endTransaction();
    return Row.of(row.columns(), values);
  }

  @SuppressWarnings(
      "ReferenceEquality") // Debezium keeps one schema until the table is described anew.
  private Reader readerOf(Schema schema) {
    if (readers.isEmpty() || readers.get(readers.size() - 1).schema() != schema) {
      if (!describesKnown(schema)) {
        List<SourceColumn> sent = columnsOf(schema);
        schemaChanges.compare(history.replicated(known), history.replicated(sent));
        known = sent;
      }
      RowDecoder layout = new RowDecoder(history.replicated(known), table.settings(), target);
      List<Field> fields =
          layout.sources().stream().map(known::indexOf).map(schema.fields()::get).toList();
      readers.add(new Reader(schema, layout, fields));
    }
    return readers.get(readers.size() - 1);
  }

  private boolean describesKnown(Schema schema) {
    return schema.fields().size() == known.size()
        && schema.fields().stream().allMatch(field -> matches(known.get(field.index()), field));
  }

  private static boolean matches(SourceColumn column, Field field) {
    return column.name().equals(Aliases.column(field.name()))
        && column.type().oid() == TextConnector.typeOf(field.schema());
  }

  // The catalog knows precisions and defaults, but may have moved on since the event.
  private List<SourceColumn> columnsOf(Schema schema) {
    List<SourceColumn> candidates = new ArrayList<>(known);
    relation().ifPresent(relation -> candidates.addAll(relation.columns()));
    Relations relations = new Relations(database.get());
    return schema.fields().stream()
        .map(
            field ->
                candidates.stream()
                    .filter(column -> matches(column, field))
                    .findFirst()
                    .orElseGet(
                        () ->
                            new SourceColumn(
                                Aliases.column(field.name()),
                                relations.type(TextConnector.typeOf(field.schema()), -1),
                                false,
                                false)))
        .toList();
  }

  private Optional<Relation> relation() {
    return new Relations(database.get()).find(Objects.requireNonNull(feed.relation()));
  }
}
