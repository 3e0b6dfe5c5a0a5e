package dev.lopper.insight.waste;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.lopper.bigquery.Quote;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A project's tables by what MERGE statements spent on them, as last surveyed.
 *
 * @param surveyedAt null if there has been no survey
 * @param days how far back that survey looked
 * @param refresh what another survey would cost
 */
public record WasteReport(
    String destination,
    boolean modelled,
    @Nullable Instant surveyedAt,
    @Nullable Integer days,
    List<Item> items,
    Quote refresh) {

  /**
   * One table, with the merges into it.
   *
   * @param lopperMerges how many of the merges Lopper sent
   * @param likelySavedDollars null under capacity pricing
   * @param managedAs the name of the table in Lopper that writes to it, if there is one
   */
  public record Item(
      String dataset,
      String table,
      long merges,
      long lopperMerges,
      long bytesBilled,
      long slotMillis,
      double dollars,
      WasteDiagnosis diagnosis,
      @Nullable Double likelySavedDollars,
      @Nullable String managedAs) {}

  @JsonProperty
  public String method() {
    return "Spend comes from INFORMATION_SCHEMA.JOBS. The rest is an estimate from each table's"
        + " latest 100 merges: one counts as a full scan if it read 70% or more of what an unpruned"
        + " MERGE would read today. The likely saving assumes that it need only read the partitions"
        + " that it changed, at their average size, with no look-ups and BigQuery's minimum of 20 MiB.";
  }
}
