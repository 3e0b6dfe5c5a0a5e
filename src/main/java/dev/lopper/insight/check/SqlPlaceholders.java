package dev.lopper.insight.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Plain words that stand for SQL which JSqlParser cannot read. Each spells out what it replaced, so
 * that a finding quotes what the user wrote.
 */
final class SqlPlaceholders {
  static final String PREFIX = "_stand_in_";

  private static final Pattern ANY = Pattern.compile("('?)" + PREFIX + "([0-9a-f]++)\\1");

  private SqlPlaceholders() {}

  static String word(String sql) {
    return PREFIX + HexFormat.of().formatHex(sql.getBytes(UTF_8));
  }

  static String string(String literal) {
    return "'" + word(literal) + "'";
  }

  static String restore(String text) {
    return ANY.matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(2).length() % 2 == 0
                        ? new String(HexFormat.of().parseHex(found.group(2)), UTF_8)
                        : found.group()));
  }
}
