package dev.lopper.source;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.StoredJson;
import dev.lopper.support.Texts;
import dev.lopper.table.SettingsBuilder;
import dev.lopper.table.TableRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The hashing secrets of a source's rules, by pattern. They are stored encrypted, apart from the
 * rules.
 */
record RuleSecrets(Map<String, String> byPattern) {
  private static final String FIELD = "hashing.secret";

  static RuleSecrets parse(@Nullable String text) {
    return text == null || text.isEmpty()
        ? new RuleSecrets(Map.of())
        : StoredJson.read(text, RuleSecrets.class);
  }

  /** Empty text if there are none. */
  String text() {
    return byPattern.isEmpty() ? "" : StoredJson.write(new RuleSecrets(new TreeMap<>(byPattern)));
  }

  /** Those that a save leaves. A rule that gives none keeps the one of its pattern. */
  RuleSecrets after(SourceRequest request, List<FieldProblem> problems) {
    Map<String, String> next = new HashMap<>();
    List<@Nullable ReplicationRuleRequest> rules =
        Objects.requireNonNullElse(request.replicate(), List.of());
    for (int i = 0; i < rules.size(); i++) {
      ReplicationRuleRequest rule = rules.get(i);
      if (rule == null || !hashes(rule.settings())) {
        continue;
      }
      String pattern = Texts.orEmpty(rule.tables());
      String secret =
          hashingOf(rule.settings()).path("secret").asString(byPattern.getOrDefault(pattern, ""));
      if (secret.isBlank()) {
        problems.add(
            new FieldProblem(
                ReplicationRuleReader.pathOf(i) + "settings." + FIELD,
                "Give the hashing secret. A stored one is kept only while the rule's pattern stays the same."));
      }
      next.put(pattern, secret);
    }
    return new RuleSecrets(next);
  }

  static TableRequest removeFrom(TableRequest settings) {
    return hashingOf(settings).isObject()
        ? SettingsBuilder.from(settings).with(FIELD, null).toRequest()
        : settings;
  }

  TableRequest addTo(ReplicationRule rule, TableRequest settings) {
    return hashes(settings)
        ? SettingsBuilder.from(settings).with(FIELD, byPattern.get(rule.tables())).toRequest()
        : settings;
  }

  private static boolean hashes(@Nullable TableRequest settings) {
    return !hashingOf(settings).path("columns").isEmpty();
  }

  private static JsonNode hashingOf(@Nullable TableRequest settings) {
    return JsonMapper.shared().<JsonNode>valueToTree(settings).path("hashing");
  }

  @Override
  public String toString() {
    return "RuleSecrets[hidden]";
  }
}
