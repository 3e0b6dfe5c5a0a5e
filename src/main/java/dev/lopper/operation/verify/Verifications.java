package dev.lopper.operation.verify;

import dev.lopper.access.Actor;
import dev.lopper.bigquery.Price;
import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.bigquery.sql.DuplicateSql;
import dev.lopper.bigquery.sql.ScanSql;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationPreconditions;
import dev.lopper.operation.OperationQueue;
import dev.lopper.operation.OperationView;
import dev.lopper.operation.Operations;
import dev.lopper.operation.Pricer;
import dev.lopper.operation.Words;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.source.Connectors;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TargetOnlyRows;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Prices and starts verifications, and reads what they found. */
@Service
public class Verifications {
  /** What a user asks to have verified. */
  public record VerificationRequest(
      @Schema(description = "Look for duplicate keys. True unless set.")
          @Nullable Boolean duplicates,
      @Schema(description = "Compare with the source. True with a PostgreSQL source, unless set.")
          @Nullable Boolean compare,
      @Schema(description = "Whose rows to compare: 2026-05-20, 2026-01 to 2026-03, __NULL__, all.")
          @Nullable List<@Nullable String> partitions,
      @Schema(description = "Repair from the source whatever is found. False unless set.")
          @Nullable Boolean repair,
      @Schema(description = Repairs.TARGET_ONLY_ROWS) @Nullable TargetOnlyRows targetOnlyRows) {
    public static final VerificationRequest USUAL =
        new VerificationRequest(null, null, null, null, null);
  }

  private final Connectors connectors;
  private final Operations operations;
  private final OperationQueue queue;
  private final Pricer pricer;
  private final OperationPreconditions operationPreconditions;

  Verifications(
      Connectors connectors,
      Operations operations,
      OperationQueue queue,
      Pricer pricer,
      OperationPreconditions operationPreconditions) {
    this.connectors = connectors;
    this.operations = operations;
    this.queue = queue;
    this.pricer = pricer;
    this.operationPreconditions = operationPreconditions;
  }

  public OperationView start(ReplicatedTable table, VerificationRequest asked, String reason) {
    boolean repartitioning = queue.has(table, OperationKind.REPARTITION);
    TableDefinition target = pricer.with(table, estimator -> estimator.live().definition());
    Verification.Request request = check(table, asked, Comparer.sharedPartitioning(target));
    if (repartitioning && !request.chosen().empty()) {
      throw RefusedException.conflict(
          "The table is being repartitioned. Choose its partitions once that has ended.");
    }
    if (request.compare() || request.repair()) {
      operationPreconditions.refuse(table, OperationKind.VERIFICATION);
    }
    OperationPreconditions.refuseOverLimit(
        table,
        request.duplicates()
            ? pricer.with(table, estimator -> RepairPrice.keyBytes(table, estimator))
            : 0);
    return queue.add(table, OperationKind.VERIFICATION, request, reason);
  }

  public Price price(ReplicatedTable table, VerificationRequest asked) {
    return pricer.with(table, estimator -> estimator.price(parts(table, asked, estimator)));
  }

  /** Empty unless it is a verification that is done. Keys are row data, and only for editors. */
  public Optional<Findings> findings(OperationView operation) {

    return Optional.of(operation)
        .filter(each -> each.kind() == OperationKind.VERIFICATION)
        .flatMap(each -> operations.result(each.id(), Findings.class))
        .map(findings -> Actor.maySeeRows() ? findings : findings.withoutKeys());
  }

  Verification.Request check(
      ReplicatedTable table, VerificationRequest asked, @Nullable Partitioning partitioning) {
    boolean readable = connectors.hasRows(table);
    boolean duplicates = Objects.requireNonNullElse(asked.duplicates(), true);
    boolean compare = Objects.requireNonNullElse(asked.compare(), readable);
    boolean repair = Objects.equals(asked.repair(), true);
    if ((compare || repair) && !readable) {
      throw RefusedException.invalid(
          compare ? "compare" : "repair", "The table has no PostgreSQL source to go by.");
    }
    if (!duplicates && !compare) {
      throw RefusedException.invalid("duplicates", "Choose at least one thing to verify.");
    }
    PartitionSet chosen =
        ChosenPartitions.read(
            Objects.requireNonNullElse(asked.partitions(), List.of()), partitioning);
    if (!compare && !chosen.empty()) {
      throw RefusedException.invalid(
          "partitions", "Partitions are chosen only to compare with the source.");
    }
    boolean allChosen = chosen.equals(ChosenPartitions.all(partitioning));
    return new Verification.Request(
        duplicates, compare, chosen, allChosen, repair, asked.targetOnlyRows());
  }

  private List<Price.Part> parts(
      ReplicatedTable table, VerificationRequest asked, Pricer.Estimator estimator) {
    LiveTable live = estimator.live();
    TableDefinition target = live.definition();
    Partitioning by = Comparer.sharedPartitioning(target);
    Verification.Request request = check(table, asked, by);
    List<Price.Part> parts = new ArrayList<>();
    if (request.duplicates()) {
      DuplicateSql sql = new DuplicateSql(target, table.settings().primaryKey());
      parts.add(estimator.dryRun("Look for duplicate keys", sql.find(Findings.MAX_KEYS)));
    }
    if (!request.compare()) {
      return parts;
    }
    operationPreconditions.refuseKnown(table, OperationKind.VERIFICATION);
    parts.add(estimator.dryRun("Count each partition's rows", CountSql.alive(target, by)));
    if (!request.chosen().empty()) {
      parts.add(
          Price.Part.of(
              "Compare the chosen partitions' rows",
              2
                  * estimator.dryRun(
                      ScanSql.allColumns(target, by == null ? null : request.chosen())),
              2,
              "Twice a dry run that reads them: once more for the source's copy."));
    }
    double share = Math.min(1, Comparer.MAX_UNASKED_ROWS / (double) Math.max(1, live.rows()));
    parts.add(
        Price.Part.of(
                "Compare the rows of partitions whose counts differ",
                (long) (2 * live.bytes() * share),
                2,
                "Twice the size of up to %s of the target."
                    .formatted(Words.count(Comparer.MAX_UNASKED_ROWS, "average row")))
            .onlyIfNeeded());
    return parts;
  }
}
