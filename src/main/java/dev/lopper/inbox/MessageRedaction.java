package dev.lopper.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.schema.Column;
import dev.lopper.schema.Spaces;
import java.io.ByteArrayOutputStream;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.json.JsonMapper;

/** Takes the excluded columns out of a message that is to be kept as it was sent. */
final class MessageRedaction {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();
  private static final String WITHHELD =
      "Not kept, since it may hold the values of excluded columns. Read it in the topic.";

  private MessageRedaction() {}

  /** Only in an envelope can they be found under their current names, so no other is kept. */
  static byte[] of(byte[] message, List<String> excluded) {
    if (excluded.isEmpty()) {
      return message;
    }
    ByteArrayOutputStream kept = new ByteArrayOutputStream();
    List<String> folded = excluded.stream().map(Column::fold).toList();
    boolean envelope = false;
    try (JsonParser parser = JSON.createParser(message);
        JsonGenerator out = JSON.createGenerator(kept)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        String name = token == JsonToken.PROPERTY_NAME ? Spaces.strip(parser.currentName()) : "";
        envelope |= name.equals("before") || name.equals("after");
        if (folded.contains(Column.fold(name))) {
          parser.nextToken();
          parser.skipChildren();
        } else if (token.isNumeric()) {
          out.writeNumber(parser.getString());
        } else {
          out.copyCurrentEvent(parser);
        }
      }
    } catch (JacksonException notJson) {
      envelope = false;
    }
    return envelope ? kept.toByteArray() : WITHHELD.getBytes(UTF_8);
  }
}
