package dev.lopper.insight.advice;

import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.Pricing;
import dev.lopper.insight.FullScan;
import dev.lopper.insight.details.Inspection;
import dev.lopper.insight.details.PartitionSizes;
import dev.lopper.insight.details.RecentMerge;
import dev.lopper.schema.Partitioning;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Puts a table's advice together. It bills nothing. */
public final class Adviser {
  private Adviser() {}

  public static Advice advise(Inspection inspection, Instant now) {
    Destination destination = inspection.client().destination();
    List<String> key = inspection.table().settings().primaryKey();
    return advise(
        new AdviceInput(
            inspection.table(),
            inspection.live(),
            inspection.sizes(),
            inspection.merges(),
            FullScan.bytes(inspection.client(), inspection.live(), key),
            Pricing.of(destination),
            now),
        destination.modelled());
  }

  static Advice advise(AdviceInput input, boolean modelled) {
    List<Advice.Option> options = AdviceOptions.of(input);
    List<Advice.Tip> tips = new ArrayList<>(new SizeTips(input, options).tips());
    Partitioning partitioning = input.partitioning();
    Advice.Limits limits = null;
    if (partitioning != null) {
      LimitTips limitTips = new LimitTips(input, partitioning);
      limits = limitTips.limits();
      tips.addAll(limitTips.tips());
      tips.addAll(new PlacementTips(input, partitioning).tips());
    }
    tips.sort(Comparator.comparing(Advice.Tip::code));
    PartitionSizes sizes = input.sizes();
    return new Advice(
        modelled,
        input.merges().size(),
        input.merges().stream()
            .map(RecentMerge::oldestChangeAt)
            .min(Comparator.naturalOrder())
            .orElse(null),
        sizes == null ? null : sizes.takenAt(),
        tips,
        limits,
        options);
  }
}
