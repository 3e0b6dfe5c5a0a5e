package dev.lopper.lifecycle.config;

import dev.lopper.lifecycle.config.ConfigurationFile.Entry;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.stereotype.Service;

/** Compares a file with the stored settings, and applies it through the API's own services. */
@Service
public class Configurator {
  private final ConnectionPlanner connections;
  private final TablePlanner tables;
  private final DeletionPlanner deletions;
  private final ApplyLock lock;

  Configurator(
      ConnectionPlanner connections,
      TablePlanner tables,
      DeletionPlanner deletions,
      ApplyLock lock) {
    this.connections = connections;
    this.tables = tables;
    this.deletions = deletions;
    this.lock = lock;
  }

  /** Changes nothing. With {@code prune}, what the file's sections leave out is to be deleted. */
  public ConfigurationReport preview(ConfigurationFile file, boolean prune) {
    return plan(file, prune, Set.of()).report(false);
  }

  /**
   * Applies nothing if the file has an error, or if its changes are not {@code agreed}. Throws a
   * {@link RefusedException} that says how far it came if a step fails all the same.
   */
  public ConfigurationReport apply(
      ConfigurationFile file, boolean prune, Predicate<List<Difference>> agreed) {
    return lock.holding(
        () -> {
          ConfigurationPlan plan = plan(file, prune, Set.of());
          ConfigurationReport preview = plan.report(false);
          if (!preview.errors().isEmpty() || !agreed.test(preview.changes())) {
            return preview;
          }
          runAll(plan.steps());
          return plan.report(true);
        });
  }

  private static void runAll(List<ConfigurationPlan.Step> steps) {
    for (int i = 0; i < steps.size(); i++) {
      try {
        steps.get(i).action().run();
      } catch (RefusedException refusal) {
        String path = steps.get(i).difference().path();
        throw refusal.restated(
            "Stopped at %s, after %s of %s changes. %s Apply the file again to make the rest."
                .formatted(path, i, steps.size(), refusal.detail()),
            problem ->
                new FieldProblem(ConfigurationProblems.within(path, problem), problem.message()));
      }
    }
  }

  /**
   * Applies each entry that can be, and adds its path to {@code done}. Those that are there already
   * are left alone, so that a retry does not undo what users have edited since.
   */
  ConfigurationReport applyWhatItCan(ConfigurationFile file, Set<String> done) {
    return lock.holding(
        () -> {
          ConfigurationPlan plan = plan(file, false, done);
          done.addAll(plan.unchanged());
          for (ConfigurationPlan.Step step : plan.steps()) {
            String path = step.difference().path();
            if (!plan.problems().anyErrorIn(path) && plan.attempt(path, step.action())) {
              done.add(path);
            } else if (step.difference().kind() != Section.TABLE) {
              // The tables were checked on the assumption that this step is taken.
              break;
            }
          }
          return plan.report(true);
        });
  }

  private ConfigurationPlan plan(ConfigurationFile file, boolean prune, Set<String> done) {
    ConfigurationPlan plan = new ConfigurationPlan(file.problems());
    without(done, file.destinations())
        .forEach(entry -> plan.attempt(entry.path(), () -> connections.destination(entry, plan)));
    without(done, file.sources())
        .forEach(entry -> plan.attempt(entry.path(), () -> connections.source(entry, plan)));
    tables.tables(without(done, file.tables()), plan);
    if (prune) {
      deletions.deletions(file, plan);
    }
    return plan;
  }

  private static <R> List<Entry<R>> without(Set<String> paths, List<Entry<R>> entries) {
    return entries.stream().filter(entry -> !paths.contains(entry.path())).toList();
  }
}
