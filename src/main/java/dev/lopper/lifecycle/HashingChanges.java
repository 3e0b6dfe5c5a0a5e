package dev.lopper.lifecycle;

import dev.lopper.bigquery.DestinationClients;
import dev.lopper.change.ColumnHasher;
import dev.lopper.inbox.HistoryQueue;
import dev.lopper.inbox.UnmergedRewriter;
import dev.lopper.merge.Flushes;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationQueue;
import dev.lopper.operation.Words;
import dev.lopper.operation.follow.StoredValueHashing;
import dev.lopper.operation.verify.RecordedKeys;
import dev.lopper.schema.LiveTable;
import dev.lopper.source.Connectors;
import dev.lopper.source.ExcludedColumns;
import dev.lopper.support.RefusedException;
import dev.lopper.table.HashingSecrets;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import dev.lopper.table.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Plans and makes what turning hashing on or off, or a new secret, means for stored values. */
@Component
class HashingChanges {
  private final HashingSecrets secrets;
  private final UnmergedChanges unmerged;
  private final UnmergedRewriter rewriter;
  private final Flushes flushes;
  private final OperationQueue operations;
  private final Connectors connectors;
  private final Tables tables;
  private final DestinationClients clients;
  private final HistoryQueue history;
  private final RecordedKeys recordedKeys;

  HashingChanges(
      HashingSecrets secrets,
      UnmergedChanges unmerged,
      UnmergedRewriter rewriter,
      Flushes flushes,
      OperationQueue operations,
      Connectors connectors,
      Tables tables,
      DestinationClients clients,
      HistoryQueue history,
      RecordedKeys recordedKeys) {
    this.tables = tables;
    this.clients = clients;
    this.history = history;
    this.recordedKeys = recordedKeys;
    this.secrets = secrets;
    this.unmerged = unmerged;
    this.rewriter = rewriter;
    this.flushes = flushes;
    this.operations = operations;
    this.connectors = connectors;
  }

  /**
   * Throws a {@link RefusedException} if the stored rows would no longer be found by their keys, or
   * would keep plain values.
   */
  HashingPlan plan(TableEdit edit) {
    TableSettings settings = edit.settings();
    TableSettings old = edit.oldSettings();
    List<String> plain =
        old == null
            ? List.of()
            : settings.hashedColumns().stream().filter(name -> !old.hashes(name)).toList();
    List<String> outdated =
        old == null
            ? List.of()
            : old.hashedColumns().stream()
                .filter(
                    name ->
                        !settings.excludes(name)
                            && (!settings.hashes(name) || replacesSecret(old, settings)))
                .toList();
    refuseOtherKeys(edit, outdated);
    boolean adopted = edit.adoptsRows();
    List<String> wanted = adopted ? settings.hashedColumns() : plain;
    List<TableSettings> earlier = wanted.isEmpty() ? List.of() : revisions(edit.before());
    List<String> hashedBefore =
        plain.stream()
            .filter(name -> earlier.stream().anyMatch(each -> each.hashes(name)))
            .toList();
    // A table of the mirror's name that this one never wrote is somebody else's.
    boolean leftMirror =
        earlier.stream().anyMatch(each -> !each.appends() && each.sameTable(settings));
    List<LiveTable> stored = wanted.isEmpty() ? List.of() : storedTables(edit, leftMirror);
    UnhashableColumns.refuse(edit, wanted, stored);
    List<String> columns =
        wanted.stream().filter(name -> having(stored, name).findAny().isPresent()).toList();
    StoredValueHashing.Request inTarget =
        columns.isEmpty()
            ? null
            : new StoredValueHashing.Request(columns, adopted, hashedBefore, leftMirror);
    List<PlanStep> steps = new ArrayList<>();
    if (inTarget != null) {
      columns.forEach(name -> hashing(edit, name, inTarget, stored).ifPresent(steps::add));
    }
    outdated.forEach(name -> steps.add(outdating(edit, name)));
    return new HashingPlan(
        edit.proposal().secret(), plain, hashedBefore, inTarget, outdated, steps);
  }

  private static boolean replacesSecret(TableSettings old, TableSettings settings) {
    return old.hashing() != null
        && settings.hashing() != null
        && old.hashing().version() != settings.hashing().version();
  }

  private void refuseOtherKeys(TableEdit edit, List<String> outdated) {
    for (String name : outdated) {
      if (ExcludedColumns.among(edit.key(), name)
          && ((edit.keepsTargetName() && edit.rows() > 0) || unmerged.count(edit) > 0)) {
        throw RefusedException.invalid(
            "hashing.columns",
            "'%s' is in the key, so with another secret or none, no change would find its row again. Give a new, empty target, at a time when no change is pending."
                .formatted(name));
      }
    }
  }

  private List<TableSettings> revisions(@Nullable ReplicatedTable table) {
    return table == null
        ? List.of()
        : tables.revisions(table.id()).stream().map(Tables.Revision::settings).toList();
  }

  /** One of the table's own that is empty now may have rows once the running flush has ended. */
  private List<LiveTable> storedTables(TableEdit edit, boolean leftMirror) {
    TableSettings settings = edit.settings();
    return Stream.concat(
            Stream.ofNullable(edit.live()),
            StoredValueHashing.beside(settings, clients.open(settings.destination()), leftMirror)
                .stream())
        .filter(live -> live.rows() > 0 || !edit.adoptsRows())
        .toList();
  }

  private static Stream<LiveTable> having(List<LiveTable> stored, String column) {
    return stored.stream().filter(live -> live.definition().column(column).isPresent());
  }

  private static Optional<PlanStep> hashing(
      TableEdit edit, String name, StoredValueHashing.Request request, List<LiveTable> stored) {
    String rows =
        having(stored, name)
            .filter(live -> live.rows() > 0)
            .map(
                live ->
                    "the %s of %s"
                        .formatted(Words.count(live.rows(), "row"), live.definition().name()))
            .collect(Collectors.joining(" and "));
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    PlanStep step =
        PlanStep.of(
            PlanStep.Kind.HASH_COLUMN,
            "Replaces the values of '%s' in %s by their hashes, which cannot be undone.%s"
                .formatted(
                    name,
                    rows,
                    request.keepsHashes(name)
                        ? " Those of 64 hex digits are taken to be hashes already."
                        : ""));
    return Optional.of(
        request.adopted() && !edit.settings().startsBackfill(edit.oldSettings())
            ? step.asking("hash-column", name)
            : step);
  }

  private PlanStep outdating(TableEdit edit, String name) {
    if (!edit.settings().hashes(name)) {
      // A script or a file that is older than the hashing would otherwise end it.
      return PlanStep.of(
              PlanStep.Kind.UNHASH_COLUMN,
              "Stops hashing '%s', so that its values are stored as they are.".formatted(name))
          .asking("unhash-column", name);
    }
    PlanStep step =
        PlanStep.of(
            PlanStep.Kind.REPLACE_SECRET,
            "Hashes '%s' with another secret. Rows that are not written again keep hashes that match no new one."
                .formatted(name));
    return isCopied(edit.settings()) || edit.rows() + unmerged.count(edit) == 0
        ? step
        : step.asking("new-secret", name);
  }

  private boolean isCopied(TableSettings settings) {
    return settings.source() != null && connectors.isDatabase(settings.source());
  }

  /** In the save's transaction, before it asks for any other operation. */
  void saved(@Nullable ReplicatedTable before, ReplicatedTable table, HashingPlan plan) {
    secrets.store(table.id(), plan.secret());
    if (before != null && !before.settings().samePrivacy(table.settings())) {
      operations.cancelBackground(table, "The included or hashed columns were changed.");
    }
    // The backfill gives these columns their values, and an older change must not overwrite them.
    List<String> unsent = isCopied(table.settings()) ? plan.outdated() : List.of();
    if (!plan.plainInChanges().isEmpty() || !unsent.isEmpty()) {
      if (flushes.underWay(table.id())) {
        throw RefusedException.conflict(
            "The hashed columns cannot change during a merge. Try again, and pause the table first if it is busy.");
      }
      ColumnHasher all = secrets.hasher(table).covering(plan.plainInChanges());
      // Their load would give the history a column that cannot be hashed.
      if (history.columns(table.id()).stream()
          .anyMatch(column -> all.covers(column.name()) && !column.typeName().equals("STRING"))) {
        throw RefusedException.conflict(
            "Rows with plain values still wait for the history. Try again once they are loaded.");
      }
      ColumnHasher again = all.covering(plan.hashedBefore());
      ColumnHasher first =
          all.covering(plan.plainInChanges().stream().filter(name -> !again.covers(name)).toList());
      ColumnHasher outdated = ColumnHasher.NONE.covering(unsent);
      rewriter.rewrite(
          table.id(),
          change -> Optional.of(outdated.unsent(again.hashUnlessHashed(first.hash(change)))));
      rewriter.redactQuarantine(table);
      if (revisions(table).stream()
          .flatMap(each -> each.primaryKey().stream())
          .anyMatch(all::covers)) {
        recordedKeys.forget(table.id());
      }
    }
    if (plan.inTarget() != null) {
      operations.add(
          table,
          OperationKind.HASHING,
          plan.inTarget(),
          "Older rows have values that are now hashed.");
    }
  }
}
