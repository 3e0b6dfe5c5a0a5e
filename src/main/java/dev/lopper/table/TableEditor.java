package dev.lopper.table;

import dev.lopper.access.Actor;
import dev.lopper.access.AuditLog;
import dev.lopper.api.FieldProblem;
import dev.lopper.api.Refusal;
import dev.lopper.api.StoredJson;
import dev.lopper.bigquery.BigQueryFailure;
import dev.lopper.bigquery.Catalog;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.Warehouses;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableDefinition;
import java.sql.Timestamp;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Saves and deletes a table's settings, and makes its target ready for them. */
@Service
public class TableEditor {
  private static final int MOST_ATTEMPTS = 3;

  /** The outcome of a save. */
  public record Saved(ReplicatedTable table, boolean created, List<FieldProblem> warnings) {}

  private final TableValidator validator;
  private final Warehouses warehouses;
  private final Tables tables;
  private final TableEntities entities;
  private final TableStates states;
  private final Alerts alerts;
  private final AuditLog audit;
  private final ApplicationEventPublisher events;
  private final TransactionTemplate transaction;
  private final JdbcClient jdbc;
  private final Clock clock;
  private final Suspensions suspensions;

  TableEditor(
      TableValidator validator,
      Warehouses warehouses,
      Tables tables,
      TableEntities entities,
      TableStates states,
      Alerts alerts,
      AuditLog audit,
      ApplicationEventPublisher events,
      TransactionTemplate transaction,
      JdbcClient jdbc,
      Clock clock,
      Suspensions suspensions) {
    this.validator = validator;
    this.warehouses = warehouses;
    this.tables = tables;
    this.entities = entities;
    this.states = states;
    this.alerts = alerts;
    this.audit = audit;
    this.events = events;
    this.transaction = transaction;
    this.jdbc = jdbc;
    this.clock = clock;
    this.suspensions = suspensions;
  }

  public Saved save(String name, TableRequest request, Precondition precondition) {
    ReplicatedTable before = tables.find(name).orElse(null);
    precondition.check(name, before);
    try {
      TableValidator.Outcome outcome = validator.examine(name, request);
      SettingsReader.Proposal proposal = TableValidator.accepted(outcome);
      if (before != null && outcome.live() == null) {
        events.publishEvent(new TableEvent.Recreating(before));
      }
      LiveTable live = prepareTarget(proposal, outcome.live());
      List<FieldProblem> warnings = outcome.validation().warnings();
      return Objects.requireNonNull(
          transaction.execute(
              status -> store(name, proposal.settings(), live, precondition, warnings)));
    } catch (BigQueryFailure failure) {
      throw TableValidator.refusal(request, failure);
    }
  }

  /** Never drops the BigQuery table. */
  public void delete(String name, boolean force, Precondition precondition) {
    for (int attempt = 1; ; attempt++) {
      try {
        transaction.executeWithoutResult(status -> remove(name, force, precondition));
        return;
      } catch (PessimisticLockingFailureException deadlock) {
        // It cascades to all of the table's rows, which workers lock in orders of their own.
        if (attempt == MOST_ATTEMPTS
            || TransactionSynchronizationManager.isActualTransactionActive()) {
          throw deadlock;
        }
      }
    }
  }

  private void remove(String name, boolean force, Precondition precondition) {
    lockSettings();
    ReplicatedTable table = tables.get(name);
    precondition.check(name, table);
    events.publishEvent(new TableEvent.Deleting(table, force));
    entities.deleteById(table.id());
    audit.record("delete", "table", name, table.settings(), null);
  }

  private LiveTable prepareTarget(SettingsReader.Proposal proposal, @Nullable LiveTable live) {
    TableDefinition wanted = proposal.definition();
    if (live != null && live.definition().columns().equals(wanted.columns())) {
      return live;
    }
    Catalog catalog = warehouses.open(proposal.settings().destination()).catalog();
    if (live == null) {
      catalog.create(wanted);
    } else {
      catalog.addColumns(wanted.name(), wanted.columns());
    }
    return catalog
        .find(wanted.name())
        .filter(made -> Objects.equals(made.definition().partitioning(), wanted.partitioning()))
        .orElseThrow(
            () -> new BigQueryFailure(FailureKind.CONFLICT, wanted.name() + " changed meanwhile."));
  }

  private Saved store(
      String name,
      TableSettings settings,
      LiveTable live,
      Precondition precondition,
      List<FieldProblem> warnings) {
    lockSettings();
    Optional<TableEntity> existing = entities.findByName(name);
    ReplicatedTable before = existing.map(TableEntity::toValue).orElse(null);
    precondition.check(name, before);
    Optional<String> rival = tables.rivalFor(name, live.definition().name());
    if (rival.isPresent()) {
      throw Refusal.invalid("table", rival.get());
    }
    ReplicatedTable table = before;
    if (table == null || !table.settings().equals(settings)) {
      TableEntity entity = existing.orElseGet(() -> new TableEntity(name));
      entity.apply(settings);
      table = entities.saveAndFlush(entity).toValue();
      recordRevision(before, table);
    }
    long id = table.id();
    states.lastSeen(id).ifPresent(seen -> alerts.ifRecreated(id, seen, live));
    states.ready(id, live);
    alerts.clear(id, AlertKind.PARTITIONING_CHANGED);
    suspensions.settingsSaved(before, table, live);
    events.publishEvent(new TableEvent.Saved(before, table));
    return new Saved(table, before == null, warnings);
  }

  private void recordRevision(@Nullable ReplicatedTable before, ReplicatedTable table) {
    jdbc.sql("INSERT INTO table_revision VALUES (?, ?, ?, ?, ?)")
        .params(table.id(), table.version(), Timestamp.from(clock.instant()))
        .params(Actor.currentName(), StoredJson.write(table.settings()))
        .update();
    audit.record(
        before == null ? "create" : "update",
        "table",
        table.name(),
        before == null ? null : before.settings(),
        table.settings());
  }

  // Edits are rare and short. One at a time, two names can never claim one target.
  private void lockSettings() {
    jdbc.sql("SELECT pg_advisory_xact_lock(hashtext('table settings'))").query().singleRow();
  }
}
