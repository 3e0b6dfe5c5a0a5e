package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.Rendering;
import dev.lopper.sandbox.model.ScalarParser;
import dev.lopper.sandbox.model.SqlType;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** GoogleSQL's literals, coercions and casts, which are stricter than DuckDB's. */
final class Casts {
  static final long IMPOSSIBLE = Integer.MAX_VALUE;
  private static final long WIDENING = 1000;
  private static final List<Kind> NUMBERS =
      List.of(Kind.INT64, Kind.NUMERIC, Kind.BIGNUMERIC, Kind.FLOAT64);

  private Casts() {}

  static TypedSql literal(SqlType type, String text) {
    if (type.is(Kind.NULL)) {
      return TypedSql.nullOf(type);
    }
    try {
      String stored = DuckSql.quote(ScalarParser.parse(type, text));
      return new TypedSql("(" + stored + "::" + type.storage() + ")", type, text, List.of());
    } catch (IllegalArgumentException e) {
      throw ApiException.invalidQuery("Could not cast literal: " + e.getMessage());
    }
  }

  /** How unwillingly a value coerces to a type; it decides between overloads. */
  static long cost(TypedSql value, SqlType to) {
    Kind from = value.kind();
    if (from == Kind.NULL || value.type().sameAs(to)) {
      return 0;
    }
    boolean literal = value.literal() != null;
    if (from.isNumber() && to.kind().isNumber()) {
      if (literal && to.kind() != Kind.INT64 && from == Kind.FLOAT64) {
        return 2;
      }
      boolean widens = NUMBERS.indexOf(from) < NUMBERS.indexOf(to.kind());
      return !widens ? IMPOSSIBLE : literal && from == Kind.INT64 ? 1 : WIDENING;
    }
    if (from == Kind.DATE && to.is(Kind.DATETIME)) {
      return WIDENING;
    }
    if (literal && from == Kind.STRING && (to.kind().hasDate() || to.is(Kind.TIME))) {
      return 1;
    }
    return from == to.kind() ? costOfParts(value, to) : IMPOSSIBLE;
  }

  private static long costOfParts(TypedSql value, SqlType to) {
    if (to.is(Kind.ARRAY)) {
      boolean literals = value.parts().stream().allMatch(part -> part.literal() != null);
      return value.type().element().is(Kind.NULL)
          ? 0
          : literals && !value.parts().isEmpty() ? cost(value.parts(), to.element()) : IMPOSSIBLE;
    }
    if (!to.is(Kind.STRUCT) || value.type().fields().size() != to.fields().size()) {
      return IMPOSSIBLE;
    }
    long total = 0;
    for (int i = 0; i < to.fields().size(); i++) {
      total += cost(field(value, i), to.fields().get(i).type());
    }
    return total;
  }

  private static long cost(List<TypedSql> values, SqlType to) {
    return values.stream().mapToLong(value -> cost(value, to)).sum();
  }

  static TypedSql field(TypedSql struct, int index) {
    return struct.parts().isEmpty()
        ? TypedSql.of(DuckSql.field(struct.sql(), index), struct.type().fields().get(index).type())
        : struct.parts().get(index);
  }

  static Optional<SqlType> supertype(List<TypedSql> values) {
    List<SqlType> types =
        values.stream().map(TypedSql::type).filter(type -> !type.is(Kind.NULL)).distinct().toList();
    return types.isEmpty()
        ? Optional.of(SqlType.NULL)
        : types.stream()
            .min(Comparator.comparingLong(type -> cost(values, type)))
            .filter(type -> cost(values, type) < IMPOSSIBLE);
  }

  /** Coerces the operands of something to one type. */
  static List<TypedSql> unify(String what, List<TypedSql> values) {
    SqlType type = supertype(values).orElseThrow(() -> noSignature(what, values));
    return values.stream().map(value -> cast(value, type)).toList();
  }

  static TypedSql coerce(TypedSql value, SqlType to, String what) {
    if (cost(value, to) >= IMPOSSIBLE) {
      throw ApiException.invalidQuery(
          "Value of type %s cannot be assigned to %s, which has type %s"
              .formatted(value.type(), what, to));
    }
    return cast(value, to);
  }

  static ApiException noSignature(String what, List<TypedSql> values) {
    return ApiException.invalidQuery(
        "No matching signature in the sandbox for "
            + what
            + " for argument types: "
            + DuckSql.join(Math.min(values.size(), 10), i -> values.get(i).type().toString()));
  }

  static TypedSql cast(TypedSql value, SqlType to) {
    if (value.type().sameAs(to)) {
      return new TypedSql(value.sql(), to, value.literal(), value.parts());
    }
    if (value.kind() == Kind.NULL) {
      // ERROR() has no type either, and must still be evaluated. Text casts to every type.
      return value.equals(TypedSql.nullOf(SqlType.NULL))
          ? TypedSql.nullOf(to)
          : TypedSql.of(DuckSql.cast(value.sql() + "::VARCHAR", to), to);
    }
    String literal = value.literal();
    boolean widens = value.kind().isNumber() && to.kind().isNumber() && !to.is(Kind.INT64);
    if (literal != null && (widens || (value.kind() == Kind.STRING && readsText(to)))) {
      return literal(to, literal);
    }
    return TypedSql.of(conversion(value, to), to);
  }

  private static boolean readsText(SqlType to) {
    return switch (to.kind()) {
      case BYTES, JSON, GEOGRAPHY, RANGE, ARRAY, STRUCT, NULL -> false;
      default -> true;
    };
  }

  private static String conversion(TypedSql value, SqlType to) {
    String sql = value.sql();
    Kind from = value.kind();
    if (from == Kind.ARRAY && to.is(Kind.ARRAY)) {
      SqlType element = value.type().element();
      List<TypedSql> parts = value.parts();
      return DuckSql.cast(
          parts.isEmpty()
              ? DuckSql.each(sql, e -> cast(TypedSql.of(e, element), to.element()).sql())
              : "[" + DuckSql.join(parts.size(), i -> cast(parts.get(i), to.element()).sql()) + "]",
          to);
    }
    int size = to.fields().size();
    if (from == Kind.STRUCT && to.is(Kind.STRUCT) && value.type().fields().size() == size) {
      return DuckSql.unlessNull(
          sql, DuckSql.struct(size, i -> cast(field(value, i), to.fields().get(i).type()).sql()));
    }
    if (to.is(Kind.STRING) && (readsText(value.type()) || from == Kind.BYTES)) {
      return Rendering.text(value.type(), sql);
    }
    if (from == Kind.STRING && to.is(Kind.BYTES)) {
      return "encode(" + sql + ")";
    }
    if ((from == Kind.STRING && readsText(to)) || (from.isNumber() && to.is(Kind.BIGNUMERIC))) {
      return DuckSql.cast("parse_value(" + sql + "::VARCHAR, '" + to.kind() + "')", to);
    }
    if (from == Kind.FLOAT64 && to.is(Kind.INT64)) {
      return DuckSql.cast("round(" + sql + ")", to);
    }
    boolean direct =
        (from.isNumber() && to.kind().isNumber())
            || (from.hasDate() && (to.kind().hasDate() || (to.is(Kind.TIME) && from != Kind.DATE)))
            || (from == Kind.INT64 && to.is(Kind.BOOL))
            || (from == Kind.BOOL && to.is(Kind.INT64));
    if (!direct) {
      throw ApiException.invalidQuery("Invalid cast from " + value.type() + " to " + to);
    }
    return DuckSql.cast(sql, to);
  }
}
