package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.DerivedColumn;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that alter a table's columns, and fill new ones in the rows that it has. */
public record ColumnSql(TableDefinition table) {

  /** What each count gives. */
  public static final Columns TOTAL = Columns.of(List.of(Column.of("total", Type.INT64)));

  private static final Set<Type> NUMBERS =
      Set.of(Type.INT64, Type.NUMERIC, Type.BIGNUMERIC, Type.FLOAT64);
  private static final Set<Type> WITHOUT_TEXT_CAST =
      Set.of(Type.JSON, Type.GEOGRAPHY, Type.RANGE, Type.STRUCT);

  /**
   * None of the new names may be in use. One statement, since a table takes few updates a second.
   */
  public String rename(Map<String, String> newNames) {
    return alter(
        newNames.entrySet().stream()
            .map(e -> "RENAME COLUMN " + Sql.name(e.getKey()) + " TO " + Sql.name(e.getValue())));
  }

  /** Skips those that the table has. Descriptions are by their columns' names. */
  public static String add(
      TableName table, List<Column> columns, Map<String, String> descriptions) {
    return alter(
        table,
        columns.stream()
            .map(
                column ->
                    "ADD COLUMN IF NOT EXISTS "
                        + definition(column)
                        + Optional.ofNullable(descriptions.get(column.name()))
                            .map(text -> " OPTIONS (description = " + Sql.string(text) + ")")
                            .orElse("")));
  }

  private static String definition(Column column) {
    String type = type(column);
    return Sql.name(column.name())
        + " "
        + (column.repeated() ? "ARRAY<" + type + ">" : type)
        + (column.required() ? " NOT NULL" : "");
  }

  private static String type(Column column) {
    if (column.type() == Type.STRUCT) {
      return column.fields().stream()
          .map(ColumnSql::definition)
          .collect(Collectors.joining(", ", "STRUCT<", ">"));
    }
    Column.Traits traits = column.traits();
    if (column.type() == Type.RANGE) {
      return "RANGE<" + traits.rangeOf() + ">";
    }
    List<String> parameters =
        Stream.of(traits.maxLength(), traits.precision(), traits.scale())
            .filter(Objects::nonNull)
            .map(String::valueOf)
            .toList();
    return column.type()
        + (parameters.isEmpty() ? "" : Sql.list(parameters))
        + (traits.ignoresCase() ? " COLLATE 'und:ci'" : "");
  }

  public String allowNull(List<String> names) {
    return alter(names.stream().map(name -> "ALTER COLUMN " + Sql.name(name) + " DROP NOT NULL"));
  }

  public String widen(List<Column> columns) {
    return alter(
        columns.stream()
            .map(c -> "ALTER COLUMN " + Sql.name(c.name()) + " SET DATA TYPE " + c.type()));
  }

  public String drop(List<String> names) {
    return alter(names.stream().map(name -> "DROP COLUMN IF EXISTS " + Sql.name(name)));
  }

  private String alter(Stream<String> actions) {
    return alter(table.name(), actions);
  }

  private static String alter(TableName name, Stream<String> actions) {
    return "ALTER TABLE " + Sql.name(name) + "\n" + actions.collect(Collectors.joining(",\n"));
  }

  /** Gives every row in some partitions its origin's converted value, or a constant. */
  public String fill(
      List<DerivedColumn> converted,
      Map<Column, String> constants,
      MetadataColumns metadata,
      @Nullable PartitionSet partitions) {
    AliasedTable rows = AliasedTable.target(table, metadata);
    List<String> assignments = new ArrayList<>();
    converted.forEach(
        each -> assignments.add(Sql.name(each.column().name()) + " = " + value(rows, each)));
    constants.forEach(
        (column, text) ->
            assignments.add(Sql.name(column.name()) + " = " + Sql.literal(column.type(), text)));
    assignments.addAll(Sql.assignments(rows.synced()));
    return "UPDATE %s SET\n  %s%s"
        .formatted(
            rows.from(),
            String.join(",\n  ", assignments),
            AliasedTable.where(Stream.of(rows.filter(partitions))));
  }

  /** Counts the rows that {@link #fill} would give another value. */
  public String countUnfilled(List<DerivedColumn> converted, Map<Column, String> constants) {
    AliasedTable rows = AliasedTable.target(table);
    List<String> differences = new ArrayList<>();
    converted.forEach(
        each -> differences.add(differ(rows.column(each.column().name()), value(rows, each))));
    constants.forEach(
        (column, text) ->
            differences.add(differ(rows.column(column.name()), Sql.literal(column.type(), text))));
    return count(rows, String.join("\n  OR ", differences));
  }

  // As text, since not every type has equality. There, NULL and JSON's null are alike.
  private static String differ(String one, String other) {
    return "TO_JSON_STRING(%1$s) != TO_JSON_STRING(%2$s) OR (%1$s IS NULL) != (%2$s IS NULL)"
        .formatted(one, other);
  }

  public String countWithValues(Column column) {
    AliasedTable rows = AliasedTable.target(table);
    return count(rows, hasValue(rows, column));
  }

  /** Counts the numbers that could not be had back from a FLOAT64. */
  public String countRoundedAsFloat(Column column) {
    AliasedTable rows = AliasedTable.target(table);
    return count(
        rows,
        "%1$s IS DISTINCT FROM SAFE_CAST(CAST(%1$s AS FLOAT64) AS %2$s)"
            .formatted(rows.column(column.name()), column.type()));
  }

  /** Counts the rows whose origin has a value that cannot be had back from the converted one. */
  public String countUnconverted(DerivedColumn derived) {
    AliasedTable rows = AliasedTable.target(table);
    Column origin = Objects.requireNonNull(derived.origin());

    return count(
        rows,
        origin.repeated() || WITHOUT_TEXT_CAST.contains(origin.type())
            ? hasValue(rows, origin)
            : rows.column(origin.name())
                + " IS DISTINCT FROM "
                + value(
                    rows, new DerivedColumn(/* column= */ origin, /* origin= */ derived.column())));
  }

  private static String hasValue(AliasedTable rows, Column column) {
    String value = rows.column(column.name());
    return column.repeated() ? "ARRAY_LENGTH(" + value + ") > 0" : value + " IS NOT NULL";
  }

  private static String count(AliasedTable rows, String condition) {
    return "SELECT COUNTIF(%s) AS total FROM %s".formatted(condition, rows.scan(null));
  }

  /** The origin's value in the column's type; NULL where BigQuery cannot convert it. */
  static String value(AliasedTable rows, DerivedColumn derived) {
    Column to = derived.column();
    Column from = Objects.requireNonNull(derived.origin());
    String value = rows.column(from.name());
    if (from.typeName().equals(to.typeName())) {
      return value;
    }
    boolean nested = from.repeated() || from.type() == Type.JSON || from.type() == Type.STRUCT;

    if (nested && to.type() == Type.STRING) {
      return "IF(%1$s IS NULL, NULL, TO_JSON_STRING(%1$s))".formatted(value);
    }
    if (!nested && from.type() == Type.STRING && to.type() == Type.JSON) {
      return "SAFE.PARSE_JSON(" + value + ")";
    }
    return !nested && casts(from.type(), to.type())
        ? "SAFE_CAST(%s AS %s)".formatted(value, to.type())
        : "CAST(NULL AS " + to.type() + ")";
  }

  private static boolean casts(Type from, Type to) {
    if (from == Type.STRING || to == Type.STRING) {
      return !WITHOUT_TEXT_CAST.contains(from) && !WITHOUT_TEXT_CAST.contains(to);
    }
    return (NUMBERS.contains(from) && NUMBERS.contains(to))
        || (from.partitionsByTime() && to.partitionsByTime())
        || EnumSet.of(from, to).equals(EnumSet.of(Type.BOOL, Type.INT64));
  }
}
