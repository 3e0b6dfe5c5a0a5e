package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Rendering;
import dev.lopper.sandbox.model.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The functions that make JSON from values of any type. */
final class JsonFunctions {
  private JsonFunctions() {}

  static Optional<TypedSql> apply(String name, List<TypedSql> values) {
    return Optional.ofNullable(
        switch (name) {
          case "TO_JSON_STRING", "TO_JSON" -> {
            if (values.size() != 1) {
              throw Casts.noSignature(name, values);
            }
            boolean stored = name.equals("TO_JSON");
            yield TypedSql.of(json(values.get(0), stored), stored ? SqlType.JSON : SqlType.STRING);
          }
          case "JSON_OBJECT" -> object(values);
          case "JSON_ARRAY" -> {
            List<String> items = values.stream().map(value -> json(value, true)).toList();
            String list = items.isEmpty() ? "''" : String.join(", ',', ", items);
            yield TypedSql.of("concat('[', " + list + ", ']')", SqlType.JSON);
          }
          default -> null;
        });
  }

  private static String json(TypedSql value, boolean stored) {
    return Rendering.json(value.type(), value.sql(), stored);
  }

  private static TypedSql object(List<TypedSql> values) {
    Map<String, String> members = new TreeMap<>();
    for (int i = 0; i < values.size(); i += 2) {
      String key = values.get(i).literal();
      if (key == null || i + 1 == values.size()) {
        throw ApiException.unsupported(
            "JSON_OBJECT except with pairs of a literal key and a value");
      }
      members.putIfAbsent(key, json(values.get(i + 1), true));
    }
    return TypedSql.of(Rendering.object(members), SqlType.JSON);
  }
}
