package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.syntax.Expr;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Reads query parameters as typed constants. */
final class Parameters {
  private Parameters() {}

  static Map<String, Expr> read(JsonNode parameters) {
    Map<String, Expr> values = new HashMap<>();
    for (JsonNode parameter : parameters) {
      String name = Json.text(parameter, "name").toLowerCase(Locale.ROOT);
      values.put(
          name.isEmpty() ? Integer.toString(values.size()) : name,
          value(type(parameter.path("parameterType")), parameter.path("parameterValue")));
    }
    return values;
  }

  private static SqlType type(JsonNode node) {
    String name = Json.required(node, "type");
    Kind kind =
        Kind.named(name)
            .filter(found -> found != Kind.RANGE)
            .orElseThrow(() -> ApiException.unsupported("parameters of type " + name));
    return switch (kind) {
      case ARRAY -> SqlType.arrayOf(type(node.path("arrayType")));
      case STRUCT ->
          new SqlType(
              kind,
              node.path("structTypes")
                  .valueStream()
                  .map(field -> Field.of(Json.text(field, "name"), type(field.path("type"))))
                  .toList());
      default -> SqlType.of(kind);
    };
  }

  private static Expr value(SqlType type, JsonNode node) {
    if (type.is(Kind.ARRAY)) {
      List<Expr> items =
          node.path("arrayValues").valueStream().map(item -> value(type.element(), item)).toList();
      return new Expr.Cast(new Expr.Call("ARRAY", items), type, false);
    }
    if (type.is(Kind.STRUCT)) {
      return new Expr.Struct(
          type.fields().stream().map(Field::name).toList(),
          type.fields().stream()
              .map(field -> value(field.type(), node.path("structValues").path(field.name())))
              .toList());
    }
    return node.hasNonNull("value")
        ? new Expr.Literal(type, Json.text(node, "value"))
        : new Expr.Cast(Expr.NULL, type, false);
  }
}
