package dev.lopper.web;

import dev.lopper.table.Alert;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Suspension;
import dev.lopper.table.SuspensionCause;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An alert as a table's page shows it.
 *
 * @param suspension the one that it tells of, which stays on the page once the alert is dismissed
 */
public record AlertNotice(
    Alert alert, boolean dismissed, @Nullable SuspensionCause suspension, List<Remedy> remedies) {

  static List<AlertNotice> of(
      ReplicatedTable table, List<Alert> alerts, List<Suspension> suspensions) {
    Remedies remedies = new Remedies(table);
    List<AlertNotice> notices = new ArrayList<>();
    for (Alert alert : alerts) {
      SuspensionCause cause = SuspensionCause.shownAs(alert.kind()).orElse(null);
      notices.add(new AlertNotice(alert, false, cause, remedies.of(alert.kind())));
    }
    for (Suspension suspension : suspensions) {
      Alert alert = suspension.asAlert();
      if (alerts.stream().noneMatch(shown -> shown.kind() == alert.kind())) {
        notices.add(new AlertNotice(alert, true, suspension.cause(), remedies.of(alert.kind())));
      }
    }
    return notices;
  }
}
