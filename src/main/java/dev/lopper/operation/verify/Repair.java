package dev.lopper.operation.verify;

import dev.lopper.bigquery.sql.DuplicateSql;
import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.operation.Interruption;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.Procedure;
import dev.lopper.operation.Stopping;
import dev.lopper.operation.Words;
import dev.lopper.operation.Work;
import dev.lopper.operation.fill.Adoptions;
import dev.lopper.operation.fill.Deduplication;
import dev.lopper.operation.fill.Filling;
import dev.lopper.operation.fill.SourceCopy;
import dev.lopper.operation.fill.UnfitRows;
import dev.lopper.operation.fill.Written;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Value;
import dev.lopper.source.SourceRows;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Leaves one row of each duplicate key, and gives wrong keys the rows that the source has now. */
@Component
class Repair implements Procedure<Repair.Request> {
  /** {@code keys} are those to read besides the duplicates, and null if there is no source. */
  record Request(@Nullable List<List<String>> keys, DuplicateSql.@Nullable Preference preference) {
    /** False if it mends duplicates alone. */
    boolean namesKeys() {
      return keys != null && !keys.isEmpty();
    }
  }

  record Keys(List<List<String>> keys) {}

  private final SourceRows source;
  private final SourceCopy copies;
  private final UnfitRows unfit;
  private final Pending pending;
  private final Alerts alerts;
  private final Adoptions adoptions;
  private final Suspensions suspensions;

  Repair(
      SourceRows source,
      SourceCopy copies,
      UnfitRows unfit,
      Pending pending,
      Alerts alerts,
      Adoptions adoptions,
      Suspensions suspensions) {
    this.source = source;
    this.copies = copies;
    this.unfit = unfit;
    this.pending = pending;
    this.alerts = alerts;
    this.adoptions = adoptions;
    this.suspensions = suspensions;
  }

  @Override
  public OperationKind kind() {
    return OperationKind.REPAIR;
  }

  @Override
  public Class<Request> requestType() {
    return Request.class;
  }

  @Override
  public Done run(Work work, Request request) {
    List<List<String>> keys = request.keys();
    String summary =
        keys != null
            ? fromSource(work, keys)
            : new Deduplication(work, work.target().definition(), 0.3)
                .keepOne(request.preference())
                .words();
    long tableId = work.table().id();
    return new Done(
        summary,
        null,
        () -> {
          adoptions.checked(tableId);
          alerts.clear(tableId, AlertKind.DUPLICATE_KEYS);
          if (request.namesKeys() && unfit.count(work.id()) == 0) {
            alerts.clear(tableId, AlertKind.DIFFERS_FROM_SOURCE);
          }
        });
  }

  private String fromSource(Work work, List<List<String>> wrong) {
    TableDefinition target = work.target().definition();
    Findings.Duplicates duplicates = DuplicateCheck.run(work);
    if (duplicates.keys() > Findings.MOST_KEYS) {
      throw Interruption.failure(
          "The target has too many duplicate keys to read one by one. Run a backfill instead.");
    }
    work.stage("Reading the source", 0.3);
    copies.awaitCaptureBriefly(work);
    List<List<String>> asked =
        Stream.concat(wrong.stream(), duplicates.listed().stream().map(Findings.DuplicateKey::key))
            .toList();
    List<Row> keys =
        work.step("keys", Keys.class, () -> withoutInserts(work, target, asked)).keys().stream()
            .map(parts -> keyRow(work, target, parts))
            .toList();
    SourceCopy.Copy copy = copies.keys(work, keys);
    String removed = "";
    if (duplicates.keys() > 0) {
      work.commit("removing", Stopping.WHEN_HELD);
      removed = " " + new Deduplication(work, target, 0.6).keepOne(null).words();
    }
    Written written = new Filling(work, copy.side(), copy.loaded()).merge();
    long left = unfit.count(work.id());
    return "Read %s from the source: %s.%s%s"
        .formatted(
            Words.count(keys.size(), "key"),
            written.words(),
            removed,
            left == 0
                ? ""
                : " Left %s alone, for which the source has values that do not fit the target."
                    .formatted(Words.count(left, "key")));
  }

  // A waiting insert is trusted to be new, so it would double a row that was written here first.
  private Keys withoutInserts(Work work, TableDefinition target, List<List<String>> keys) {
    Map<Key, List<String>> remaining = new LinkedHashMap<>();
    List<String> key = work.table().settings().primaryKey();
    keys.forEach(parts -> remaining.put(Key.of(keyRow(work, target, parts), key), parts));
    pending.inserts(work.table(), remaining::remove);
    return new Keys(List.copyOf(remaining.values()));
  }

  private static Row keyRow(Work work, TableDefinition target, List<String> parts) {
    List<String> key = work.table().settings().primaryKey();
    return new Row(
        Columns.of(key.stream().map(name -> target.column(name).orElseThrow()).toList()),
        parts.stream().<Value>map(Value.Scalar::new).toList());
  }

  @Override
  public void cancelled(ReplicatedTable table, Request request, Stopping reached) {
    if (reached != Stopping.ANY_TIME) {
      suspensions.suspend(
          table.id(),
          SuspensionCause.NEEDS_BACKFILL,
          "A repair was cancelled part-way, so some rows may be stale. Run a backfill.");
    }
  }

  @Override
  public void releaseSource(ReplicatedTable table) {
    if (source.readable(table)) {
      source.endCopy(table);
    }
  }
}
