package dev.lopper.insight.advice;

import dev.lopper.bigquery.Pricing;
import dev.lopper.table.LiveViewSetting;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Weighs what a live view saves on merges against what it adds to each query. */
record LiveViewQueries(AdviceInput input, CostModel model) {
  Optional<Advice.LiveViewPrice> price(List<Advice.Alternative> comparison) {
    return comparison.stream()
        .filter(
            each ->
                each.change() == Advice.ChangeKind.LIVE_VIEW_ON
                    || each.change() == Advice.ChangeKind.LIVE_VIEW_OFF)
        .findFirst()
        .map(each -> price(each.saving()));
  }

  private Advice.LiveViewPrice price(Advice.Saving ofSwitching) {
    boolean on = input.settings().liveView() != null;
    Duration interval =
        Objects.requireNonNullElse(
            input.settings().liveView(), LiveViewSetting.DEFAULT_MERGE_INTERVAL);
    double recent = model.recentBytes(interval);
    double keys =
        (double) model.layout(input.present().granularity()).typicalPartitionBytes()
            * model.keyShare();
    // A small query pays the minimum for a second table, and a large one for the bytes.
    long extra = Pricing.billed(Math.max(1, recent + keys), 1);
    Double dollars = input.pricing().ofBytes(extra);
    double least = queries(ofSwitching.leastBytes(), ofSwitching.leastDollars(), extra, dollars);
    double most = queries(ofSwitching.mostBytes(), ofSwitching.mostDollars(), extra, dollars);
    return new Advice.LiveViewPrice(
        on,
        interval,
        Math.round(recent),
        extra,
        dollars,
        Math.max(0, Math.round(on ? -most : least)),
        Math.max(0, Math.round(on ? -least : most)));
  }

  private static double queries(
      long savedBytes,
      @Nullable Double savedDollars,
      long bytesEach,
      @Nullable Double dollarsEach) {
    return savedDollars != null && dollarsEach != null && dollarsEach > 0
        ? savedDollars / dollarsEach
        : (double) savedBytes / (double) bytesEach;
  }
}
