package dev.lopper.monitoring.incident;

import dev.lopper.merge.FlushEvent;
import dev.lopper.merge.Merge;
import dev.lopper.merge.MergeHistory;
import dev.lopper.run.RunState;
import dev.lopper.support.PageRequest;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import java.util.List;
import java.util.Locale;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

/** Raises a table's alert when a merge suddenly costs far more than usual. */
@Component
class CostSpikeAlerts {
  private final MergeHistory history;
  private final Alerts alerts;
  private final DataSize trifle;

  CostSpikeAlerts(
      MergeHistory history,
      Alerts alerts,
      @Value("${lopper.costly-merge-excess:1GB}") DataSize trifle) {
    this.history = history;
    this.alerts = alerts;
    this.trifle = trifle;
  }

  @EventListener
  void merged(FlushEvent.Done done) {
    long tableId = done.table().id();
    List<Merge> merges =
        history
            .pageWithoutJobs(tableId, PageRequest.first(CostSpikeDetector.NEEDED))
            .items()
            .stream()
            .filter(merge -> merge.state() == RunState.DONE && !merge.bytesHidden())
            .toList();
    CostSpikeDetector bills =
        new CostSpikeDetector(merges.stream().map(Merge::bytesBilled).toList(), trifle.toBytes());
    if (bills.latestIsCostly()) {
      alerts.raise(tableId, AlertKind.COSTLY_MERGE, explain(merges.get(0), bills.usual()));
    } else if (bills.areCalm()) {
      alerts.clear(tableId, AlertKind.COSTLY_MERGE);
    }
  }

  private static String explain(Merge merge, long usual) {
    return String.format(
        Locale.ROOT,
        "Merge %d was billed for %,d MiB%s, where %,d MiB is usual. Its page says what it read, and why.",
        merge.id(),
        DataSize.ofBytes(merge.bytesBilled()).toMegabytes(),
        merge.modelled() ? " (modelled)" : "",
        DataSize.ofBytes(usual).toMegabytes());
  }
}
