package dev.lopper.insight.cost;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.LocalDate;
import java.util.List;

/**
 * The cost of one table or all, over whole UTC days up to and including today.
 *
 * @param days those on which anything ran, newest first
 * @param tables those for which anything ran, most expensive first
 */
public record CostReport(
    LocalDate from, LocalDate to, Cost total, List<OfDay> days, List<OfTable> tables) {

  public record OfDay(LocalDate day, Cost cost) {}

  public record OfTable(String table, Cost cost) {}

  @JsonProperty
  public boolean modelled() {
    return total.modelled();
  }

  @JsonProperty
  public String method() {
    return "Bytes and slot time come from each job's statistics, at the destination's present price."
        + " The saving is an estimate: what each merge would have billed without a predicate, less"
        + " all that it did bill, look-ups included. Such a MERGE reads the whole table, except that"
        + " it reads JSON columns (of a clustered table, all but the key) only where rows change;"
        + " a free dry run tells how much that leaves.";
  }
}
