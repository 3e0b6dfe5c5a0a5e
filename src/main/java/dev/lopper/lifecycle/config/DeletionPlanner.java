package dev.lopper.lifecycle.config;

import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.Destinations;
import dev.lopper.inbox.Inbox;
import dev.lopper.lifecycle.TableLifecycle;
import dev.lopper.source.OfferedTables;
import dev.lopper.source.Source;
import dev.lopper.source.SourceRemoval;
import dev.lopper.source.Sources;
import dev.lopper.support.Texts;
import dev.lopper.table.Precondition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SourceRef;
import dev.lopper.table.TableRequest;
import dev.lopper.table.Tables;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** Plans to delete what a file's sections leave out. Nothing is ever forced. */
@Component
class DeletionPlanner {
  private final Tables tables;
  private final TableLifecycle lifecycle;
  private final Inbox inbox;
  private final Sources sources;
  private final SourceRemoval removal;
  private final Destinations destinations;

  DeletionPlanner(
      Tables tables,
      TableLifecycle lifecycle,
      Inbox inbox,
      Sources sources,
      SourceRemoval removal,
      Destinations destinations) {
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.inbox = inbox;
    this.sources = sources;
    this.removal = removal;
    this.destinations = destinations;
  }

  void deletions(ConfigurationFile file, ConfigurationPlan plan) {
    Map<String, TableRequest> remaining = new TreeMap<>();
    for (ReplicatedTable table : tables.all()) {
      if (file.omits(Section.TABLE, table.name()) && !keptByRule(table, file, plan)) {
        delete(table, plan);
      } else {
        remaining.put(table.name(), table.settings().toRequest());
      }
    }
    file.tables().forEach(entry -> remaining.put(entry.name(), entry.request()));
    for (Source source : sources.all()) {
      String name = source.name();
      if (file.omits(Section.SOURCE, name)) {
        deleteUnused(Section.SOURCE, name, remaining, plan, () -> removal.delete(name, false));
      }
    }
    for (Destination destination : destinations.all()) {
      String name = destination.name();
      // The sandbox is registered again at each start.
      if (file.omits(Section.DESTINATION, name) && !destination.modelled()) {
        deleteUnused(Section.DESTINATION, name, remaining, plan, () -> destinations.delete(name));
      }
    }
  }

  /** A file that has the rule need not list the rule's tables. */
  private boolean keptByRule(
      ReplicatedTable table, ConfigurationFile file, ConfigurationPlan plan) {
    SourceRef reference = table.settings().source();
    String name = reference == null ? "" : Texts.orEmpty(reference.name());
    if (reference == null || file.omits(Section.SOURCE, name)) {
      return false;
    }
    return plan.sourceSettings(name)
        .or(() -> sources.find(name).map(Source::settings))
        .flatMap(source -> source.ruleFor(OfferedTables.originOf(table)))
        .isPresent();
  }

  private void delete(ReplicatedTable table, ConfigurationPlan plan) {
    long waiting = inbox.unmerged(table.id()).total();
    if (waiting > 0) {
      String message =
          String.format(
              Locale.ROOT,
              "Deleting '%s' would lose its pending or quarantined changes (%,d). Merge them first.",
              table.name(),
              waiting);
      plan.problems().error(Section.TABLE.path(table.name()), message);
    } else {
      plan.delete(
          Section.TABLE,
          table.name(),
          () -> lifecycle.delete(table.name(), false, Precondition.atVersion(table.version())));
    }
  }

  private static void deleteUnused(
      Section section,
      String name,
      Map<String, TableRequest> remaining,
      ConfigurationPlan plan,
      Runnable delete) {
    String path = section.path(name);
    List<String> users =
        remaining.entrySet().stream()
            .filter(table -> TablePlanner.needs(table.getValue()).contains(path))
            .map(Map.Entry::getKey)
            .toList();
    if (users.isEmpty()) {
      plan.delete(section, name, delete);
    } else {
      String message = "The file leaves out the %s '%s', which these tables use: %s.";
      plan.problems()
          .error(path, message.formatted(section.word(), name, String.join(", ", users)));
    }
  }
}
