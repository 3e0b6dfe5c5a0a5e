package dev.lopper.source.json;

import static dev.lopper.source.ExcludedColumns.among;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.schema.Spaces;
import java.io.ByteArrayOutputStream;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/** Takes the excluded columns out of a message that is to be kept as it was sent. */
public final class MessageRedaction {
  private static final String WITHHELD =
      "Not kept, since it may hold the values of excluded columns. Read it in the topic.";

  private MessageRedaction() {}

  /** Only in an envelope can they be found under their current names, so no other is kept. */
  public static byte[] of(byte[] message, List<String> excluded) {
    if (excluded.isEmpty()) {
      return message;
    }
    ByteArrayOutputStream kept = new ByteArrayOutputStream();
    boolean envelope = false;
    try (JsonParser parser = Message.of(message).parser();
        JsonGenerator out = JsonMapper.shared().createGenerator(kept)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        String name = token == JsonToken.PROPERTY_NAME ? Spaces.strip(parser.currentName()) : "";
        envelope |= name.equals("before") || name.equals("after");
        if (among(excluded, name)) {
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
