package dev.lopper.source.postgres;

import dev.lopper.change.ColumnHasher;
import dev.lopper.change.Row;
import dev.lopper.schema.Columns;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.RowRange;
import dev.lopper.schema.Value;
import dev.lopper.source.SourceException;
import dev.lopper.source.SourceRows;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query for some of a table's rows. COPY takes no parameters, so values are quoted into it. */
final class RowQuery {
  private final Relation relation;
  private final Columns target;
  private final RowDecoder rowDecoder;
  private final List<SourceColumn> key;
  private final @Nullable HashedKeys hashedKeys;
  private @Nullable List<Row> soughtByHash;
  private final List<String> conditions = new ArrayList<>(List.of("true"));

  RowQuery(Relation relation, ReplicatedTable table, Columns target, ColumnHasher hasher) {
    this.relation = relation;
    this.target = target;
    this.rowDecoder = new RowDecoder(relation.columns(), table.settings(), target, hasher);
    List<SourceColumn> given = table.settings().primaryKey().stream().map(this::column).toList();
    // In the order of its index, however the user has listed it.
    this.key =
        Stream.concat(
                relation.key().stream().flatMap(name -> relation.sent(name).stream()),
                given.stream())
            .filter(given::contains)
            .distinct()
            .toList();
    this.hashedKeys =
        table.settings().primaryKey().stream().anyMatch(hasher::covers)
            ? new HashedKeys(key, new RowDecoder(key, table.settings(), target, hasher), hasher)
            : null;
  }

  static boolean hasKey(Relation relation, ReplicatedTable table) {
    return table.settings().primaryKey().stream().allMatch(c -> relation.storedAs(c).isPresent());
  }

  RowQuery between(@Nullable String after, @Nullable String through) {
    // A comparison would skip a NULL in a key, so such rows go with the first chunk.
    String nulls =
        key.stream()
            .filter(column -> !column.notNull())
            .map(column -> SourceConnection.identifier(column.name()) + " IS NULL")
            .collect(Collectors.joining(" OR "));
    if (after != null) {
      conditions.add(compare(">", after) + (nulls.isEmpty() ? "" : " AND NOT (" + nulls + ")"));
    }
    if (through != null) {
      conditions.add(compare("<=", through) + (nulls.isEmpty() ? "" : " OR " + nulls));
    }
    return this;
  }

  private String compare(String operator, String stored) {
    String cursor = hashedKeys == null ? stored : hashedKeys.cursors().open(stored);
    return "(%s) %s %s"
        .formatted(names(key), operator, tuple(List.of(StoredJson.read(cursor, String[].class))));
  }

  /** Keys as the source spells them, which its index finds. */
  RowQuery withKeys(List<Row> rows) {
    return withKeys(rows, column -> false);
  }

  /** A target that ignores case may spell a key in its own way, and only a scan finds that. */
  RowQuery withKeysOfTarget(List<Row> rows) {
    return withKeys(rows, this::ignoresCase);
  }

  private RowQuery withKeys(List<Row> rows, Predicate<SourceColumn> anyCase) {
    if (key.isEmpty()) {
      conditions.add("false");
      return this;
    }
    if (hashedKeys != null && !rows.isEmpty()) {
      soughtByHash = rows;
      return this;
    }
    List<List<String>> keys = new ArrayList<>();
    for (Row row : rows) {
      List<String> texts = new ArrayList<>();
      for (SourceColumn column : key) {
        int position = row.columns().indexOf(column.storedName());
        if (position >= 0 && row.get(position) instanceof Value.Scalar value) {
          texts.add(TextValues.write(column.type(), row.columns().get(position), value));
        }
      }
      if (texts.size() == key.size()) {
        keys.add(texts);
      }
    }
    return withKeyTexts(keys, anyCase);
  }

  /** A plain list of some thousand composite keys would exhaust the server's stack. */
  private RowQuery withKeyTexts(List<List<String>> keys, Predicate<SourceColumn> anyCase) {
    // The first tuple matches nothing, and gives the others their types.
    List<String> tuples = new ArrayList<>();
    tuples.add(keyTuple(anyCase, this::typedNull));
    for (List<String> texts : keys) {
      tuples.add(
          keyTuple(anyCase, column -> literal(column, texts.get(key.indexOf(column)), anyCase)));
    }
    String sought = keyTuple(anyCase, column -> SourceConnection.identifier(column.name()));
    conditions.add("%s IN (VALUES %s)".formatted(sought, String.join(",", tuples)));
    return this;
  }

  private String typedNull(SourceColumn column) {
    return "(NULL::" + relation.name().sql() + ")." + SourceConnection.identifier(column.name());
  }

  /** One that is compared as text takes its column's type first, so that both print alike. */
  private String literal(SourceColumn column, String text, Predicate<SourceColumn> anyCase) {
    String literal = SourceConnection.literal(text);
    return anyCase.test(column) ? "coalesce(" + typedNull(column) + ", " + literal + ")" : literal;
  }

  private String keyTuple(Predicate<SourceColumn> anyCase, Function<SourceColumn, String> part) {
    return key.stream()
        .map(
            column ->
                anyCase.test(column)
                    ? "lower(" + part.apply(column) + "::text COLLATE \"default\")"
                    : part.apply(column))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private boolean ignoresCase(SourceColumn column) {
    int position = target.indexOf(column.storedName());
    return position >= 0 && target.get(position).traits().ignoresCase();
  }

  /** With no ranges, all rows. */
  RowQuery inAnyOf(List<RowRange> ranges) {
    if (!ranges.isEmpty()) {
      conditions.add(
          RowRange.anyOf(
              ranges,
              name -> SourceConnection.identifier(column(name).name()),
              (type, text) -> SourceConnection.literal(text)));
    }
    return this;
  }

  RowQuery within(SourceRows.@Nullable Within within) {
    if (within == null) {
      return this;
    }
    Partitioning partitioning = within.partitioning();
    PartitionSet set = within.partitions();
    String value = partitionValue(partitioning);
    List<String> ranges = new ArrayList<>(List.of("false"));
    for (PartitionSet.Run run : set.runs()) {
      ranges.add(
          "%s >= %s AND %s < %s"
              .formatted(
                  value, bound(partitioning, run.from()), value, bound(partitioning, run.to())));
    }
    if (set.withUnpartitioned()) {
      ranges.add(outside(partitioning));
    }
    if (set.withNull()) {
      ranges.add(value + " IS NULL");
    }
    conditions.add(String.join(" OR ", ranges));
    return this;
  }

  CopyReading read(SourceConnection database, Runnable onClose) {
    if (hashedKeys != null && soughtByHash != null) {
      withKeyTexts(
          hashedKeys.find(database.copy(select(names(key))), soughtByHash), column -> false);
    }
    return new CopyReading(database.copy(select(names(rowDecoder.sources()))), rowDecoder, onClose);
  }

  /** The key of the row that is so many on, as a cursor. */
  @Nullable String cursorAt(SourceConnection database, long rows) {
    key.forEach(
        column -> conditions.add(SourceConnection.identifier(column.name()) + " IS NOT NULL"));
    List<@Nullable String> last =
        database
            .copy(
                "%s ORDER BY %s OFFSET %d LIMIT 1"
                    .formatted(select(names(key)), names(key), rows - 1))
            .next();
    if (last == null) {
      return null;
    }
    String cursor = StoredJson.write(last);
    return hashedKeys == null ? cursor : hashedKeys.cursors().seal(cursor);
  }

  Map<Partition, Long> count(SourceConnection database, @Nullable Partitioning partitioning) {
    if (partitioning == null) {
      return Map.of(Partition.NULL, database.number("SELECT count(*) FROM " + relation.sql()));
    }
    String value = partitionValue(partitioning);
    IntegerRange range = partitioning.range();
    String start =
        range == null
            ? "to_char(date_trunc('%s', %s::timestamp), 'YYYY-MM-DD HH24')"
                .formatted(Objects.requireNonNull(partitioning.granularity()).unit(), value)
            : "((%d) + div(%s::numeric - (%d), %d) * %d)::int8::text"
                .formatted(range.start(), value, range.start(), range.interval(), range.interval());
    CopyRows rows =
        database.copy(
            select(
                    "CASE WHEN %s THEN '' ELSE %s END, count(*)"
                        .formatted(outside(partitioning), start))
                + " GROUP BY 1");
    Map<Partition, Long> counts = new HashMap<>();
    for (List<@Nullable String> row = rows.next(); row != null; row = rows.next()) {
      String text = row.get(0);
      Partition partition =
          "".equals(text)
              ? Partition.UNPARTITIONED
              : partitioning.partitionOf(text == null ? Value.NULL : new Value.Scalar(text));
      counts.put(partition, Long.parseLong(Objects.requireNonNull(row.get(1))));
    }
    return counts;
  }

  private String outside(Partitioning partitioning) {
    String value = partitionValue(partitioning);
    return "%s < %s OR %s >= %s"
        .formatted(value, bound(partitioning, 0), value, bound(partitioning, partitioning.count()));
  }

  /** The bare column, so that its index serves, unless the user has declared another type. */
  private String partitionValue(Partitioning partitioning) {
    SourceColumn column = column(partitioning.column());
    String name = SourceConnection.identifier(column.name());
    if (column.type().stored().partitions()) {
      return name;
    }
    return name + (partitioning.range() == null ? "::timestamptz" : "::numeric");
  }

  private static String bound(Partitioning partitioning, int ordinal) {
    return SourceConnection.literal(partitioning.lowerBound(ordinal))
        + (partitioning.range() == null ? "::timestamptz" : "::int8");
  }

  private String select(String what) {
    return "SELECT %s FROM %s WHERE (%s)"
        .formatted(what, relation.sql(), String.join(") AND (", conditions));
  }

  private SourceColumn column(String storedName) {
    return relation
        .storedAs(storedName)
        .orElseThrow(
            () -> new SourceException(relation.name() + " has no column '" + storedName + "'."));
  }

  private static String names(List<SourceColumn> columns) {
    return columns.stream()
        .map(column -> SourceConnection.identifier(column.name()))
        .collect(Collectors.joining(", "));
  }

  private static String tuple(List<String> texts) {
    return texts.stream()
        .map(SourceConnection::literal)
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
