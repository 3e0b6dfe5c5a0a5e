package dev.lopper.insight.advice;

import dev.lopper.bigquery.Pricing;
import dev.lopper.insight.details.PartitionSizes;
import dev.lopper.insight.details.RecentMerge;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.support.Formats;
import dev.lopper.table.ReplicatedTable;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that advice is drawn from.
 *
 * @param fullScan what a MERGE without a predicate reads, apart from what it changes
 */
record AdviceInput(
    ReplicatedTable table,
    LiveTable live,
    @Nullable PartitionSizes sizes,
    List<RecentMerge> merges,
    long fullScan,
    Pricing pricing,
    Instant now) {

  @Nullable Partitioning partitioning() {
    return live.definition().partitioning();
  }

  MergeTraffic traffic() {
    return new MergeTraffic(merges, table.settings().flushInterval(), now);
  }

  Formats formats() {
    return new Formats(now);
  }

  /** Such as "1.2 GiB ($0.0073) a day". */
  String perDayText(double bytes) {
    Double dollars = pricing.ofBytes(Math.round(bytes));
    return formats().bytes(bytes)
        + (dollars == null ? "" : " (" + formats().money(dollars) + ")")
        + " a day";
  }

  /** The address of one of the table's tabs. The first, which has the switch, has an empty path. */
  String link(String tab) {
    return "/tables/" + table.name() + tab;
  }

  String repartitionLink(String column, Granularity granularity) {
    return link(
        "/repartition?column=%s&granularity=%s"
            .formatted(URLEncoder.encode(column, StandardCharsets.UTF_8), granularity));
  }
}
