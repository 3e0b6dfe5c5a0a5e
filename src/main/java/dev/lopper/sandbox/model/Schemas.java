package dev.lopper.sandbox.model;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads, checks and writes the API's form of a schema. */
public final class Schemas {
  private static final int MAX_COLUMNS = 10_000;
  private static final int MAX_NESTING = 15;
  private static final Pattern NAME =
      Pattern.compile("[\\p{L}\\p{N}\\p{Pc}\\p{Pd}\\p{M}\\p{Zs}\\s&%=+:'<>#|]{1,300}");
  private static final Pattern RESERVED =
      Pattern.compile(
          "(?i)_TABLE_|_FILE_|_PARTITION|_ROW_TIMESTAMP|__ROOT__|_COLIDENTIFIER"
              + "|_CHANGE_(SEQUENCE_NUMBER|TYPE|TIMESTAMP)");

  private Schemas() {}

  public static List<Field> read(JsonNode schema) {
    List<Field> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (JsonNode node : schema.path("fields")) {
      Field field = field(node);
      if (!names.add(field.name().toLowerCase(Locale.ROOT))) {
        throw ApiException.invalid("Field " + field.name() + " already exists in schema");
      }
      fields.add(field);
    }
    if (leaves(schema, 0) > MAX_COLUMNS) {
      throw ApiException.invalid("Too many total leaf fields, allowed " + MAX_COLUMNS);
    }
    return List.copyOf(fields);
  }

  private static int leaves(JsonNode parent, int depth) {
    JsonNode fields = parent.path("fields");
    if (fields.isEmpty()) {
      return 1;
    }
    if (depth > MAX_NESTING) {
      throw ApiException.invalid(
          "A record is nested too deeply, allowed " + MAX_NESTING + " levels");
    }
    return fields.valueStream().mapToInt(field -> leaves(field, depth + 1)).sum();
  }

  private static Field field(JsonNode node) {
    String name = Json.text(node, "name");
    if (!NAME.matcher(name).matches() || RESERVED.matcher(name).lookingAt()) {
      throw ApiException.invalid("Invalid field name \"" + name + "\"");
    }
    Kind kind = kind(node);
    SqlType type =
        switch (kind) {
          case STRUCT -> new SqlType(kind, read(node));
          case RANGE -> SqlType.containing(kind, SqlType.of(kind(node.path("rangeElementType"))));
          default -> SqlType.of(kind);
        };
    if (kind == Kind.STRUCT && type.fields().isEmpty()) {
      throw ApiException.invalid("Field " + name + " is type RECORD but has no schema");
    }
    String mode = Json.text(node, "mode").toUpperCase(Locale.ROOT);
    if (!List.of("", "NULLABLE", "REQUIRED", "REPEATED").contains(mode)) {
      throw ApiException.invalid("Invalid value for mode: " + mode);
    }
    long limit = Json.number(node, kind.isNumber() ? "precision" : "maxLength", 0);
    long scale = Json.number(node, "scale", 0);
    if (kind.isNumber() && limit > 0) {
      boolean big = kind == Kind.BIGNUMERIC;
      if (scale < 0 || scale > Math.min(limit, big ? 38 : 9) || limit - scale > (big ? 38 : 29)) {
        throw ApiException.invalid("Invalid precision or scale for field " + name);
      }
    }
    return new Field(
        name,
        mode.equals("REPEATED") ? SqlType.arrayOf(type) : type,
        mode.equals("REQUIRED"),
        limit,
        (int) scale,
        Json.text(node, "defaultValueExpression"));
  }

  private static Kind kind(JsonNode node) {
    String name = Json.text(node, "type");
    return Kind.named(name)
        .filter(kind -> kind != Kind.ARRAY && kind != Kind.NULL)
        .orElseThrow(() -> ApiException.invalid("Invalid value for type: " + name));
  }

  public static ObjectNode write(List<Field> fields) {
    ObjectNode schema = Json.object();
    ArrayNode nodes = schema.putArray("fields");
    fields.forEach(field -> nodes.add(write(field)));
    return schema;
  }

  public static ObjectNode write(Field field) {
    boolean repeated = field.type().is(Kind.ARRAY);
    SqlType type = repeated ? field.type().element() : field.type();
    ObjectNode node = Json.object().put("name", field.name()).put("type", type.kind().apiName());
    node.put("mode", repeated ? "REPEATED" : field.required() ? "REQUIRED" : "NULLABLE");
    if (type.is(Kind.STRUCT)) {
      node.setAll(write(named(type.fields(), "_field_", 1, "")));
    } else if (type.is(Kind.RANGE)) {
      node.putObject("rangeElementType").put("type", type.element().kind().name());
    }
    if (field.limit() > 0) {
      node.put(type.kind().isNumber() ? "precision" : "maxLength", Long.toString(field.limit()));
    }
    if (field.scale() > 0) {
      node.put("scale", Integer.toString(field.scale()));
    }
    if (!field.defaultValue().isEmpty()) {
      node.put("defaultValueExpression", field.defaultValue());
    }
    return node;
  }

  /** Names a query's anonymous and repeated columns as BigQuery does. */
  public static List<Field> ofResult(List<Field> columns) {
    return named(columns, "f", 0, "_");
  }

  private static List<Field> named(List<Field> fields, String prefix, int first, String suffix) {
    List<Field> named = new ArrayList<>();
    int anonymous = first;
    for (Field field : fields) {
      String base = field.name().isEmpty() ? prefix + anonymous++ + suffix : field.name();
      String name = base;
      for (int copy = 1; Field.indexOf(named, name) >= 0; copy++) {
        name = base + "_" + copy;
      }
      named.add(field.named(name));
    }
    return named;
  }

  /** Respells the types of a checked schema as the API answers them, keeping all else. */
  static void normalize(JsonNode schema) {
    for (JsonNode node : schema.path("fields")) {
      ObjectNode field = (ObjectNode) node;
      field.put("type", kind(field).apiName());
      for (String number : List.of("maxLength", "precision", "scale", "mode")) {
        if (field.hasNonNull(number)) {
          field.put(number, Json.text(field, number).toUpperCase(Locale.ROOT));
        }
      }
      field.removeNulls();
      normalize(field);
    }
  }

  /** The wanted schema with existing fields in their old places, if BigQuery allows the change. */
  public static ObjectNode evolve(TableId table, JsonNode current, JsonNode wanted) {
    List<Field> before = read(current);
    List<Field> after = read(wanted);
    String problem = "Provided Schema does not match Table " + table + ". ";
    ObjectNode schema = Json.object();
    ArrayNode fields = schema.putArray("fields");
    for (int i = 0; i < before.size(); i++) {
      Field old = before.get(i);
      int at = Field.indexOf(after, old.name());
      if (at < 0) {
        throw ApiException.invalid(problem + "Field " + old.name() + " is missing in new schema");
      }
      JsonNode oldNode = current.path("fields").path(i);
      ObjectNode node = (ObjectNode) wanted.path("fields").path(at).deepCopy();
      Field field = after.get(at);
      if (kind(oldNode) != kind(node)) {
        throw ApiException.invalid(
            problem
                + "Field %s has changed type from %s to %s"
                    .formatted(old.name(), kind(oldNode).apiName(), kind(node).apiName()));
      }
      if (old.type().kind() != field.type().kind() || (field.required() && !old.required())) {
        throw ApiException.invalid(problem + "Field " + old.name() + " has changed mode");
      }
      if (kind(node) == Kind.STRUCT) {
        node.setAll(evolve(table, oldNode, node));
      }
      fields.add(node.put("name", old.name()));
    }
    for (int i = 0; i < after.size(); i++) {
      Field field = after.get(i);
      if (Field.indexOf(before, field.name()) < 0) {
        if (field.required() && !before.isEmpty()) {
          throw ApiException.invalid(
              problem + "Cannot add required fields to an existing schema: " + field.name());
        }
        fields.add(wanted.path("fields").path(i));
      }
    }
    return schema;
  }
}
