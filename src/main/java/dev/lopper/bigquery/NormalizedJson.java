package dev.lopper.bigquery;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.io.NumberOutput;
import tools.jackson.core.json.JsonFactory;

/**
 * What {@code TO_JSON_STRING} gives for a stored JSON value. Google does not promise this form. If
 * BigQuery writes a value another way, equal rows get different digests, and never the reverse.
 */
final class NormalizedJson {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Comparator<String> BY_CODE_POINT =
      (a, b) -> Arrays.compare(a.codePoints().toArray(), b.codePoints().toArray());
  private static final String ESCAPED = "\"\\\b\f\n\r\t";
  private static final String ESCAPES = "\"\\bfnrt";

  private NormalizedJson() {}

  /** The text has no number that BigQuery would change. */
  static String of(String json) {
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json)) {
      parser.nextToken();
      return value(parser);
    }
  }

  private static String value(JsonParser parser) {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser);
      case START_ARRAY -> {
        StringJoiner items = new StringJoiner(",", "[", "]");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(value(parser));
        }
        yield items.toString();
      }
      case VALUE_STRING -> quoted(parser.getString());
      case VALUE_NUMBER_INT -> new BigInteger(parser.getString()).toString();
      case VALUE_NUMBER_FLOAT -> fraction(Double.parseDouble(parser.getString()));
      default -> parser.getString();
    };
  }

  /** Of members with one name, BigQuery keeps the first. */
  private static String object(JsonParser parser) {
    Map<String, String> members = new TreeMap<>(BY_CODE_POINT);
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      parser.nextToken();
      members.putIfAbsent(name, value(parser));
    }
    StringJoiner text = new StringJoiner(",", "{", "}");
    members.forEach((name, value) -> text.add(quoted(name) + ":" + value));
    return text.toString();
  }

  private static String quoted(String text) {
    StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= ' ' && c != '"' && c != '\\') {
        quoted.append(c);
      } else if (ESCAPED.indexOf(c) >= 0) {
        quoted.append('\\').append(ESCAPES.charAt(ESCAPED.indexOf(c)));
      } else {
        quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
      }
    }
    return quoted.append('"').toString();
  }

  /** The shortest digits that name the double, with an exponent only if it is large or small. */
  private static String fraction(double number) {
    if (number == 0) {
      return Double.toString(number);
    }
    BigDecimal shortest = new BigDecimal(NumberOutput.toString(number, true)).stripTrailingZeros();
    int exponent = shortest.precision() - shortest.scale() - 1;
    return exponent < -4 || exponent >= 15
        ? shortest.movePointLeft(exponent).stripTrailingZeros().toPlainString() + exponent(exponent)
        : shortest.setScale(Math.max(1, shortest.scale())).toPlainString();
  }

  /** As C writes it: with a sign, and at least two digits. */
  static String exponent(int exponent) {
    int size = Math.abs(exponent);
    return (exponent < 0 ? "e-" : "e+") + (size < 10 ? "0" : "") + size;
  }
}
