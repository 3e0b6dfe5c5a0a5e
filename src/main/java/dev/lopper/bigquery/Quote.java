package dev.lopper.bigquery;

import org.jspecify.annotations.Nullable;

/**
 * The estimated price of a billed query, from a dry run.
 *
 * @param bytesBilled null if the dry run failed, and then {@code problem} says why
 * @param dollars null also under capacity pricing
 */
public record Quote(
    String sql, @Nullable Long bytesBilled, @Nullable Double dollars, @Nullable String problem) {

  public static Quote of(DestinationClient client, String sql, int tables) {
    try {
      long billed = Pricing.billed((double) client.jobs().dryRun(sql), tables);
      return new Quote(sql, billed, Pricing.of(client.destination()).ofBytes(billed), null);
    } catch (BigQueryFailureException failure) {
      return new Quote(sql, null, null, failure.detail());
    }
  }
}
