package dev.lopper.operation.verify;

import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.CompareSql;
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
import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Value;
import dev.lopper.source.Connectors;
import dev.lopper.source.SourceRows;
import dev.lopper.table.ReplicatedTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Compares a target with its source: each partition by its digest or count, then some by their
 * rows. Nothing writes to the target meanwhile. So once the inbox has all that the source had
 * committed when it was read, a key that differs is wrong unless it is there.
 */
@Component
class Comparer {
  private static final long MAX_IN_FLIGHT = 100_000;

  record Rows(List<Difference> differences, long inFlight, boolean complete) {}

  private final Connectors connectors;
  private final Surveyor surveyor;
  private final SourceCopy copies;
  private final Inbox inbox;
  private final UnmergedKeys unmergedKeys;
  private final SourceCatchUp sourceCatchUp;
  private final RejectedRows rejected;
  private final OperationPreconditions operationPreconditions;
  private final OpenFindings openFindings;

  Comparer(
      Connectors connectors,
      Surveyor surveyor,
      SourceCopy copies,
      Inbox inbox,
      UnmergedKeys unmergedKeys,
      SourceCatchUp sourceCatchUp,
      RejectedRows rejected,
      OperationPreconditions operationPreconditions,
      OpenFindings openFindings) {
    this.unmergedKeys = unmergedKeys;
    this.connectors = connectors;
    this.surveyor = surveyor;
    this.copies = copies;
    this.inbox = inbox;
    this.sourceCatchUp = sourceCatchUp;
    this.rejected = rejected;
    this.operationPreconditions = operationPreconditions;
    this.openFindings = openFindings;
  }

  Comparison run(OperationContext work, Verification.Request request) {
    ReplicatedTable table = work.table();
    work.step(
        "obstacles", () -> operationPreconditions.interrupt(table, OperationKind.VERIFICATION));
    TableDefinition target = work.target().definition();
    ComparedColumns columns =
        work.step(
            "columns",
            ComparedColumns.class,
            () -> ComparedColumns.of(table.settings(), target, connectors.rows(table).layout()));
    if (!target.columns().containsAll(columns.shared())) {
      throw RunInterruptedException.startOver("A column of the target was altered.");
    }
    Partitioning by = columns.partitioning();
    boolean digests = request.values() && columns.digestible();
    Survey survey =
        digests ? surveyor.digest(work, target, columns) : surveyor.count(work, target, by);

    PartitionSet chosen =
        request.values() && !digests ? ChosenPartitions.all(by) : request.chosen();
    PartitionSet scope = PartitionChunk.covering(survey.toCompareByRows(chosen));
    Rows rows = new Rows(List.of(), 0, true);
    long rowsCompared = 0;
    if (!scope.empty()) {
      SourceCopy.Progress progress =
          new SourceCopy.Progress(
              digests ? Surveyor.DIGESTED : 0.2, 0.85, survey.inSource().in(scope));
      SourceCopy.Copy copy = copy(work, columns, scope, progress);
      awaitSource(work);
      work.stage("Comparing rows", 0.9);
      rows =
          work.step(
              "compare", Rows.class, () -> compare(work, copy.staged(), by == null ? null : scope));
      rowsCompared = copy.loaded().rows();
    } else if (!survey.unequalCounts().isEmpty()) {
      awaitSource(work);
    }
    return new Comparison(
        survey.inSource().total(),
        survey.inTarget().total(),
        unequalCounts(table, survey, scope, by),
        rowsCompared,
        rows.differences(),
        rows.inFlight(),
        rows.complete(),
        Math.max(rejected.count(work.id()), survey.unplacedRows()),
        survey.coverage(columns, scope));
  }

  private SourceCopy.Copy copy(
      OperationContext work,
      ComparedColumns columns,
      PartitionSet scope,
      SourceCopy.Progress progress) {
    work.requireFullAccess(columns.shared());
    Partitioning by = columns.partitioning();
    SourceCopy.Copy copy =
        copies.some(work, by == null ? null : new SourceRows.Within(by, scope), progress);
    if (!copy.staged().staging().source().list().equals(columns.shared())) {
      throw RunInterruptedException.startOver("The columns changed during the verification.");
    }
    return copy;
  }

  private List<PartitionCount> unequalCounts(
      ReplicatedTable table, Survey survey, PartitionSet byRows, @Nullable Partitioning by) {
    long waiting = inbox.unmerged(table.id()).total();
    List<PartitionCount> counts = new ArrayList<>();
    for (Partition partition : survey.unequalCounts()) {
      Verdict bySize = survey.gap(partition) > waiting ? Verdict.DIFFERS : Verdict.UNSETTLED;
      counts.add(
          new PartitionCount(
              by == null ? ChosenPartitions.ALL : by.label(partition),
              survey.inSource().in(partition),
              survey.inTarget().in(partition),
              byRows.contains(partition) ? Verdict.ROWS_COMPARED : bySize));
    }
    return counts;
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
