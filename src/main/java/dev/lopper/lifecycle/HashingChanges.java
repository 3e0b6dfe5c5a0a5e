package dev.lopper.lifecycle;

import dev.lopper.change.ColumnHasher;
import dev.lopper.inbox.UnmergedRewriter;
import dev.lopper.merge.Flushes;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationQueue;
import dev.lopper.operation.Words;
import dev.lopper.operation.follow.StoredValueHashing;
import dev.lopper.schema.LiveTable;
import dev.lopper.source.Connectors;
import dev.lopper.source.ExcludedColumns;
import dev.lopper.support.RefusedException;
import dev.lopper.table.HashingSecrets;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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

  HashingChanges(
      HashingSecrets secrets,
      UnmergedChanges unmerged,
      UnmergedRewriter rewriter,
      Flushes flushes,
      OperationQueue operations,
      Connectors connectors) {
    this.secrets = secrets;
    this.unmerged = unmerged;
    this.rewriter = rewriter;
    this.flushes = flushes;
    this.operations = operations;
    this.connectors = connectors;
  }

  /**
   * Throws a {@link RefusedException} if the stored rows would no longer be found by their keys.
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
    StoredValueHashing.Request inTarget = inTarget(edit, plain);
    List<PlanStep> steps = new ArrayList<>();
    if (inTarget != null && edit.rows() > 0) {
      inTarget.columns().forEach(name -> steps.add(hashing(edit, name, inTarget.adopted())));
    }
    outdated.forEach(name -> steps.add(outdating(edit, name)));
    return new HashingPlan(edit.proposal().secret(), plain, inTarget, outdated, steps);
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

  private static StoredValueHashing.@Nullable Request inTarget(TableEdit edit, List<String> plain) {
    LiveTable live = edit.live();
    boolean adopted = !edit.keepsTargetName();
    if (live == null || (adopted && live.rows() == 0)) {
      return null;
    }
    List<String> stored =
        (adopted ? edit.settings().hashedColumns() : plain)
            .stream().filter(name -> live.definition().column(name).isPresent()).toList();
    return stored.isEmpty() ? null : new StoredValueHashing.Request(stored, adopted);
  }

  private static PlanStep hashing(TableEdit edit, String name, boolean adopted) {
    PlanStep step =
        PlanStep.of(
            PlanStep.Kind.HASH_COLUMN,
            "Replaces the values of '%s' in the %s of %s by their hashes, which cannot be undone.%s"
                .formatted(
                    name,
                    Words.count(edit.rows(), "row"),
                    edit.target(),
                    adopted ? " Those of 64 hex digits are taken to be hashes already." : ""));
    return adopted && !edit.settings().startsBackfill(edit.oldSettings())
        ? step.asking("hash-column", name)
        : step;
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
      ColumnHasher hashing = secrets.hasher(table).covering(plan.plainInChanges());
      ColumnHasher outdated = ColumnHasher.NONE.covering(unsent);
      rewriter.rewrite(table.id(), change -> Optional.of(outdated.unsent(hashing.hash(change))));
      rewriter.redactQuarantine(table);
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
