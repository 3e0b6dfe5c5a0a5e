package dev.lopper.operation.verify;

import dev.lopper.access.AuditLog;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationPreconditions;
import dev.lopper.operation.OperationQueue;
import dev.lopper.operation.verify.Verifications.VerificationRequest;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.PartitionSet;
import dev.lopper.source.Connectors;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.table.Durations;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import dev.lopper.table.TargetOnlyRows;
import io.swagger.v3.oas.annotations.media.Schema;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Verifies tables at an interval. A run that was missed is made up for once. */
@Service
public class Schedules {
  private static final Durations INTERVALS =
      new Durations(Duration.ofHours(1), Duration.ofDays(366));

  /** A schedule as its user gives it. The flags default as they do for one verification. */
  public record ScheduleRequest(
      @Schema(example = "P1D", requiredMode = Schema.RequiredMode.REQUIRED) @Nullable String every,
      @Nullable Boolean duplicates,
      @Nullable Boolean compare,
      @Nullable Boolean values,
      @Nullable Boolean repair,
      @Schema(description = Repairs.TARGET_ONLY_ROWS) @Nullable TargetOnlyRows targetOnlyRows) {}

  /** A table's schedule. */
  public record VerificationSchedule(
      @Schema(type = "string", example = "PT24H") Duration every,
      boolean duplicates,
      boolean compare,
      boolean values,
      boolean repair,
      Instant nextAt,
      TargetOnlyRows targetOnlyRows,
      @Schema(description = "Why a run that is due has not begun.") @Nullable String postponed) {}

  private final JdbcClient jdbc;
  private final Tables tables;
  private final Verifications verifications;
  private final Connectors connectors;
  private final OperationQueue queue;
  private final AuditLog audit;
  private final Clock clock;
  private final OperationPreconditions operationPreconditions;

  Schedules(
      JdbcClient jdbc,
      Tables tables,
      Verifications verifications,
      Connectors connectors,
      OperationQueue queue,
      AuditLog audit,
      Clock clock,
      OperationPreconditions operationPreconditions) {
    this.jdbc = jdbc;
    this.tables = tables;
    this.verifications = verifications;
    this.connectors = connectors;
    this.queue = queue;
    this.audit = audit;
    this.clock = clock;
    this.operationPreconditions = operationPreconditions;
  }

  public Optional<VerificationSchedule> find(long tableId) {
    return jdbc.sql("SELECT * FROM verification_schedule WHERE table_id = ?")
        .param(tableId)
        .query(
            (row, index) ->
                new VerificationSchedule(
                    Duration.ofSeconds(row.getLong("every_seconds")),
                    row.getBoolean("duplicates"),
                    row.getBoolean("compare"),
                    row.getBoolean("compare_values"),
                    row.getBoolean("repair"),
                    row.getTimestamp("next_at").toInstant(),
                    TargetOnlyRows.valueOf(row.getString("target_only_rows")),
                    row.getString("postponed")))
        .optional();
  }

  /** Saving the same interval again leaves the next run where it was. */
  @Transactional
  public VerificationSchedule save(ReplicatedTable table, ScheduleRequest asked) {
    OperationPreconditions.requireMirror(table);
    Duration every = interval(asked.every());
    Verification.Request request =
        verifications.check(
            table,
            new VerificationRequest(
                asked.duplicates(),
                asked.compare(),
                asked.values(),
                null,
                asked.repair(),
                asked.targetOnlyRows()),
            null);
    VerificationSchedule before = find(table.id()).orElse(null);
    Instant next =
        before != null && before.every().equals(every)
            ? before.nextAt()
            : clock.instant().plus(every);
    jdbc.sql(
            """
            INSERT INTO verification_schedule (table_id, every_seconds, duplicates, compare,
                compare_values, repair, next_at, target_only_rows)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (table_id)
            DO UPDATE SET every_seconds = excluded.every_seconds, duplicates = excluded.duplicates,
                compare = excluded.compare, compare_values = excluded.compare_values,
                repair = excluded.repair, next_at = excluded.next_at,
                target_only_rows = excluded.target_only_rows, postponed = NULL
            """)
        .params(table.id(), every.toSeconds(), request.duplicates(), request.compare())
        .params(request.values(), request.repair(), Timestamp.from(next), request.choice().name())
        .update();
    VerificationSchedule saved = find(table.id()).orElseThrow();
    audit.record("schedule verification", "table", table.name(), before, saved);
    return saved;
  }

  @Transactional
  public void remove(ReplicatedTable table) {
    Optional<VerificationSchedule> before = find(table.id());
    jdbc.sql("DELETE FROM verification_schedule WHERE table_id = ?").param(table.id()).update();
    before.ifPresent(
        old -> audit.record("unschedule verification", "table", table.name(), old, null));
  }

  public List<Long> due() {
    return jdbc.sql("SELECT table_id FROM verification_schedule WHERE next_at <= ?")
        .param(Timestamp.from(clock.instant()))
        .query((row, index) -> row.getLong(1))
        .list();
  }

  @Transactional
  public void start(long tableId) {
    ReplicatedTable table = tables.find(tableId).orElse(null);
    if (table == null || queue.has(table, OperationKind.VERIFICATION)) {
      return;
    }
    VerificationSchedule schedule = find(tableId).orElse(null);
    if (schedule == null || schedule.nextAt().isAfter(clock.instant())) {
      return;
    }

    // The table may have lost its source since.
    boolean readable = connectors.hasRows(table);
    boolean compare = schedule.compare() && readable;
    Optional<String> obstacle =
        compare
            ? operationPreconditions.known(table, OperationKind.VERIFICATION)
            : Optional.empty();
    // A run that cannot succeed stays due, and so begins as soon as it can.
    Instant next = obstacle.isEmpty() ? clock.instant().plus(schedule.every()) : schedule.nextAt();
    jdbc.sql("UPDATE verification_schedule SET next_at = ?, postponed = ? WHERE table_id = ?")
        .param(Timestamp.from(next))
        .param(obstacle.orElse(null))
        .param(tableId)
        .update();
    if (obstacle.isEmpty() && (schedule.duplicates() || compare)) {
      queue.add(
          table,
          OperationKind.VERIFICATION,
          new Verification.Request(
              schedule.duplicates(),
              compare,
              compare && schedule.values(),
              PartitionSet.NONE,
              false,
              schedule.repair() && readable,
              schedule.targetOnlyRows()),
          "On schedule.");
    }
  }

  private static Duration interval(@Nullable String text) {
    try {
      return INTERVALS.read(Texts.orEmpty(text));
    } catch (BadValueException fault) {
      throw RefusedException.invalid("every", fault.reason());
    }
  }
}
