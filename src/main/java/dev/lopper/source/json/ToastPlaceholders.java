package dev.lopper.source.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Knows what Debezium sends in place of an unchanged TOAST value, which differs by type. */
final class ToastPlaceholders {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final String BASE64 = Base64.getEncoder().encodeToString(TEXT.getBytes(UTF_8));
  private static final String HSTORE = "{\"%s\":\"%s\"}".formatted(TEXT, TEXT);
  private static final List<String> STRUCTURED =
      List.of(
          HSTORE,
          "[\"" + TEXT + "\"]",
          "[\"" + BASE64 + "\"]",
          "[\"" + UUID.nameUUIDFromBytes(TEXT.getBytes(UTF_8)) + "\"]",
          TEXT.chars().mapToObj(Integer::toString).collect(Collectors.joining(",", "[", "]")));

  private ToastPlaceholders() {}

  /** Whether the value that the parser has reached is one. The parser does not move. */
  static boolean at(JsonParser parser, Message message) {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_STRING) {
      String text = parser.getString();
      return text.equals(TEXT) || text.equals(BASE64) || text.equals(HSTORE);
    }
    if (token.isStructStart()) {
      Message rest = message.from(parser);
      for (String form : STRUCTURED) {
        if (startsWith(rest, form)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean startsWith(Message json, String form) {
    int matched = 0;
    boolean quoted = false;
    for (int i = 0; i < json.length() && matched < form.length(); i++) {
      byte next = json.at(i);
      if (next == form.charAt(matched)) {
        matched++;
        quoted ^= next == '"';
      } else if (quoted || next > ' ') {
        return false;
      }
    }
    return matched == form.length();
  }
}
