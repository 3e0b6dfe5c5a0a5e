package dev.lopper.bigquery;

import org.jspecify.annotations.Nullable;

/**
 * The estimated price of a billed query, from a dry run.
 *
 * @param bytesBilled null if the dry run failed or its bytes are hidden, and then {@code problem}
 *     says why
 * @param dollars null also under capacity pricing
 */
public record Quote(
    String sql,
    @Nullable Long bytesBilled,
    @Nullable Double dollars,
    @Nullable String problem,
    boolean bytesHidden) {

  public static Quote of(DestinationClient client, String sql, int tables) {
    try {
      DryRun run = client.jobs().estimate(sql);
      if (run.hidden()) {
        return new Quote(sql, null, null, "Row-level security hides its bytes.", true);
      }
      long billed = Pricing.billed((double) run.bytes(), tables);
      return new Quote(sql, billed, Pricing.of(client.destination()).ofBytes(billed), null, false);
    } catch (BigQueryFailureException failure) {
      return new Quote(sql, null, null, failure.detail(), false);
    }
  }
}
