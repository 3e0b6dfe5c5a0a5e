package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiError;
import dev.lopper.sandbox.model.Duck;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.Rendering;
import dev.lopper.sandbox.model.Scalars;
import dev.lopper.sandbox.model.Type;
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

  static Value literal(Type type, String text) {
    if (type.is(Kind.NULL)) {
      return Value.nullOf(type);
    }
    try {
      String stored = Duck.quote(Scalars.parse(type, text));
      return new Value("(" + stored + "::" + type.storage() + ")", type, text, List.of());
    } catch (IllegalArgumentException e) {
      throw ApiError.invalidQuery("Could not cast literal: " + e.getMessage());
    }
  }

  /** How unwillingly a value coerces to a type; it decides between overloads. */
  static long cost(Value value, Type to) {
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

  private static long costOfParts(Value value, Type to) {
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

  private static long cost(List<Value> values, Type to) {
    return values.stream().mapToLong(value -> cost(value, to)).sum();
  }

  static Value field(Value struct, int index) {
    return struct.parts().isEmpty()
        ? Value.of(Duck.field(struct.sql(), index), struct.type().fields().get(index).type())
        : struct.parts().get(index);
  }

  static Optional<Type> supertype(List<Value> values) {
    List<Type> types =
        values.stream().map(Value::type).filter(type -> !type.is(Kind.NULL)).distinct().toList();
    return types.isEmpty()
        ? Optional.of(Type.NULL)
        : types.stream()
            .min(Comparator.comparingLong(type -> cost(values, type)))
            .filter(type -> cost(values, type) < IMPOSSIBLE);
  }

  /** Coerces the operands of something to one type. */
  static List<Value> unify(String what, List<Value> values) {
    Type type = supertype(values).orElseThrow(() -> noSignature(what, values));
    return values.stream().map(value -> cast(value, type)).toList();
  }

  static Value coerce(Value value, Type to, String what) {
    if (cost(value, to) >= IMPOSSIBLE) {
      throw ApiError.invalidQuery(
          "Value of type %s cannot be assigned to %s, which has type %s"
              .formatted(value.type(), what, to));
    }
    return cast(value, to);
  }

  static ApiError noSignature(String what, List<Value> values) {
    return ApiError.invalidQuery(
        "No matching signature in the sandbox for "
            + what
            + " for argument types: "
            + Duck.join(Math.min(values.size(), 10), i -> values.get(i).type().toString()));
  }

  static Value cast(Value value, Type to) {
    if (value.type().sameAs(to)) {
      return new Value(value.sql(), to, value.literal(), value.parts());
    }
    if (value.kind() == Kind.NULL) {
      // ERROR() has no type either, and must still be evaluated. Text casts to every type.
      return value.equals(Value.nullOf(Type.NULL))
          ? Value.nullOf(to)
          : Value.of(Duck.cast(value.sql() + "::VARCHAR", to), to);
    }
    String literal = value.literal();
    boolean widens = value.kind().isNumber() && to.kind().isNumber() && !to.is(Kind.INT64);
    if (literal != null && (widens || (value.kind() == Kind.STRING && readsText(to)))) {
      return literal(to, literal);
    }
    return Value.of(conversion(value, to), to);
  }

  private static boolean readsText(Type to) {
    return switch (to.kind()) {
      case BYTES, JSON, GEOGRAPHY, RANGE, ARRAY, STRUCT, NULL -> false;
      default -> true;
    };
  }

  private static String conversion(Value value, Type to) {
    String sql = value.sql();
    Kind from = value.kind();
    if (from == Kind.ARRAY && to.is(Kind.ARRAY)) {
      Type element = value.type().element();
      List<Value> parts = value.parts();
      return Duck.cast(
          parts.isEmpty()
              ? Duck.each(sql, e -> cast(Value.of(e, element), to.element()).sql())
              : "[" + Duck.join(parts.size(), i -> cast(parts.get(i), to.element()).sql()) + "]",
          to);
    }
    int size = to.fields().size();
    if (from == Kind.STRUCT && to.is(Kind.STRUCT) && value.type().fields().size() == size) {
      return Duck.unlessNull(
          sql, Duck.struct(size, i -> cast(field(value, i), to.fields().get(i).type()).sql()));
    }
    if (to.is(Kind.STRING) && (readsText(value.type()) || from == Kind.BYTES)) {
      return Rendering.text(value.type(), sql);
    }
    if (from == Kind.STRING && to.is(Kind.BYTES)) {
      return "encode(" + sql + ")";
    }
    if ((from == Kind.STRING && readsText(to)) || (from.isNumber() && to.is(Kind.BIGNUMERIC))) {
      return Duck.cast("parse_value(" + sql + "::VARCHAR, '" + to.kind() + "')", to);
    }
    if (from == Kind.FLOAT64 && to.is(Kind.INT64)) {
      return Duck.cast("round(" + sql + ")", to);
    }
    boolean direct =
        (from.isNumber() && to.kind().isNumber())
            || (from.hasDate() && (to.kind().hasDate() || (to.is(Kind.TIME) && from != Kind.DATE)))
            || (from == Kind.INT64 && to.is(Kind.BOOL))
            || (from == Kind.BOOL && to.is(Kind.INT64));
    if (!direct) {
      throw ApiError.invalidQuery("Invalid cast from " + value.type() + " to " + to);
    }
    return Duck.cast(sql, to);
  }
}
