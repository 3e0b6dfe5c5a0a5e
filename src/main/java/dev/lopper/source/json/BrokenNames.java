package dev.lopper.source.json;

import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Jackson reads half of a surrogate pair in a string, but refuses one in a member's name, and with
 * it the whole change. This escapes U+FFFD in its place, which takes as many bytes.
 */
final class BrokenNames {
  private static final Pattern SURROGATES =
      Pattern.compile(
          "(?i)\\\\(?:ud[89ab]\\p{XDigit}{2}\\\\ud[c-f]\\p{XDigit}{2}|(ud[89a-f]\\p{XDigit}{2})|.)");
  private static final byte[] REPLACEMENT = "ufffd".getBytes(StandardCharsets.US_ASCII);

  private BrokenNames() {}

  /** Changes the JSON in place. */
  static void repair(byte[] json) {
    // In Latin-1, each character has the offset of its byte.
    String text = new String(json, StandardCharsets.ISO_8859_1);
    Matcher escapes = SURROGATES.matcher(text);
    int open = text.indexOf('"');
    while (open >= 0) {
      int close = open + 1;
      while (close < json.length && json[close] != '"') {
        close += json[close] == '\\' ? 2 : 1;
      }
      if (colonFollows(json, close + 1)) {
        escapes.region(open, close);
        while (escapes.find()) {
          if (escapes.group(1) != null) {
            System.arraycopy(REPLACEMENT, 0, json, escapes.start(1), REPLACEMENT.length);
          }
        }
      }
      open = text.indexOf('"', close + 1);
    }
  }

  private static boolean colonFollows(byte[] json, int from) {
    int at = from;
    while (at < json.length && Character.isWhitespace(json[at])) {
      at++;
    }
    return at < json.length && json[at] == ':';
  }
}
