package dev.lopper.source.web;

import dev.lopper.source.ReplicationRule;
import dev.lopper.source.ReplicationRuleRequest;
import dev.lopper.source.Source;
import dev.lopper.source.SourceRequest;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.support.web.StrictJson;
import dev.lopper.table.SettingsBuilder;
import dev.lopper.table.TableRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * A source's rules as the fields of a form. Each rule's fields start with its prefix, such as
 * {@code r0.}.
 */
record RuleForm(Map<String, String> typed) {
  private static final Pattern FIELD =
      Pattern.compile("replicate\\[(\\d+)]\\.(\\w+)(?:\\.(.+))?.*");

  static RuleForm of(Source source) {
    Map<String, String> fields = new HashMap<>(Map.of("revision", source.revision()));
    List<ReplicationRule> rules = source.settings().replicate();
    for (int i = 0; i < rules.size(); i++) {
      ReplicationRule rule = rules.get(i);
      String prefix = prefix(i);
      fields.put(prefix + "tables", rule.tables());
      fields.put(
          prefix + "except",
          String.join(", ", Objects.requireNonNullElse(rule.except(), List.of())));
      fields.put(prefix + "destination", rule.destination());
      fields.put(prefix + "dataset", rule.dataset());
      if (rule.settings() != null) {
        fields.put(
            prefix + "settings",
            JsonMapper.shared()
                .writerWithDefaultPrettyPrinter()
                .writeValueAsString(rule.settings()));
      }
    }
    fields.put(prefix(rules.size()) + "tables", "");
    fields.put(prefix(rules.size()) + "new", "true");
    fields.put(prefix(rules.size()) + "dataset", source.name().replace('-', '_'));
    return new RuleForm(fields);
  }

  private static String prefix(int index) {
    return "r" + index + ".";
  }

  List<String> prefixes() {
    return Stream.iterate(0, index -> index + 1)
        .map(RuleForm::prefix)
        .takeWhile(prefix -> typed.containsKey(prefix + "tables"))
        .toList();
  }

  /**
   * Refuses with all that is wrong, by the form's own fields. {@code check} refuses as a save
   * would.
   */
  SourceRequest applyTo(SourceRequest stored, Consumer<SourceRequest> check) {
    List<String> kept =
        prefixes().stream()
            .filter(prefix -> !typed.containsKey(prefix + "remove") && !isUnused(prefix))
            .toList();
    List<FieldProblem> problems = new ArrayList<>();
    List<@Nullable ReplicationRuleRequest> rules = new ArrayList<>();
    for (String prefix : kept) {
      List<@Nullable String> except = new ArrayList<>();
      Stream.of(text(prefix + "except").split(",", -1))
          .filter(each -> !each.isBlank())
          .forEach(except::add);
      rules.add(
          new ReplicationRuleRequest(
              text(prefix + "tables"),
              except,
              text(prefix + "destination"),
              text(prefix + "dataset"),
              settings(prefix, problems)));
    }
    SourceRequest request = stored.withRules(rules);
    try {
      check.accept(request);
    } catch (RefusedException refusal) {
      refusal.problemsOrDetail().forEach(problem -> problems.add(placed(problem, kept)));
    }
    if (!problems.isEmpty()) {
      throw RefusedException.invalid(problems);
    }
    return request;
  }

  private boolean isUnused(String prefix) {
    return typed.containsKey(prefix + "new")
        && Stream.of("tables", "except", "settings", "secret")
            .allMatch(field -> text(prefix + field).isEmpty());
  }

  private @Nullable TableRequest settings(String prefix, List<FieldProblem> problems) {
    String field = prefix + "settings";
    try {
      TableRequest settings =
          text(field).isEmpty()
              ? null
              : StrictJson.read(StrictJson.MAPPER.readTree(text(field)), TableRequest.class);
      String secret = typed.getOrDefault(prefix + "secret", "");
      if (secret.isEmpty()) {
        return settings;
      }
      if (settings != null && settings.hashing() != null) {
        return SettingsBuilder.from(settings).with("hashing.secret", secret).toRequest();
      }
      problems.add(
          new FieldProblem(
              field,
              "A hashing secret needs its columns: {\"hashing\": {\"columns\": [\"email\"]}}."));
      return settings;
    } catch (JacksonException unreadable) {
      problems.add(
          new FieldProblem(field, "This is not JSON. Write it like {\"deletes\": \"SOFT\"}."));
    } catch (RefusedException refusal) {
      refusal
          .problemsOrDetail()
          .forEach(
              problem ->
                  problems.add(new FieldProblem(field, named(problem.field(), problem.message()))));
    }
    return null;
  }

  private static FieldProblem placed(FieldProblem problem, List<String> kept) {
    Matcher path = FIELD.matcher(problem.field().replace("settings.hashing.secret", "secret"));
    return path.matches()
        ? new FieldProblem(
            kept.get(Integer.parseInt(path.group(1))) + path.group(2),
            named(Texts.orEmpty(path.group(3)), problem.message()))
        : problem;
  }

  private static String named(String setting, String message) {
    return setting.isEmpty() ? message : "'" + setting + "': " + message;
  }

  private String text(String field) {
    return Texts.orEmpty(typed.get(field));
  }
}
