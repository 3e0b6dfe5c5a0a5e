package dev.lopper.operation.verify;

import dev.lopper.api.Refusal;
import dev.lopper.api.Texts;
import dev.lopper.bigquery.sql.DuplicateSql;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationQueue;
import dev.lopper.operation.OperationView;
import dev.lopper.operation.Price;
import dev.lopper.operation.Pricer;
import dev.lopper.operation.backfill.BackfillRequests;
import dev.lopper.schema.Column;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import dev.lopper.table.ReplicatedTable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Prices and starts the repair of what verifications have found. */
@Service
public class Repairs {
  /** Which of a duplicate key's rows stays. */
  public enum Keep {
    HIGHEST,
    LOWEST,
    ANY
  }

  /** The rule for a table without a PostgreSQL source; one that has a source takes none. */
  public record RepairRule(
      @Nullable Keep keep,
      @Schema(description = "The column that HIGHEST or LOWEST goes by.") @Nullable String column) {
    public static final RepairRule NONE = new RepairRule(null, null);
  }

  private final KnownFaults known;
  private final OperationQueue queue;
  private final BackfillRequests backfills;
  private final Pricer pricer;

  Repairs(KnownFaults known, OperationQueue queue, BackfillRequests backfills, Pricer pricer) {
    this.known = known;
    this.queue = queue;
    this.backfills = backfills;
    this.pricer = pricer;
  }

  /** The columns that a rule can go by. */
  public static List<String> orderingColumns(ReplicatedTable table, TableDefinition target) {
    return target.columns().stream()
        .filter(column -> column.comparable() && column.type() != Type.STRUCT)
        .filter(column -> !table.settings().inKey(column))
        .map(Column::name)
        .toList();
  }

  /** Whether the source has too much to mend for anything but a backfill. */
  public boolean takesBackfill(ReplicatedTable table) {
    return backfills.possible(table) && !known.of(table).repairableByKey();
  }

  /** Whether this is the last verification, and something is known to need repair. */
  public boolean awaitsRepair(ReplicatedTable table, long verificationId) {
    return known.lastDone(table, OperationKind.VERIFICATION) == verificationId
        && known.of(table).needRepair();
  }

  public OperationView start(ReplicatedTable table, RepairRule rule) {
    if (!backfills.possible(table)) {
      DuplicateSql.Preference preference =
          preference(table, pricer.with(table, quote -> quote.live().definition()), rule);
      String reason =
          preference == null
              ? "Keep any one row of each key."
              : "Keep each key's row with the %s %s."
                  .formatted(preference.highest() ? "highest" : "lowest", preference.column());
      return queue.add(table, OperationKind.REPAIR, new Repair.Request(null, preference), reason);
    }
    if (rule.keep() != null) {
      throw Refusal.invalid("keep", "This table is repaired from its source, and takes no rule.");
    }
    // What that one finds would count as mended by this.
    if (queue.has(table, OperationKind.VERIFICATION)) {
      throw Refusal.conflict("A verification is under way. Repair once it has ended.");
    }
    return fromSource(table, needingRepair(table));
  }

  void fromSourceUnlessUnderWay(ReplicatedTable table, Findings findings) {
    if (!queue.has(table, OperationKind.REPAIR)) {
      fromSource(table, findings);
    }
  }

  private OperationView fromSource(ReplicatedTable table, Findings findings) {
    if (!findings.repairableByKey()) {
      return backfills.start(table, "A verification found too much to repair key by key.", null);
    }
    Findings.Comparison comparison = findings.comparison();
    List<List<String>> keys =
        comparison == null
            ? List.of()
            : comparison.differences().stream().map(Findings.Difference::key).toList();
    return queue.add(
        table,
        OperationKind.REPAIR,
        new Repair.Request(keys, null),
        "Mend from the source what a verification found.");
  }

  public Price price(ReplicatedTable table) {
    boolean fromSource = backfills.possible(table);
    Findings findings = fromSource ? needingRepair(table) : known.of(table);
    return fromSource && !findings.repairableByKey()
        ? backfills.price(table)
        : pricer.with(
            table, quote -> quote.price(RepairPrice.parts(table, quote, findings, fromSource)));
  }

  private static DuplicateSql.@Nullable Preference preference(
      ReplicatedTable table, TableDefinition target, RepairRule rule) {
    if (rule.keep() == null) {
      throw Refusal.invalid(
          "keep", "Say which of a key's rows stays: HIGHEST or LOWEST of a column, or ANY.");
    }
    if (rule.keep() == Keep.ANY) {
      return null;
    }
    List<String> columns = orderingColumns(table, target);
    String column =
        columns.stream()
            .filter(Texts.orEmpty(rule.column())::equalsIgnoreCase)
            .findFirst()
            .orElseThrow(
                () -> Refusal.invalid("column", "Choose the column to go by: one of " + columns));
    return new DuplicateSql.Preference(column, rule.keep() == Keep.HIGHEST);
  }

  private Findings needingRepair(ReplicatedTable table) {
    Findings findings = known.of(table);
    if (!findings.needRepair()) {
      throw Refusal.conflict("Nothing is known to need repair. Run a verification first.");
    }
    return findings;
  }
}
