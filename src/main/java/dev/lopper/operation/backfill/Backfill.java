package dev.lopper.operation.backfill;

import dev.lopper.change.Deletes;
import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.Quarantine;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.OperationQueue;
import dev.lopper.operation.Operations;
import dev.lopper.operation.Procedure;
import dev.lopper.operation.Stopping;
import dev.lopper.operation.Words;
import dev.lopper.operation.Work;
import dev.lopper.operation.fill.Adoptions;
import dev.lopper.operation.fill.Filling;
import dev.lopper.operation.fill.SourceCopy;
import dev.lopper.operation.fill.UnfitRows;
import dev.lopper.operation.fill.Written;
import dev.lopper.source.SourceRows;
import dev.lopper.table.Alert;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Suspension;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import dev.lopper.table.TableSettings;
import dev.lopper.table.Targets;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/**
 * Makes a target's rows those of its source. Chunks are read at different moments, but the changes
 * that wait meanwhile begin before the first of them, so applying those mends every row.
 */
@Component
class Backfill implements Procedure<Backfill.Request> {
  private static final Set<AlertKind> ANSWERED =
      Set.of(
          AlertKind.INSERTS_NOT_NEW,
          AlertKind.TRUNCATE_IGNORED,
          AlertKind.DELETE_DISCARDED,
          AlertKind.NEEDS_BACKFILL,
          AlertKind.TARGET_RECREATED,
          AlertKind.DUPLICATE_KEYS,
          AlertKind.DIFFERS_FROM_SOURCE);

  /**
   * What kind of backfill it is.
   *
   * @param afterGap whether changes were missed, so that those before them are stale
   * @param keepsAbsent whether the rows of keys that the source lacks are left in the target
   */
  record Request(boolean afterGap, boolean keepsAbsent) {}

  /** What stood before the first read, and is out of date after the last statement. */
  record Before(long lastSegment, long lastQuarantined, List<Alert> alerts) {}

  private final SourceRows source;
  private final SourceCopy copies;
  private final UnfitRows unfit;
  private final Inbox inbox;
  private final Quarantine quarantine;
  private final Alerts alerts;
  private final Targets targets;
  private final Adoptions adoptions;
  private final OperationQueue queue;
  private final Operations operations;
  private final Suspensions suspensions;

  Backfill(
      SourceRows source,
      SourceCopy copies,
      UnfitRows unfit,
      Inbox inbox,
      Quarantine quarantine,
      Alerts alerts,
      Targets targets,
      Adoptions adoptions,
      OperationQueue queue,
      Operations operations,
      Suspensions suspensions) {
    this.source = source;
    this.copies = copies;
    this.unfit = unfit;
    this.inbox = inbox;
    this.quarantine = quarantine;
    this.alerts = alerts;
    this.targets = targets;
    this.adoptions = adoptions;
    this.queue = queue;
    this.operations = operations;
    this.suspensions = suspensions;
  }

  @Override
  public OperationKind kind() {
    return OperationKind.BACKFILL;
  }

  @Override
  public Class<Request> requestType() {
    return Request.class;
  }

  @Override
  public Done run(Work work, Request request) {
    ReplicatedTable table = work.table();
    work.stage("Starting to capture changes", 0);
    copies.awaitCapture(work);
    Before before = work.step("superseded", Before.class, () -> before(table, request));
    long expected = work.step("estimate", Long.class, () -> source.estimateRows(table));
    SourceCopy.Copy copy = copies.all(work, new SourceCopy.Pace(0, Filling.BEGINS_AT, expected));
    Filling filling = new Filling(work, copy.side(), copy.loaded());
    Written written = request.keepsAbsent() ? filling.merge() : filling.replace();
    work.step("look", () -> targets.look(table));
    String summary =
        "Copied %s: %s.".formatted(Words.count(copy.loaded().rows(), "row"), written.words());
    return new Done(summary + unfit.words(work.id()), null, () -> supersede(work, request, before));
  }

  private Before before(ReplicatedTable table, Request request) {
    // Looking raises the alert for a target that was created again, which this then answers.
    targets.look(table);
    Set<AlertKind> answered = request.keepsAbsent() ? Set.of(AlertKind.NEEDS_BACKFILL) : ANSWERED;
    List<Alert> standing =
        standing(table.id()).filter(alert -> answered.contains(alert.kind())).toList();
    boolean gap =
        request.afterGap() || standing.stream().anyMatch(a -> a.kind() == AlertKind.NEEDS_BACKFILL);
    // Only the changes themselves hold the last values of rows that the source has deleted.
    TableSettings settings = table.settings();
    boolean replayed = !gap && settings.deletes() == Deletes.SOFT && !settings.trustInserts();
    return new Before(
        replayed ? 0 : inbox.lastNumber(table.id()), quarantine.lastId(table.id()), standing);
  }

  private void supersede(Work work, Request request, Before before) {
    long tableId = work.table().id();
    inbox.removeThrough(tableId, before.lastSegment());
    quarantine.removeThrough(tableId, before.lastQuarantined());
    unfit.quarantine(work.id(), tableId);
    if (request.keepsAbsent()) {
      suspensions.suspend(
          tableId,
          SuspensionCause.DELETE_DISCARDED,
          "Deletes may have been missed, and source.backfill is false, so Lopper removed no row unasked. Inserts are not trusted until you run a backfill, which deletes every key that the source lacks.");
    } else {
      adoptions.checked(tableId);
    }
    inbox.hurry(tableId);
    if (!queue.has(work.table(), OperationKind.BACKFILL)) {
      standing(tableId)
          .filter(before.alerts()::contains)
          .forEach(
              alert ->
                  SuspensionCause.shownAs(alert.kind())
                      .ifPresentOrElse(
                          cause -> suspensions.lift(tableId, cause),
                          () -> alerts.clear(tableId, alert.kind())));
    }
  }

  /** A suspension counts whether or not its alert was dismissed. */
  private Stream<Alert> standing(long tableId) {
    return Stream.concat(
        alerts.of(tableId).stream()
            .filter(alert -> SuspensionCause.shownAs(alert.kind()).isEmpty()),
        suspensions.of(tableId).stream().map(Suspension::asAlert));
  }

  @Override
  public void cancelled(ReplicatedTable table, Request request, Stopping reached) {
    if (reached != Stopping.ANY_TIME
        || request.afterGap()
        || operations.lastDone(table.id(), kind()).isEmpty()) {
      suspensions.suspend(
          table.id(),
          SuspensionCause.NEEDS_BACKFILL,
          "A backfill was cancelled, so the target may lack rows. Run another.");
    }
  }

  @Override
  public void releaseSource(ReplicatedTable table) {
    source.endCopy(table);
  }
}
