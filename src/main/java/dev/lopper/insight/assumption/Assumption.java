package dev.lopper.insight.assumption;

import dev.lopper.bigquery.Pricing;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Something that Lopper takes to be true of BigQuery, and an experiment that tests it.
 *
 * @param id is stored, and also names the experiment's table
 * @param consequence what it means for users if it is false
 * @param minimumBills how many times it is billed the minimum for a table, at most. Its tables are
 *     far smaller than that
 */
record Assumption(
    String id,
    String claim,
    String consequence,
    int minimumBills,
    Function<Probe, Observation> experiment) {
  static List<Assumption> all() {
    return Stream.of(
            MergeAssumptions.all(),
            MetadataAssumptions.all(),
            List.of(LiveViewAssumption.PRUNES),
            ErrorAssumptions.all())
        .flatMap(List::stream)
        .toList();
  }

  long mostBytesBilled() {
    return minimumBills * Pricing.MINIMUM_PER_TABLE;
  }
}
