package dev.lopper.sandbox.model;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;

/** A type. An ARRAY or a RANGE has one nameless field, its element. */
public record SqlType(Kind kind, List<Field> fields) {
  public static final SqlType INT64 = of(Kind.INT64);
  public static final SqlType FLOAT64 = of(Kind.FLOAT64);
  public static final SqlType BOOL = of(Kind.BOOL);
  public static final SqlType STRING = of(Kind.STRING);
  public static final SqlType DATE = of(Kind.DATE);
  public static final SqlType TIMESTAMP = of(Kind.TIMESTAMP);
  public static final SqlType JSON = of(Kind.JSON);
  public static final SqlType NULL = of(Kind.NULL);

  public static SqlType of(Kind kind) {
    return new SqlType(kind, List.of());
  }

  public static SqlType containing(Kind kind, SqlType element) {
    return new SqlType(kind, List.of(Field.of("", element)));
  }

  public static SqlType arrayOf(SqlType element) {
    return containing(Kind.ARRAY, element);
  }

  public SqlType element() {
    return fields.get(0).type();
  }

  public boolean is(Kind other) {
    return kind == other;
  }

  /** Equal but for the names and limits of fields. */
  public boolean sameAs(SqlType other) {
    return kind == other.kind
        && fields.size() == other.fields.size()
        && IntStream.range(0, fields.size())
            .allMatch(i -> fields.get(i).type().sameAs(other.fields.get(i).type()));
  }

  /** DuckDB's type. A TIMESTAMP is held in UTC; what DuckDB lacks is held as canonical text. */
  public String storage() {
    return switch (kind) {
      case INT64, NULL -> "BIGINT";
      case FLOAT64 -> "DOUBLE";
      case NUMERIC -> "DECIMAL(38,9)";
      case BOOL -> "BOOLEAN";
      case BYTES -> "BLOB";
      case DATE, TIME, INTERVAL -> kind.name();
      case DATETIME, TIMESTAMP -> "TIMESTAMP";
      case STRING, BIGNUMERIC, JSON, GEOGRAPHY, RANGE -> "VARCHAR";
      case ARRAY -> element().storage() + "[]";
      case STRUCT ->
          IntStream.range(0, fields.size())
              .mapToObj(i -> "f" + i + " " + fields.get(i).type().storage())
              .collect(joining(", ", "STRUCT(", ")"));
    };
  }

  @Override
  public String toString() {
    return fields.isEmpty()
        ? kind.name()
        : fields.stream()
            .map(field -> (field.name() + " " + field.type()).strip())
            .collect(joining(", ", kind + "<", ">"));
  }
}
