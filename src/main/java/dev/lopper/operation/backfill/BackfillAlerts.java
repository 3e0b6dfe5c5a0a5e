package dev.lopper.operation.backfill;

import dev.lopper.table.Alert;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.Suspension;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Ends the alerts and suspensions that a backfill has resolved, and no others. */
@Component
class BackfillAlerts {
  private static final String KEPT_ROWS =
      "A backfill kept rows whose keys the source lacks. The source may have deleted some of them unseen, or someone else may have written them, and inserts are not trusted. To remove them all, run a backfill with targetOnlyRows set to DELETE. To keep them, choose Trust again.";

  /**
   * What is known of a target after a backfill.
   *
   * @param onlySourceKeys whether it has no row of a key that the source lacks
   * @param unique whether each key has one row
   * @param allFit whether it could store each of the source's rows
   */
  record Known(boolean onlySourceKeys, boolean unique, boolean allFit) {
    static final Known EVERYTHING = new Known(true, true, true);

    Set<AlertKind> resolves() {
      Set<AlertKind> kinds = EnumSet.of(AlertKind.NEEDS_BACKFILL, AlertKind.TARGET_RECREATED);
      if (onlySourceKeys) {
        kinds.addAll(
            List.of(
                AlertKind.INSERTS_NOT_NEW, AlertKind.TRUNCATE_IGNORED, AlertKind.DELETE_DISCARDED));
      }
      if (unique) {
        kinds.add(AlertKind.DUPLICATE_KEYS);
      }
      if (onlySourceKeys && unique && allFit) {
        kinds.add(AlertKind.DIFFERS_FROM_SOURCE);
      }
      return kinds;
    }
  }

  private final Alerts alerts;
  private final Suspensions suspensions;

  BackfillAlerts(Alerts alerts, Suspensions suspensions) {
    this.alerts = alerts;
    this.suspensions = suspensions;
  }

  /** Those that a backfill could resolve. A suspension counts though its alert was dismissed. */
  List<Alert> active(long tableId) {
    Set<AlertKind> resolvable = Known.EVERYTHING.resolves();
    return Stream.concat(
            alerts.of(tableId).stream()
                .filter(alert -> SuspensionCause.shownAs(alert.kind()).isEmpty()),
            suspensions.of(tableId).stream().map(Suspension::asAlert))
        .filter(alert -> resolvable.contains(alert.kind()))
        .toList();
  }

  static boolean missedChanges(List<Alert> active) {
    return active.stream().anyMatch(alert -> alert.kind() == AlertKind.NEEDS_BACKFILL);
  }

  static boolean missedDeletes(List<Alert> active) {
    return active.stream()
        .map(Alert::kind)
        .anyMatch(Set.of(AlertKind.NEEDS_BACKFILL, AlertKind.DELETE_DISCARDED)::contains);
  }

  /** One that was raised after the backfill began stays. */
  void resolve(long tableId, List<Alert> before, Known known) {
    Set<AlertKind> resolved = known.resolves();
    active(tableId).stream()
        .filter(alert -> before.contains(alert) && resolved.contains(alert.kind()))
        .forEach(
            alert ->
                SuspensionCause.shownAs(alert.kind())
                    .ifPresentOrElse(
                        cause -> suspensions.lift(tableId, cause),
                        () -> alerts.clear(tableId, alert.kind())));
  }

  /** The source may insert the key of a row that was kept. */
  void keptRows(long tableId) {
    suspensions.suspend(tableId, SuspensionCause.DELETE_DISCARDED, KEPT_ROWS);
  }

  /** The same where deletes went unseen, so that the rows are likely to be those. */
  void keptRowsAfterGap(long tableId) {
    suspensions.suspendForMissingDeletes(tableId, KEPT_ROWS);
  }

  void cancelled(long tableId) {
    suspensions.suspend(
        tableId,
        SuspensionCause.NEEDS_BACKFILL,
        "A copy was cancelled, so the target may lack rows. Run a backfill.");
  }
}
