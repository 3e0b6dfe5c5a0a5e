package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.ScalarParser;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.StoredJsonText;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/**
 * Reads lines of JSON into a temporary table, checking every value against a schema.
 *
 * @param loadJob whether they are a load's, which takes fewer forms than a streaming insert
 */
public record JsonRows(
    List<Field> fields, boolean ignoreUnknown, long maxBadRecords, boolean loadJob) {
  public static final String UNREADABLE = "Error while reading data, error message: ";

  public JsonRows(List<Field> fields, boolean ignoreUnknown, long maxBadRecords) {
    this(fields, ignoreUnknown, maxBadRecords, false);
  }

  /** A query for the rows, {@code pt} first, and how many lines were skipped as bad. */
  public record Loaded(String query, long badRecords) {}

  public Loaded load(Session session, Iterator<String> lines) {
    String name = "l" + UUID.randomUUID().toString().replace("-", "");
    session.execute(
        "CREATE TEMP TABLE "
            + name
            + "("
            + DuckSql.join(fields.size(), i -> "c" + i + " TEXT")
            + ")");
    long bad = 0;
    try (DuckDBAppender appender = session.appender(name)) {
      for (long number = 1; lines.hasNext(); number++) {
        String line = lines.next();
        try {
          if (!line.isBlank()) {
            append(appender, row(line));
          }
        } catch (IllegalArgumentException | JacksonException e) {
          if (++bad > maxBadRecords) {
            String why =
                e instanceof JacksonException json ? json.getOriginalMessage() : e.getMessage();
            throw ApiException.invalid(
                UNREADABLE + "JSON parsing error in row " + number + ": " + why);
          }
        }
      }
    } catch (SQLException e) {
      throw Session.translate(e);
    }
    String columns =
        DuckSql.join(fields.size(), i -> typed(fields.get(i).type(), "c" + i) + " AS c" + i);
    return new Loaded("SELECT NULL::TIMESTAMP AS pt, " + columns + " FROM " + name, bad);
  }

  private static void append(DuckDBAppender appender, @Nullable String[] values)
      throws SQLException {
    appender.beginRow();
    for (String value : values) {
      if (value == null) {
        appender.appendNull();
      } else {
        appender.append(value);
      }
    }
    appender.endRow();
  }

  private static boolean isNested(SqlType type) {
    return type.is(Kind.ARRAY) || type.is(Kind.STRUCT);
  }

  /** A nested value travels as JSON whose leaves are all strings. */
  private static String typed(SqlType type, String text) {
    return DuckSql.cast(
        isNested(type) ? "from_json(" + text + ", '" + shape(type) + "')" : text, type);
  }

  private static String shape(SqlType type) {
    return switch (type.kind()) {
      case ARRAY -> "[" + shape(type.element()) + "]";
      case STRUCT ->
          "{"
              + DuckSql.join(
                  type.fields().size(), i -> "\"f" + i + "\":" + shape(type.fields().get(i).type()))
              + "}";
      default -> "\"VARCHAR\"";
    };
  }

  private @Nullable String[] row(String line) {
    try (JsonParser parser = Json.MAPPER.createParser(line)) {
      parser.nextToken();
      @Nullable String[] values = members(parser, fields);
      if (parser.nextToken() != null) {
        throw new IllegalArgumentException("Expected one object on each line");
      }
      return values;
    }
  }

  private @Nullable String[] members(JsonParser parser, List<Field> schema) {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw new IllegalArgumentException("Expected a JSON object");
    }
    @Nullable String[] values = new String[schema.size()];
    int index = -1;
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      boolean inOrder = index + 1 < schema.size() && schema.get(index + 1).name().equals(name);
      index = inOrder ? index + 1 : Field.indexOf(schema, name);
      JsonToken token = parser.nextToken();
      if (index < 0 && !ignoreUnknown) {
        throw new IllegalArgumentException("No such field: " + name + ".");
      } else if (index < 0) {
        parser.skipChildren();
      } else if (token != JsonToken.VALUE_NULL) {
        try {
          values[index] = value(parser, schema.get(index).type());
        } catch (IllegalArgumentException e) {
          throw new IllegalArgumentException(e.getMessage() + "; Field: " + name, e);
        }
      }
    }
    for (int i = 0; i < values.length; i++) {
      if (values[i] == null && schema.get(i).required()) {
        throw new IllegalArgumentException("Missing required field: " + schema.get(i).name() + ".");
      }
    }
    return values;
  }

  private String value(JsonParser parser, SqlType type) {
    return switch (type.kind()) {
      case JSON -> StoredJsonText.canonical(parser, true);
      case ARRAY -> array(parser, type.element());
      case STRUCT -> {
        @Nullable String[] values = members(parser, type.fields());
        yield "{"
            + DuckSql.join(
                values.length,
                i -> "\"f" + i + "\":" + nested(type.fields().get(i).type(), values[i]))
            + "}";
      }
      case RANGE -> {
        if (loadJob) {
          throw new ApiException(
              "internalError",
              "An internal error occurred and the request could not be completed.");
        }
        JsonNode range = Json.parseObject(StoredJsonText.canonical(parser, true));
        yield ScalarParser.parse(
            type, "[" + bound(range, "start") + ", " + bound(range, "end") + ")");
      }
      default -> scalar(parser, type);
    };
  }

  private static String bound(JsonNode range, String name) {
    return range.hasNonNull(name) ? Json.text(range, name) : "UNBOUNDED";
  }

  private String array(JsonParser parser, SqlType element) {
    if (parser.currentToken() != JsonToken.START_ARRAY) {
      throw new IllegalArgumentException("Repeated field must be imported as a JSON array");
    }
    StringJoiner items = new StringJoiner(",", "[", "]");
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (parser.currentToken() == JsonToken.VALUE_NULL && !element.is(Kind.JSON)) {
        throw new IllegalArgumentException("Only optional fields can be set to NULL");
      }
      items.add(nested(element, value(parser, element)));
    }
    return items.toString();
  }

  private static String nested(SqlType type, @Nullable String value) {
    return value == null ? "null" : isNested(type) ? value : StoredJsonText.quote(value);
  }

  private String scalar(JsonParser parser, SqlType type) {
    if (!parser.currentToken().isScalarValue()) {
      throw new IllegalArgumentException(
          "JSON object or array specified for a field of type " + type);
    }
    if (loadJob && type.is(Kind.INTERVAL) && !parser.getString().startsWith("P")) {
      throw new IllegalArgumentException(
          "Invalid INTERVAL value, which must be in ISO 8601 format: '" + parser.getString() + "'");
    }
    if (type.is(Kind.TIMESTAMP) && parser.currentToken().isNumeric()) {
      BigDecimal micros = parser.getDecimalValue().scaleByPowerOfTen(6);
      if (Math.abs(micros.doubleValue()) < Long.MAX_VALUE) {
        return ScalarParser.parse(
            type, Instant.EPOCH.plus(micros.longValue(), ChronoUnit.MICROS).toString());
      }
    }
    return ScalarParser.parse(type, parser.getString());
  }
}
