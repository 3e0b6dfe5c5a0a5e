package dev.lopper.source.json;

import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Objects;
import java.util.regex.Pattern;

/** Turns epochs, base64 decimals and Debezium's other logical types into ordinary text. */
final class LogicalValues {

  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,40}(\\.\\d{1,40})?");

  private LogicalValues() {}

  /** {@code quoted} says whether the token was a string, and {@code target} where it is going. */
  static String decode(WireType wire, String token, boolean quoted, Type target) {
    boolean counts = !quoted || (wire.form() != WireType.Form.PLAIN && isNumber(token));
    // Whoever keeps a time in an INT64 column wants the number that was sent.
    boolean timed = counts && target != Type.INT64;
    return switch (wire.form()) {
      case PLAIN, JSON_TEXT -> token;
      case EPOCH_DAYS -> timed ? Epochs.date(token) : token;
      case EPOCH -> timed ? time(wire, token, target) : token;
      case MICROS_LONG -> timed ? Epochs.duration(token, 6) : token;
      case DECIMAL -> quoted && target != Type.BYTES ? decimal(token, wire.digits()) : token;
      case UTC_TEXT ->
          token.endsWith("Z") && target != Type.STRING
              ? token.substring(0, token.length() - 1)
              : token;
      case BITS -> target == Type.BYTES ? token : bits(token, wire.digits(), target);
    };
  }

  private static boolean isNumber(String token) {
    return NUMBER.matcher(token).matches();
  }

  private static String time(WireType wire, String token, Type target) {
    Type type = Objects.requireNonNull(wire.type());
    if (type != Type.TIME) {
      return Epochs.moment(type, token, wire.digits());
    }
    return target == Type.INTERVAL
        ? Epochs.duration(token, wire.digits())
        : Epochs.timeOfDay(token, wire.digits());
  }

  static String decimal(String base64, int scale) {
    byte[] unscaled = bytes(base64);
    if (unscaled.length == 0) {
      throw BadValueException.of(base64, "is not a decimal in base64.");
    }
    if (unscaled.length > ChangeLimits.LONGEST_NUMBER / 2
        || Math.abs((long) scale) > ChangeLimits.LONGEST_NUMBER) {
      throw BadValueException.of(
          base64, "has more than the " + ChangeLimits.LONGEST_NUMBER + " digits allowed.");
    }
    return new BigDecimal(new BigInteger(unscaled), scale).toPlainString();
  }

  private static String bits(String base64, int length, Type target) {
    byte[] bytes = bytes(base64);
    StringBuilder digits = new StringBuilder();
    for (int bit = bytes.length * 8 - 1; bit >= 0; bit--) {
      boolean set = (bytes[bit / 8] >> (bit % 8) & 1) == 1;
      if (set || !digits.isEmpty()) {
        digits.append(set ? '1' : '0');
      }
    }
    if (target == Type.INT64) {
      if (digits.length() > 63) {
        throw BadValueException.of(base64, "has more bits than an INT64 holds.");
      }
      return Long.toString(Long.parseLong("0" + digits, 2));
    }
    // A string of varying length is described as very long, and arrives without its leading zeros.
    int width = length > ChangeLimits.LONGEST_NUMBER ? 1 : length;
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }

  static byte[] bytes(String base64) {
    try {
      return Base64.getDecoder().decode(base64.strip());
    } catch (IllegalArgumentException e) {
      throw BadValueException.of(base64, "is not base64, which its schema or encoding calls for.");
    }
  }
}
