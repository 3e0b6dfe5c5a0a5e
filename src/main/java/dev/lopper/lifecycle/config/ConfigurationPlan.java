package dev.lopper.lifecycle.config;

import dev.lopper.access.FieldChange;
import dev.lopper.lifecycle.PlanStep;
import dev.lopper.lifecycle.config.ConfigurationFile.Entry;
import dev.lopper.source.SourceSettings;
import dev.lopper.support.RefusedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The steps that would make the stored settings those of a file, in order, and what is wrong. */
final class ConfigurationPlan {
  /** A difference, and the save or delete that ends it. */
  record Step(Difference difference, Runnable action) {}

  private final ConfigurationProblems problems;
  private final Map<String, Step> steps = new LinkedHashMap<>();
  private final Set<String> unchanged = new LinkedHashSet<>();

  private final Map<String, SourceSettings> sources = new HashMap<>();

  ConfigurationPlan(ConfigurationProblems problems) {
    this.problems = problems;
  }

  ConfigurationProblems problems() {
    return problems;
  }

  /** Turns a refusal into errors at a path. Says whether there was none. */
  boolean attempt(String path, Runnable work) {
    try {
      work.run();
      return true;
    } catch (RefusedException refusal) {
      problems.refused(path, refusal);
      return false;
    }
  }

  void save(Entry<?> entry, boolean exists, List<FieldChange> fields, Runnable action) {
    save(entry, exists, fields, List.of(), action);
  }

  /** What is unchanged is not saved, since saving a table could create its target again. */
  void save(
      Entry<?> entry,
      boolean exists,
      List<FieldChange> fields,
      List<PlanStep> effects,
      Runnable action) {
    if (fields.isEmpty()) {
      unchanged.add(entry.path());
    } else {
      Difference.Action what = exists ? Difference.Action.UPDATE : Difference.Action.CREATE;
      add(
          new Difference(entry.section(), entry.name(), what, List.copyOf(fields), effects),
          action);
    }
  }

  void delete(Section section, String name, Runnable action) {
    add(new Difference(section, name, Difference.Action.DELETE, List.of(), List.of()), action);
  }

  private void add(Difference difference, Runnable action) {
    steps.put(difference.path(), new Step(difference, action));
  }

  void expect(String source, SourceSettings settings) {
    sources.put(source, settings);
  }

  /** As the file gives them. */
  Optional<SourceSettings> sourceSettings(String source) {
    return Optional.ofNullable(sources.get(source));
  }

  List<Step> steps() {
    return new ArrayList<>(steps.values());
  }

  Optional<Step> stepAt(String path) {
    return Optional.ofNullable(steps.get(path));
  }

  Set<String> unchanged() {
    return Set.copyOf(unchanged);
  }

  ConfigurationReport report(boolean applied) {
    return new ConfigurationReport(
        applied,
        steps.values().stream().map(Step::difference).toList(),
        unchanged.size(),
        problems.errors(),
        problems.warnings());
  }
}
