package dev.lopper.lifecycle.config;

import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import tools.jackson.databind.JsonNode;

/** Writes a tree as YAML that every reader, Helm's included, takes to mean the same. */
final class YamlText {
  private static final Pattern NEEDS_NO_QUOTES =
      Pattern.compile("(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\\w.-]*");

  private YamlText() {}

  static String of(JsonNode tree) {
    DumperOptions options = new DumperOptions();
    options.setSplitLines(false);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    StringWriter text = new StringWriter();
    new Yaml(options).serialize(node(tree, false), text);
    return text.toString();
  }

  private static Node node(JsonNode value, boolean inList) {
    boolean flat = value.valueStream().allMatch(JsonNode::isValueNode);
    if (value.isObject()) {
      List<NodeTuple> members =
          value
              .propertyStream()
              .map(member -> new NodeTuple(text(member.getKey()), node(member.getValue(), false)))
              .toList();
      return new MappingNode(Tag.MAP, members, flat && inList ? FlowStyle.FLOW : FlowStyle.BLOCK);
    }
    if (value.isArray()) {
      List<Node> items = value.valueStream().map(item -> node(item, true)).toList();
      return new SequenceNode(Tag.SEQ, items, flat ? FlowStyle.FLOW : FlowStyle.BLOCK);
    }
    if (value.isNumber()) {
      String digits = value.decimalValue().toPlainString();
      return scalar(digits.contains(".") ? Tag.FLOAT : Tag.INT, digits, ScalarStyle.PLAIN);
    }
    return value.isBoolean()
        ? scalar(Tag.BOOL, value.asString(), ScalarStyle.PLAIN)
        : text(value.asString());
  }

  private static Node text(String text) {
    ScalarStyle quoted = text.contains("\n") ? ScalarStyle.LITERAL : ScalarStyle.DOUBLE_QUOTED;
    return scalar(
        Tag.STR, text, NEEDS_NO_QUOTES.matcher(text).matches() ? ScalarStyle.PLAIN : quoted);
  }

  private static Node scalar(Tag tag, String text, ScalarStyle style) {
    return new ScalarNode(tag, text, null, null, style);
  }
}
