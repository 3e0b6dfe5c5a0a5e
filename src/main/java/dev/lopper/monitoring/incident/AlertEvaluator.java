package dev.lopper.monitoring.incident;

import dev.lopper.monitoring.TableSummaries;
import dev.lopper.monitoring.TableSummary;
import dev.lopper.monitoring.incident.AlertCondition.Scope;
import dev.lopper.source.SourceStatus;
import dev.lopper.source.SourceStatuses;
import dev.lopper.table.AlertKind;
import dev.lopper.table.TableState;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

/** Works out, from the status of tables and sources, what is wrong now. */
@Component
class AlertEvaluator {
  private static final int FAILURES_TO_TELL = 5;

  private final TableSummaries tables;
  private final SourceStatuses sourceStatuses;
  private final Clock clock;
  private final Duration staleAfter;
  private final DataSize slotLimit;

  AlertEvaluator(
      TableSummaries tables,
      SourceStatuses sourceStatuses,
      Clock clock,
      @Value("${lopper.stale-after:30m}") Duration staleAfter,
      @Value("${lopper.slot-limit:10GB}") DataSize slotLimit) {
    this.tables = tables;

    this.sourceStatuses = sourceStatuses;
    this.clock = clock;
    this.staleAfter = staleAfter;
    this.slotLimit = slotLimit;
  }

  List<AlertCondition> now() {
    List<AlertCondition> conditions = new ArrayList<>();
    tables.all().forEach(table -> conditions.addAll(of(table)));
    sourceStatuses.all().forEach(source -> conditions.addAll(of(source, slotLimit)));
    return conditions;
  }

  private List<AlertCondition> of(TableSummary table) {
    List<AlertCondition> conditions = new ArrayList<>();
    String error = Objects.requireNonNullElse(table.lastError(), "");
    if (table.state() == TableState.Summary.HELD) {
      conditions.add(new AlertCondition(Scope.TABLE, table.name(), "HELD", error));
    } else if (table.failedAttempts() >= FAILURES_TO_TELL) {
      String message =
          "%d attempts in a row have failed. %s".formatted(table.failedAttempts(), error);
      conditions.add(new AlertCondition(Scope.TABLE, table.name(), "FAILING", message));
    }
    Instant behind = table.behindSince();
    Instant overdue = clock.instant().minus(table.flushInterval()).minus(staleAfter);
    // A table that is paused, held or backfilling is known to be behind.
    if (table.state() == TableState.Summary.RUNNING && behind != null && behind.isBefore(overdue)) {
      String message =
          "BigQuery is %d minutes behind. %s"
              .formatted(Duration.between(behind, clock.instant()).toMinutes(), error);
      conditions.add(new AlertCondition(Scope.TABLE, table.name(), "STALE", message.strip()));
    }
    table.alerts().stream()
        .filter(alert -> alert.kind() != AlertKind.CATCHING_UP)
        .map(
            alert ->
                new AlertCondition(Scope.TABLE, table.name(), alert.kind().name(), alert.message()))
        .forEach(conditions::add);
    return conditions;
  }

  static List<AlertCondition> of(SourceStatus source, DataSize slotLimit) {
    List<AlertCondition> conditions = new ArrayList<>();
    Long retained = source.retainedWalBytes();
    if (retained != null && retained > slotLimit.toBytes()) {
      String message =
          "Its slot keeps %d MiB of log on the source's disk, and can fill it."
              .formatted(DataSize.ofBytes(retained).toMegabytes());
      conditions.add(new AlertCondition(Scope.SOURCE, source.name(), "SLOT_GROWING", message));
    } else if (retained == null
        && (source.state() == SourceStatus.State.FAILING
            || source.state() == SourceStatus.State.STARTING)) {
      conditions.add(new AlertCondition(Scope.SOURCE, source.name(), "SLOT_GROWING", "", false));
    }
    if (source.state().failed()) {
      String error = Objects.requireNonNullElse(source.error(), "");
      conditions.add(new AlertCondition(Scope.SOURCE, source.name(), source.state().name(), error));
    }
    return conditions;
  }
}
