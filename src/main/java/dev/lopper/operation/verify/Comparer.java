package dev.lopper.operation.verify;

import dev.lopper.bigquery.PartitionCounts;
import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.CompareSql;
import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.bigquery.sql.PartitionChunk;
import dev.lopper.bigquery.sql.StagedJoin;
import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.inbox.Inbox;
import dev.lopper.operation.OperationContext;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationPreconditions;
import dev.lopper.operation.fill.RejectedRows;
import dev.lopper.operation.fill.SourceCatchUp;
import dev.lopper.operation.fill.SourceCopy;
import dev.lopper.operation.verify.Findings.Comparison;
import dev.lopper.operation.verify.Findings.Difference;
import dev.lopper.operation.verify.Findings.Fault;
import dev.lopper.operation.verify.Findings.PartitionCount;
import dev.lopper.operation.verify.Findings.Verdict;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Value;
import dev.lopper.source.Connectors;
import dev.lopper.source.SourceRows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Compares a target with its source. Nothing writes to the target meanwhile. So once the inbox has
 * all that the source had committed when it was read, a key that differs is wrong unless it is
 * there.
 */
@Component
class Comparer {
  /** How many rows are compared unasked, in partitions whose counts are not equal. */
  static final long MAX_UNASKED_ROWS = 1_000_000;

  private static final long MAX_IN_FLIGHT = 100_000;

  record Rows(List<Difference> differences, long inFlight, boolean complete) {}

  private final Connectors connectors;
  private final SourceCopy copies;
  private final Inbox inbox;
  private final UnmergedKeys unmergedKeys;
  private final SourceCatchUp sourceCatchUp;
  private final RejectedRows rejected;
  private final OperationPreconditions operationPreconditions;
  private final OpenFindings openFindings;

  Comparer(
      Connectors connectors,
      SourceCopy copies,
      Inbox inbox,
      UnmergedKeys unmergedKeys,
      SourceCatchUp sourceCatchUp,
      RejectedRows rejected,
      OperationPreconditions operationPreconditions,
      OpenFindings openFindings) {
    this.unmergedKeys = unmergedKeys;
    this.connectors = connectors;
    this.copies = copies;
    this.inbox = inbox;
    this.sourceCatchUp = sourceCatchUp;
    this.rejected = rejected;
    this.operationPreconditions = operationPreconditions;
    this.openFindings = openFindings;
  }

  /** The partitioning that source and target share: none, where rows do not say their place. */
  static @Nullable Partitioning sharedPartitioning(TableDefinition target) {
    Partitioning partitioning = target.partitioning();
    return partitioning == null || partitioning.byIngestionTime() ? null : partitioning;
  }

  Comparison run(OperationContext work, PartitionSet chosen) {
    work.step(
        "obstacles",
        () -> operationPreconditions.interrupt(work.table(), OperationKind.VERIFICATION));
    TableDefinition target = work.target().definition();
    Partitioning by = sharedPartitioning(target);
    work.stage("Counting the target's rows", 0.1);
    PartitionCounts inTarget = work.count("count-target", () -> CountSql.alive(target, by));
    work.stage("Counting the source's rows", 0.15);
    PartitionCounts inSource =
        work.step("count-source", PartitionCounts.class, () -> count(work, target));
    List<Partition> all =
        Stream.concat(inSource.partitions().stream(), inTarget.partitions().stream())
            .distinct()
            .sorted()
            .toList();
    List<Partition> unequal = all.stream().filter(p -> inSource.in(p) != inTarget.in(p)).toList();
    List<Partition> compared = new ArrayList<>(all.stream().filter(chosen::contains).toList());
    compared.addAll(affordable(unequal, chosen, inSource, inTarget));
    PartitionSet scope = PartitionChunk.covering(compared);

    Rows rows = new Rows(List.of(), 0, true);
    long rowsCompared = 0;
    if (scope.empty()) {
      if (!unequal.isEmpty()) {
        awaitSource(work);
      }
    } else {
      work.requireFullAccess(work.table().settings().writtenColumns(target).list());
      long expected = inSource.in(scope);
      SourceCopy.Copy copy =
          copies.some(
              work,
              by == null ? null : new SourceRows.Within(by, scope),
              new SourceCopy.Progress(0.2, 0.85, expected));
      awaitSource(work);
      work.stage("Comparing rows", 0.9);
      rows =
          work.step(
              "compare", Rows.class, () -> compare(work, copy.staged(), by == null ? null : scope));
      rowsCompared = copy.loaded().rows();
    }

    long tableId = work.table().id();
    long waiting = inbox.unmerged(tableId).total();
    List<PartitionCount> counts = new ArrayList<>();
    for (Partition partition : unequal) {
      long gap = Math.abs(inSource.in(partition) - inTarget.in(partition));
      Verdict bySize = gap > waiting ? Verdict.DIFFERS : Verdict.UNSETTLED;
      counts.add(
          new PartitionCount(
              by == null ? "all" : by.label(partition),
              inSource.in(partition),
              inTarget.in(partition),
              scope.contains(partition) ? Verdict.ROWS_COMPARED : bySize));
    }
    return new Comparison(
        inSource.total(),
        inTarget.total(),
        counts,
        rowsCompared,
        rows.differences(),
        rows.inFlight(),
        rows.complete(),
        rejected.count(work.id()));
  }

  private PartitionCounts count(OperationContext work, TableDefinition target) {
    Partitioning by = sharedPartitioning(target);
    Map<Integer, Long> rows = new TreeMap<>();
    connectors
        .rows(work.table())
        .countRows(by)
        .forEach(
            (partition, count) -> {
              if (!target.expired(partition, work.now())) {
                rows.put(partition.ordinal(), count);
              }
            });
    return new PartitionCounts(rows);
  }

  /** As many of the partitions that were not chosen as fit the row limit, smallest first. */
  private static List<Partition> affordable(
      List<Partition> unequal,
      PartitionSet chosen,
      PartitionCounts inSource,
      PartitionCounts inTarget) {
    List<Partition> taken = new ArrayList<>();
    long rows = 0;
    for (Partition partition :
        unequal.stream()
            .filter(each -> !chosen.contains(each))
            .sorted(Comparator.comparingLong(p -> Math.max(inSource.in(p), inTarget.in(p))))
            .toList()) {
      rows += Math.max(inSource.in(partition), inTarget.in(partition));
      if (rows <= MAX_UNASKED_ROWS) {
        taken.add(partition);
      }
    }
    return taken;
  }

  private void awaitSource(OperationContext work) {
    work.stage("Waiting for the source's changes to arrive", 0.85);
    sourceCatchUp.awaitBriefly(work);
  }

  private Rows compare(OperationContext work, StagedJoin join, @Nullable PartitionSet scope) {
    long tableId = work.table().id();
    CompareSql sql = new CompareSql(join);
    // A primary-key update touches two.
    long inFlightKeys = Math.min(MAX_IN_FLIGHT, 2 * inbox.backlog(tableId).changes());
    long limit = work.step("limit", Long.class, () -> Findings.MAX_KEYS + inFlightKeys + 1);
    List<Row> rows = work.query("compare", "VERIFY", sql.differences(scope, limit), sql.result());
    Map<Key, Difference> differing = new LinkedHashMap<>();
    List<Difference> keyless = new ArrayList<>();
    for (Row row : rows) {
      Difference difference = difference(row, join.key().size());
      try {
        differing.put(Key.of(row, join.key()), difference);
      } catch (BadValueException nullKey) {
        keyless.add(difference);
      }
    }
    for (Row row : rejected.keys(work.id())) {
      List<String> parts = Findings.keyOf(row, join.key().size());
      differing.put(Key.of(row, join.key()), new Difference(parts, Fault.DOES_NOT_FIT, List.of()));
    }
    int before = differing.size();
    Set<List<String>> knownWrong = openFindings.wrongKeys(work.table());
    // A pending change explains neither a row that does not fit, nor what was wrong before it.
    Predicate<Difference> stillWrong =
        found -> found.fault() == Fault.DOES_NOT_FIT || knownWrong.contains(found.key());
    unmergedKeys.keys(
        work.table(),
        key ->
            differing.computeIfPresent(
                key, (same, found) -> stillWrong.test(found) ? found : null));
    List<Difference> wrong = Stream.concat(differing.values().stream(), keyless.stream()).toList();
    return new Rows(
        wrong.subList(0, Math.min(wrong.size(), Findings.MAX_KEYS)),
        before - differing.size(),
        rows.size() < limit && wrong.size() <= Findings.MAX_KEYS && keyless.isEmpty());
  }

  private static Difference difference(Row row, int keyParts) {
    List<String> key = Findings.keyOf(row, keyParts);
    ResultCells cells = new ResultCells(row);
    long copies = cells.number(CompareSql.IN_TARGET.name());
    if (copies != 1) {
      return new Difference(key, copies == 0 ? Fault.MISSING : Fault.DUPLICATED, List.of());
    }
    if (!row.get(CompareSql.IN_SOURCE.name()).equals(new Value.Scalar("true"))) {
      return new Difference(key, Fault.EXTRA, List.of());
    }
    String columns = cells.text(CompareSql.DIFFERING.name());
    return new Difference(key, Fault.DIFFERENT, List.of(columns.substring(1).split(",", -1)));
  }
}
