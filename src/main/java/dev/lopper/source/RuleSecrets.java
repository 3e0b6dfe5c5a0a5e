package dev.lopper.source;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.StoredJson;
import dev.lopper.support.Texts;
import dev.lopper.table.Hashing;
import dev.lopper.table.SettingsBuilder;
import dev.lopper.table.TableRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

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
      TableRequest settings = rule == null ? null : rule.settings();
      Hashing.Request hashing = settings == null ? null : settings.hashing();
      if (rule == null || hashing == null) {
        continue;
      }
      String pattern = Texts.orEmpty(rule.tables());
      String secret =
          Objects.requireNonNullElse(hashing.secret(), byPattern.getOrDefault(pattern, ""));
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
    return settings.hashing() != null
        ? SettingsBuilder.from(settings).with(FIELD, null).toRequest()
        : settings;
  }

  TableRequest addTo(ReplicationRule rule, TableRequest settings) {
    return settings.hashing() != null
        ? SettingsBuilder.from(settings).with(FIELD, byPattern.get(rule.tables())).toRequest()
        : settings;
  }

  @Override
  public String toString() {
    return "RuleSecrets[hidden]";
  }
}
