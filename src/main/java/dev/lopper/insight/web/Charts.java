package dev.lopper.insight.web;

import dev.lopper.insight.cost.Cost;
import dev.lopper.insight.cost.CostReport;
import dev.lopper.insight.details.TableDetails;
import dev.lopper.support.web.Chart;
import dev.lopper.support.web.Chart.Series;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** These pages' charts. */
final class Charts {
  private Charts() {}

  static Chart ofDays(CostReport report) {
    Map<LocalDate, Cost> costs =
        report.days().stream()
            .collect(Collectors.toMap(CostReport.OfDay::day, CostReport.OfDay::cost));
    List<LocalDate> days = report.from().datesUntil(report.to().plusDays(1)).toList();
    List<Cost> each = days.stream().map(day -> costs.getOrDefault(day, Cost.NONE)).toList();
    return bytes(
        days.stream().map(LocalDate::toString).toList(),
        series("Without pruning (estimate)", "muted", each, c -> c.bytesBilled() + c.savedBytes()),
        series("Billed", "accent", each, Cost::bytesBilled));
  }

  static Chart ofPartitions(TableDetails details) {
    List<TableDetails.PartitionFacts> all = details.partitions();
    return bytes(
        all.stream().map(TableDetails.PartitionFacts::partition).toList(),
        series("Untouched", "muted", all, each -> each.merges() == 0 ? each.bytes() : null),
        series("NULL or out of range", "info", all, e -> e.special() ? e.bytes() : null),
        series("Touched lately", "accent", all, each -> each.merges() > 0 ? each.bytes() : null));
  }

  private static Chart bytes(List<String> labels, Series... series) {
    return new Chart(
        "bytes", IntStream.range(0, labels.size()).boxed().toList(), labels, List.of(series), null);
  }

  private static <T> Series series(
      String label, String tone, List<T> items, Function<T, @Nullable Long> value) {
    return new Series(label, tone, items.stream().<@Nullable Long>map(value).toList());
  }
}
