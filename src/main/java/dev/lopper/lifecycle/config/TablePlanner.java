package dev.lopper.lifecycle.config;

import dev.lopper.access.FieldChange;
import dev.lopper.lifecycle.SavePlan;
import dev.lopper.lifecycle.SaveReview;
import dev.lopper.lifecycle.TableLifecycle;
import dev.lopper.lifecycle.config.ConfigurationFile.Entry;
import dev.lopper.schema.TableName;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.table.Hashing;
import dev.lopper.table.Precondition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SourceRef;
import dev.lopper.table.TableRequest;
import dev.lopper.table.TableSettings;
import dev.lopper.table.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;

/** Validates a file's tables against BigQuery and their sources, and compares them. */
@Component
class TablePlanner {
  private final Tables tables;
  private final TableLifecycle lifecycle;
  private final TransactionTemplate transaction;
  private final JdbcClient jdbc;

  TablePlanner(
      Tables tables, TableLifecycle lifecycle, TransactionTemplate transaction, JdbcClient jdbc) {
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.transaction = transaction;
    this.jdbc = jdbc;
  }

  /** The plan must already have the file's destinations and sources. */
  void tables(List<Entry<TableRequest>> entries, ConfigurationPlan plan) {
    Map<TableName, String> writers = new HashMap<>();
    entries.forEach(entry -> plan.attempt(entry.path(), () -> table(entry, plan, writers)));
  }

  /** The paths of the destination and the source that a table names. */
  static List<String> needs(TableRequest request) {
    List<String> paths = new ArrayList<>();
    paths.add(Section.DESTINATION.path(Texts.orEmpty(request.destination())));
    SourceRef source = request.source();
    if (source != null) {
      paths.add(Section.SOURCE.path(Texts.orEmpty(source.name())));
    }
    return paths;
  }

  private void table(
      Entry<TableRequest> entry, ConfigurationPlan plan, Map<TableName, String> writers) {
    ReplicatedTable old = tables.find(entry.name()).orElse(null);
    JsonNode before = old == null ? null : SettingsViews.of(old.settings().toRequest());
    List<ConfigurationPlan.Step> earlier = stepsNeededBy(entry, plan);
    if (earlier.isEmpty() && SettingsViews.of(entry.request()).equals(before)) {
      plan.save(entry, true, List.of(), () -> {});
      return;
    }
    SaveReview review = review(entry, earlier);
    review
        .warnings()
        .forEach(
            each ->
                plan.problems()
                    .warn(ConfigurationProblems.within(entry.path(), each), each.message()));
    SavePlan save = review.valid();
    TableSettings next = save.settings();
    TableName target = save.target().name();
    String otherWriter = writers.putIfAbsent(target, entry.name());
    if (otherWriter != null) {
      throw RefusedException.invalid(
          "table",
          "The table '%s' also writes to %s, and there can be only one writer."
              .formatted(otherWriter, target));
    }
    Precondition asCompared =
        old == null ? Precondition.CREATE_ONLY : Precondition.atVersion(old.version());
    List<FieldChange> fields =
        new ArrayList<>(FieldChange.between(before, SettingsViews.of(next.toRequest())));
    Hashing was = old == null ? null : old.settings().hashing();
    Hashing now = next.hashing();
    if (now != null && (was == null || was.version() != now.version())) {
      fields.add(ConnectionPlanner.secret("hashing.secret", was != null, true));
    }
    if (!fields.isEmpty() && !review.errors().isEmpty()) {
      // It only lacks consent, so it is listed all the same, with the plan to consent to.
      plan.problems().refused(entry.path(), RefusedException.invalid(review.errors()));
    }
    plan.save(
        entry,
        old != null,
        fields,
        save.steps(),
        () -> lifecycle.save(entry.name(), entry.request(), asCompared));
  }

  private static List<ConfigurationPlan.Step> stepsNeededBy(
      Entry<TableRequest> entry, ConfigurationPlan plan) {
    List<ConfigurationPlan.Step> steps = new ArrayList<>();
    for (String path : needs(entry.request())) {
      if (plan.problems().anyErrorIn(path)) {
        throw RefusedException.invalid(
            "", "This table cannot be checked until " + path + " is fixed.");
      }
      plan.stepAt(path).ifPresent(steps::add);
    }
    return steps;
  }

  /** A destination or source that the file changes is tried in a transaction that is undone. */
  private SaveReview review(Entry<TableRequest> entry, List<ConfigurationPlan.Step> earlier) {
    if (earlier.isEmpty()) {
      return lifecycle.review(entry.name(), entry.request());
    }
    return Objects.requireNonNull(
        transaction.execute(
            status -> {
              status.setRollbackOnly();
              jdbc.sql("SET LOCAL idle_in_transaction_session_timeout = '5min'").update();
              earlier.forEach(step -> step.action().run());
              return lifecycle.review(entry.name(), entry.request());
            }));
  }
}
