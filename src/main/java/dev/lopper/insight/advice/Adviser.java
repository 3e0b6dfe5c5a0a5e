package dev.lopper.insight.advice;

import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.Pricing;
import dev.lopper.insight.details.Inspection;
import dev.lopper.insight.details.Inspector;
import dev.lopper.insight.details.PartitionSizes;
import dev.lopper.insight.details.RecentMerge;
import dev.lopper.schema.Partitioning;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.UniqueKeys;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.springframework.stereotype.Service;

/** Puts a table's advice together. It bills nothing. */
@Service
public class Adviser {
  private final Inspector inspector;
  private final UniqueKeys uniqueKeys;
  private final Clock clock;

  Adviser(Inspector inspector, UniqueKeys uniqueKeys, Clock clock) {
    this.inspector = inspector;
    this.uniqueKeys = uniqueKeys;
    this.clock = clock;
  }

  public Advice advise(ReplicatedTable table) {
    Inspection inspection = inspector.inspect(table);
    Destination destination = inspection.client().destination();
    List<RecentMerge> merges =
        inspection.merges().stream()
            .takeWhile(merge -> merge.settings().equals(inspection.merges().get(0).settings()))
            .toList();
    return advise(
        new AdviceInput(
            table,
            inspection.live(),
            inspection.sizes(),
            merges,
            TargetBytes.measure(inspection, merges),
            uniqueKeys.known(table.id()),
            Pricing.of(destination),
            inspection
                .client()
                .catalog()
                .physicalStorage(inspection.live().definition().name())
                .orElse(null),
            clock.instant()),
        destination.modelled());
  }

  static Advice advise(AdviceInput input, boolean modelled) {
    CostModel model = new CostModel(input);
    List<Advice.Option> options = new AdviceOptions(input, model).all();
    Advice.DailyCost now = input.merges().isEmpty() ? null : model.price(input.present());
    List<Advice.Alternative> comparison = List.of();
    List<Advice.Alternative> costingNoMore = List.of();
    List<Advice.Tip> tips = new ArrayList<>();
    if (now != null) {
      SavingTips savingTips = new SavingTips(input, now);
      comparison = Alternatives.of(input, model, now, options);
      costingNoMore = comparison.stream().filter(savingTips::costsNoMore).toList();
      tips.addAll(savingTips.of(comparison));
    }
    if (tips.isEmpty() && input.live().bytes() <= Pricing.MINIMUM_PER_MERGE) {
      tips.add(tooSmall(input));
    }
    Partitioning partitioning = input.partitioning();
    Advice.Limits limits = null;
    if (partitioning != null) {
      LimitTips limitTips = new LimitTips(input, partitioning, options, costingNoMore);
      limits = limitTips.limits();
      tips.addAll(limitTips.tips());
    }
    tips.sort(Comparator.comparing(Advice.Tip::code));
    if (input.table().settings().appends()) {
      // Nothing is merged, and a history cannot be partitioned in another way.
      tips.clear();
      options = List.of();
    }
    PartitionSizes sizes = input.sizes();
    return new Advice(
        modelled,
        input.merges().size(),
        input.merges().stream()
            .map(RecentMerge::oldestChangeAt)
            .min(Comparator.naturalOrder())
            .orElse(null),
        sizes == null ? null : sizes.takenAt(),
        now,
        input.measured(),
        input.bytesHidden(),
        tips,
        comparison,
        input.storage(),
        limits,
        options);
  }

  private static Advice.Tip tooSmall(AdviceInput input) {
    return new Advice.Tip(
        Advice.Code.TABLE_TOO_SMALL,
        "Too small for pruning to save anything",
        "The table holds %s, and BigQuery bills any MERGE 20 MiB. Until it outgrows that, only merging less often lowers its cost."
            .formatted(input.formats().bytes(input.live().bytes())),
        null,
        null,
        null);
  }
}
