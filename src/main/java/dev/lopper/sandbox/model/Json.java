package dev.lopper.sandbox.model;

import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The one JSON mapper, which allows values as large as BigQuery's. */
public final class Json {
  private static final int MAX_ROW_BYTES = 100 << 20;

  public static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(MAX_ROW_BYTES).build())
                  .build())
          .build();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ObjectNode parseObject(String text) {
    try {
      if (MAPPER.readTree(text) instanceof ObjectNode object) {
        return object;
      }
      throw ApiException.invalid("Invalid JSON payload received: expected an object");
    } catch (JacksonException e) {
      throw ApiException.invalid("Invalid JSON payload received: " + e.getOriginalMessage());
    }
  }

  /** A scalar member as text; empty if it is absent or null. */
  public static String text(JsonNode parent, String name) {
    return parent.hasNonNull(name) ? parent.path(name).asString("") : "";
  }

  public static String required(JsonNode parent, String name) {
    String value = text(parent, name);
    if (value.isEmpty()) {
      throw new ApiException("required", "Required parameter is missing: " + name);
    }
    return value;
  }

  /** The API writes 64-bit integers as strings, and reads them in either form. */
  public static long number(JsonNode parent, String name, long absent) {
    String value = text(parent, name);
    try {
      return value.isEmpty() ? absent : Long.parseLong(value);
    } catch (NumberFormatException e) {
      throw ApiException.invalid("Invalid value for " + name + ": " + value);
    }
  }

  public static boolean flag(JsonNode parent, String name) {
    return text(parent, name).equalsIgnoreCase("true");
  }

  /** A null removes a member, an object is patched in turn, and all else replaces. */
  public static ObjectNode patched(ObjectNode resource, JsonNode patch) {
    patch.forEachEntry(
        (name, value) -> {
          if (value.isNull()) {
            resource.remove(name);
          } else if (value.isObject() && resource.path(name) instanceof ObjectNode inner) {
            patched(inner, value);
          } else {
            resource.set(name, value);
          }
        });
    return resource;
  }
}
