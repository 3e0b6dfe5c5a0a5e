package dev.lopper.lifecycle.config;

import static dev.lopper.lifecycle.config.YamlDocument.MAX_CHARACTERS;
import static dev.lopper.lifecycle.config.YamlDocument.MAX_DEPTH;
import static dev.lopper.lifecycle.config.YamlDocument.MAX_VALUES;
import static dev.lopper.lifecycle.config.YamlDocument.QUOTING_ADVICE;
import static dev.lopper.lifecycle.config.YamlDocument.errorAt;
import static dev.lopper.lifecycle.config.YamlDocument.lineOf;
import static dev.lopper.lifecycle.config.YamlDocument.tooLarge;

import dev.lopper.support.RefusedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * YAML as a tree in which every value is the text that was typed. The field decides its type, so
 * {@code no}, {@code 007} and a date stay names. No message quotes a value, which may be a secret.
 */
final class YamlTree {
  /** The path of every value is kept, and repeats all the keys above it. */
  private static final long MAX_PATH_CHARACTERS = 4L * MAX_CHARACTERS;

  private static final Set<Tag> PLAIN_TAGS =
      Set.of(
          Tag.MAP,
          Tag.SEQ,
          Tag.STR,
          Tag.NULL,
          Tag.BOOL,
          Tag.INT,
          Tag.FLOAT,
          Tag.TIMESTAMP,
          Tag.MERGE);

  private final Map<String, Integer> lines = new HashMap<>();
  private final JsonNode root;
  private long values;
  private long characters;
  private long pathCharacters;

  /** Throws a {@link RefusedException} that names the line at fault. */
  YamlTree(String text) {
    root = convert(YamlDocument.parse(text), "", 0);
  }

  JsonNode root() {
    return root;
  }

  /** Starts a message with the line of a path, or of the nearest part of it that the file has. */
  String located(String path, String message) {
    String known = path;
    while (!known.isEmpty() && !lines.containsKey(known)) {
      int end = Math.max(known.lastIndexOf('.'), known.lastIndexOf('['));
      known = known.substring(0, Math.max(0, end));
    }
    return known.isEmpty() ? message : "Line " + lines.get(known) + ": " + message;
  }

  private JsonNode convert(Node node, String path, int depth) {
    // Aliases are counted as often as they are used, and one may lead back to itself.
    pathCharacters += path.length();
    if (depth > MAX_DEPTH
        || ++values > MAX_VALUES
        || characters > MAX_CHARACTERS
        || pathCharacters > MAX_PATH_CHARACTERS) {
      throw tooLarge();
    }
    if (!PLAIN_TAGS.contains(node.getTag())) {
      throw errorAt(node, path, "Tags are not supported. " + QUOTING_ADVICE);
    }
    if (node instanceof MappingNode mapping) {
      return object(mapping, path, depth);
    }
    if (node instanceof SequenceNode sequence) {
      ArrayNode array = JsonNodeFactory.instance.arrayNode();
      for (Node item : sequence.getValue()) {
        String itemPath = path + "[" + array.size() + "]";
        lines.put(itemPath, lineOf(item));
        array.add(convert(item, itemPath, depth + 1));
      }
      return array;
    }
    if (!node.getTag().equals(Tag.NULL)) {
      return JsonNodeFactory.instance.stringNode(text(node, path));
    }
    if (node.getAnchor() != null) {
      throw errorAt(node, path, "This anchor has no value. " + QUOTING_ADVICE);
    }
    return JsonNodeFactory.instance.nullNode();
  }

  private ObjectNode object(MappingNode mapping, String path, int depth) {
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    Map<String, Integer> seen = new HashMap<>();
    Node merged = null;
    for (NodeTuple member : mapping.getValue()) {
      values++;
      String key = text(member.getKeyNode(), path);
      String memberPath = path.isEmpty() ? key : path + "." + key;
      Integer earlier = seen.put(key, lineOf(member.getKeyNode()));
      if (earlier != null) {
        throw errorAt(
            member.getKeyNode(), memberPath, "'" + key + "' is also on line " + earlier + ".");
      }
      if (member.getKeyNode().getTag().equals(Tag.MERGE)) {
        merged = member.getValueNode();
      } else {
        lines.putIfAbsent(memberPath, lineOf(member.getKeyNode()));
        object.set(key, convert(member.getValueNode(), memberPath, depth + 1));
      }
    }
    inherit(object, merged, path, depth);
    return object;
  }

  /** YAML's {@code <<}: what is written out wins, and then the first to name a key. */
  private void inherit(ObjectNode object, @Nullable Node merged, String path, int depth) {
    if (merged == null) {
      return;
    }
    for (Node parent : merged instanceof SequenceNode list ? list.getValue() : List.of(merged)) {
      JsonNode inherited = convert(parent, path, depth + 1);
      if (!inherited.isObject()) {
        throw errorAt(parent, path, "'<<' takes an alias of a mapping, or a list of them.");
      }
      inherited.properties().forEach(each -> object.putIfAbsent(each.getKey(), each.getValue()));
    }
  }

  private String text(Node node, String path) {
    if (!(node instanceof ScalarNode scalar)) {
      throw errorAt(node, path, "A key must be plain text. " + QUOTING_ADVICE);
    }
    if (scalar.getValue().indexOf('\0') >= 0) {
      throw errorAt(node, path, "Names and settings cannot hold a NUL character.");
    }
    characters += scalar.getValue().length();
    return scalar.getValue();
  }
}
