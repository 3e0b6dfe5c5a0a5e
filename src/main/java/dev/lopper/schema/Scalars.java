package dev.lopper.schema;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/**
 * Reads a scalar from text, as people and databases write it, into the one canonical text that
 * BigQuery loads. A value is kept exactly or refused, unless an {@link Adjuster} allows its nearest
 * form. Nothing is guessed.
 */
public final class Scalars {
  public static final int LONGEST_NUMBER = 1000;

  private static final int REPLACEMENT = 0xFFFD;

  private Scalars() {}

  /** Reads one value of the column, or one element if the column is an array. */
  public static Value.Scalar parse(Column column, String text) {
    return parse(column, text, Adjuster.EXACT);
  }

  public static Value.Scalar parse(Column column, String text, Adjuster adjuster) {
    Type type = column.type();
    String bare = type == Type.STRING ? text : Spaces.strip(text);
    if (bare.isEmpty() && type != Type.STRING && type != Type.BYTES) {
      throw new BadValueException(
          "An empty text is not a value of type " + type + ". Send null for none.");
    }
    return new Value.Scalar(
        switch (type) {
          case STRING -> wellFormed(string(column, text), adjuster);
          case BYTES -> bytes(column, bare);
          case BOOL -> bool(bare);
          case INT64 -> Numbers.integer(bare);
          case FLOAT64 -> Numbers.floating(bare);
          case NUMERIC, BIGNUMERIC -> Numbers.decimal(column, bare);
          case DATE, TIME, DATETIME, TIMESTAMP -> Times.parse(type, bare, adjuster);
          case INTERVAL -> Interval.parse(bare, adjuster).text();
          case RANGE -> TimeRange.parse(column, bare, adjuster).text();
          case JSON -> wellFormed(JsonText.compact(bare), adjuster);
          // Only BigQuery can validate a shape; one that its load rejects is quarantined.
          case GEOGRAPHY -> wellFormed(bare, adjuster);
          case STRUCT -> throw BadValueException.of(text, "is not a STRUCT. Send an object.");
        });
  }

  /** The value of a JSON column, from text that {@link JsonText} has written. */
  public static Value.Scalar ofJson(String compact, Adjuster adjuster) {
    return new Value.Scalar(wellFormed(compact, adjuster));
  }

  private static String string(Column column, String text) {
    Long longest = column.traits().maxLength();
    if (longest != null && text.codePointCount(0, text.length()) > longest) {
      throw BadValueException.of(text, "is longer than the column's " + longest + " characters.");
    }
    return text;
  }

  private static String wellFormed(String text, Adjuster adjuster) {
    if (!hasSurrogates(text) || text.codePoints().noneMatch(Scalars::isHalfAPair)) {
      return text;
    }
    StringBuilder replaced = new StringBuilder(text.length());
    text.codePoints()
        .forEach(point -> replaced.appendCodePoint(isHalfAPair(point) ? REPLACEMENT : point));
    String nearest = replaced.toString();
    adjuster.replace(nearest);
    return nearest;
  }

  private static boolean isHalfAPair(int point) {
    return Character.getType(point) == Character.SURROGATE;
  }

  // A loop this plain costs next to nothing on Latin-1 text, as nearly all is.
  private static boolean hasSurrogates(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  private static String bytes(Column column, String text) {
    byte[] decoded;
    try {
      decoded =
          text.startsWith("\\x")
              ? HexFormat.of().parseHex(text, 2, text.length())
              : Base64.getDecoder().decode(unwrapped(text).replace('-', '+').replace('_', '/'));
    } catch (IllegalArgumentException e) {
      throw BadValueException.of(text, "is not BYTES. Send base64, or \\x and hexadecimal digits.");
    }
    Long longest = column.traits().maxLength();
    if (longest != null && decoded.length > longest) {
      throw BadValueException.of(text, "is longer than the column's " + longest + " bytes.");
    }
    return new String(Base64.getEncoder().encode(decoded), StandardCharsets.US_ASCII);
  }

  /** PostgreSQL's encode() and the base64 command break their lines. */
  private static String unwrapped(String base64) {
    return base64.replace("\n", "").replace("\r", "");
  }

  private static String bool(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "1" -> "true";
      case "false", "f", "0" -> "false";
      default -> throw BadValueException.of(text, "is not a BOOL. Send true or false.");
    };
  }
}
