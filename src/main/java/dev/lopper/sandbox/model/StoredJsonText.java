package dev.lopper.sandbox.model;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.core.io.NumberOutput;

/** JSON as BigQuery stores it: keys sorted, the first of duplicates kept, numbers of 64 bits. */
public final class StoredJsonText {
  private static final int NUMBER_BYTES = 8;
  private static final Comparator<String> IN_UTF8_ORDER =
      Comparator.comparing(name -> name.getBytes(StandardCharsets.UTF_8), Arrays::compareUnsigned);
  private static final Pattern ESCAPE = Pattern.compile("\\\\(u.{4}|.)");

  private StoredJsonText() {}

  /** Unless {@code round} is set, a number that 64 bits cannot hold is an error. */
  public static String canonical(String text, boolean round) {
    try (JsonParser parser = Json.MAPPER.createParser(text)) {
      if (parser.nextToken() == null) {
        throw new IllegalArgumentException("Invalid JSON: empty input");
      }
      String value = canonical(parser, round);
      if (parser.nextToken() != null) {
        throw new IllegalArgumentException("Invalid JSON: text after the value");
      }
      return value;
    } catch (JacksonException e) {
      throw new IllegalArgumentException("Invalid JSON: " + e.getOriginalMessage(), e);
    }
  }

  /** Reads the value that starts at the parser's current token. */
  public static String canonical(JsonParser parser, boolean round) {
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        Map<String, String> members = new TreeMap<>(IN_UTF8_ORDER);
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          String name = parser.currentName();
          parser.nextToken();
          members.putIfAbsent(name, canonical(parser, round));
        }
        StringJoiner object = new StringJoiner(",", "{", "}");
        members.forEach((name, value) -> object.add(quote(name) + ":" + value));
        yield object.toString();
      }
      case START_ARRAY -> {
        StringJoiner array = new StringJoiner(",", "[", "]");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(canonical(parser, round));
        }
        yield array.toString();
      }
      case VALUE_STRING -> quote(parser.getString());
      case VALUE_NUMBER_INT -> {
        BigInteger whole = parser.getBigIntegerValue();
        boolean fits = whole.bitLength() <= (whole.signum() < 0 ? 63 : 64);
        yield fits ? whole.toString() : floating(parser.getString(), round);
      }
      case VALUE_NUMBER_FLOAT -> floating(parser.getString(), round);
      default -> parser.getString();
    };
  }

  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, quoted);
    // BigQuery writes the digits of an escape in lower case.
    return ESCAPE
        .matcher(quoted.append('"'))
        .replaceAll(found -> Matcher.quoteReplacement(found.group().toLowerCase(Locale.ROOT)));
  }

  private static String floating(String text, boolean round) {
    double value = Double.parseDouble(text);
    if (Double.isInfinite(value)) {
      throw new IllegalArgumentException("Invalid JSON: number overflow parsing " + text);
    }
    BigDecimal shortest = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
    if (!round && shortest.compareTo(new BigDecimal(text)) != 0) {
      throw new IllegalArgumentException(
          "Input number: " + text + " cannot round-trip through string representation");
    }
    if (value == 0) {
      return Double.toString(value);
    }
    int exponent = shortest.precision() - shortest.scale() - 1;
    if (exponent >= -4 && exponent < 15) {
      return shortest.toPlainString() + (shortest.scale() > 0 ? "" : ".0");
    }
    return shortest.movePointLeft(exponent).toPlainString()
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  /** The modelled size of canonical JSON: its leaves sized as SQL values, with keys free. */
  public static long leafBytes(String json) {
    long total = 0;
    int at = 0;
    while (at < json.length()) {
      char first = json.charAt(at++);
      if (first == '"') {
        int bytes = 2;
        for (char c = json.charAt(at++); c != '"'; c = json.charAt(at++)) {
          if (c == '\\') {
            at += json.charAt(at) == 'u' ? 5 : 1;
          }
          bytes += c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3;
        }
        boolean isKey = at < json.length() && json.charAt(at) == ':';
        total += isKey ? 0 : bytes;
      } else if ("{}[]:,".indexOf(first) < 0) {
        total += first == 'n' ? 0 : first == 't' || first == 'f' ? 1 : NUMBER_BYTES;
        while (at < json.length() && ",]}".indexOf(json.charAt(at)) < 0) {
          at++;
        }
      }
    }
    return total;
  }
}
