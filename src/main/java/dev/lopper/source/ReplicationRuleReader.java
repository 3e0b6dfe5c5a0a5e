package dev.lopper.source;

import dev.lopper.bigquery.ResourceNames;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.Texts;
import dev.lopper.table.SourceRef;
import dev.lopper.table.TableRequest;
import dev.lopper.table.TableValidator;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks a source's rules as far as that needs no table. It does no I/O. */
final class ReplicationRuleReader {
  private static final int MAX_RULES = 100;
  private static final int LONGEST_PATTERN = 255;

  /** Each one more multiplies the time that a match can take. */
  private static final int MAX_WILDCARDS = 4;

  private final boolean database;
  private final String path;
  private final List<FieldProblem> problems;

  private ReplicationRuleReader(boolean database, String path, List<FieldProblem> problems) {
    this.database = database;
    this.path = path;
    this.problems = problems;
  }

  static List<ReplicationRule> read(SourceRequest request, List<FieldProblem> problems) {
    List<@Nullable ReplicationRuleRequest> given =
        Objects.requireNonNullElse(request.replicate(), List.of());
    if (given.size() > MAX_RULES) {
      problems.add(new FieldProblem("replicate", "A source has at most " + MAX_RULES + " rules."));
      return List.of();
    }
    List<ReplicationRule> rules = new ArrayList<>();
    for (int i = 0; i < given.size(); i++) {
      ReplicationRuleReader reader =
          new ReplicationRuleReader(
              Objects.requireNonNull(request.type()).isDatabase(), pathOf(i), problems);
      ReplicationRule rule =
          reader.rule(
              Objects.requireNonNullElse(
                  given.get(i), new ReplicationRuleRequest(null, null, null, null, null)));
      if (!rule.tables().isEmpty()
          && rules.stream()
              .map(ReplicationRule::tables)
              .anyMatch(rule.tables()::equalsIgnoreCase)) {
        reader.fault(
            "tables",
            "An earlier rule has the same pattern, and a table follows only its first rule.");
      }
      rules.add(rule);
    }
    return List.copyOf(rules);
  }

  static String pathOf(int index) {
    return "replicate[" + index + "].";
  }

  private ReplicationRule rule(ReplicationRuleRequest given) {
    String tables = pattern("tables", given.tables());
    List<String> except = new ArrayList<>();
    for (String each : Objects.requireNonNullElse(given.except(), List.<@Nullable String>of())) {
      except.add(pattern("except[" + except.size() + "]", each));
    }
    String destination = Texts.orEmpty(given.destination());
    if (destination.isEmpty()) {
      fault("destination", "Choose a destination.");
    }
    String dataset = Texts.orEmpty(given.dataset());
    if (!ResourceNames.dataset(dataset)) {
      fault("dataset", "Name the dataset, with only letters, digits and '_'.");
    }
    TableRequest settings = given.settings();
    if (settings != null) {
      checkSettings(settings);
    }
    return new ReplicationRule(
        tables,
        except.isEmpty() ? null : List.copyOf(except),
        destination,
        dataset,
        settings == null ? null : RuleSecrets.removeFrom(settings));
  }

  // An exception that silently matched nothing would replicate what it was meant to keep out.
  private String pattern(String field, @Nullable String given) {
    String pattern = Texts.orEmpty(given);
    if (pattern.isEmpty()
        || pattern.length() > LONGEST_PATTERN
        || (database && !pattern.contains(".") && !pattern.startsWith("*"))) {
      fault(
          field,
          database
              ? "Give a pattern as schema.table, such as app.* or app.tmp_*."
              : "Give a pattern of topics, such as shop.public.*.");
    } else if (pattern
        .chars()
        .anyMatch(c -> Character.isISOControl(c) || ",?%\\|^[(".indexOf(c) >= 0)) {
      fault(
          field,
          "Give one pattern, in which * stands for any text. It is no list, regular expression or LIKE pattern.");
    } else if (pattern.chars().filter(c -> c == '*').count() > MAX_WILDCARDS) {
      fault(field, "A pattern has * at most " + MAX_WILDCARDS + " times.");
    }
    return pattern;
  }

  private void checkSettings(TableRequest settings) {
    refuse("destination", settings.destination(), "Give the destination in the rule itself.");
    refuse("dataset", settings.dataset(), "Give the dataset in the rule itself.");
    refuse("table", settings.table(), "A rule names each BigQuery table after its source's.");
    String untouched = "A rule writes only to tables that it creates, so this does not apply.";
    refuse("targetOnlyRows", settings.targetOnlyRows(), untouched);
    refuse("confirm", settings.confirm(), untouched);
    SourceRef source = settings.source();
    if (source != null
        && (source.name() != null || source.table() != null || source.topic() != null)) {
      fault("settings.source", "The rule chooses the source. Only backfill can be set here.");
    }
    TableValidator.checkAlone(settings)
        .forEach(problem -> fault("settings." + problem.field(), problem.message()));
  }

  private void refuse(String setting, @Nullable Object value, String why) {
    if (value != null) {
      fault("settings." + setting, why);
    }
  }

  private void fault(String field, String message) {
    problems.add(new FieldProblem(path + field, message));
  }
}
