package dev.lopper.lifecycle.config;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Gathers a file's errors and warnings, each with its path and line. */
final class ConfigurationProblems {
  private static final int MAX_LISTED = 1000;

  private final YamlTree yaml;
  private final List<FieldProblem> errors = new ArrayList<>();
  private final List<FieldProblem> warnings = new ArrayList<>();

  /** Each ends in a dot. Sorted, since a file is asked about each of its entries. */
  private final NavigableSet<String> pathsInError = new TreeSet<>();

  ConfigurationProblems(YamlTree yaml) {
    this.yaml = yaml;
  }

  ConfigurationProblems copy() {
    ConfigurationProblems copy = new ConfigurationProblems(yaml);
    copy.errors.addAll(errors);
    copy.pathsInError.addAll(pathsInError);
    copy.warnings.addAll(warnings);
    return copy;
  }

  void error(String path, String message) {
    pathsInError.add(path + ".");
    list(errors, path, message);
  }

  void warn(String path, String message) {
    list(warnings, path, message);
  }

  private void list(List<FieldProblem> problems, String path, String message) {
    if (problems.size() < MAX_LISTED) {
      problems.add(new FieldProblem(path, yaml.located(path, message)));
    }
  }

  void refused(String path, RefusedException refusal) {
    refusal.problemsOrDetail().forEach(problem -> error(within(path, problem), problem.message()));
  }

  static String within(String path, FieldProblem problem) {
    return problem.field().isEmpty() ? path : path + "." + problem.field();
  }

  boolean anyErrorIn(String path) {
    String next = pathsInError.ceiling(path + ".");
    return next != null && next.startsWith(path + ".");
  }

  List<FieldProblem> errors() {
    return List.copyOf(errors);
  }

  List<FieldProblem> warnings() {
    return List.copyOf(warnings);
  }
}
