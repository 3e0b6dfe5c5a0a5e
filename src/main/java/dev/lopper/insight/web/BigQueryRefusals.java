package dev.lopper.insight.web;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import java.util.function.Supplier;

/** Answers a request that BigQuery failed with status 502 and BigQuery's own words. */
final class BigQueryRefusals {
  private BigQueryRefusals() {}

  static <T> T ask(Supplier<T> call) {
    try {
      return call.get();
    } catch (BigQueryFailureException failure) {
      // The advice for other failures is about merges, which Lopper retries by itself.
      String detail =
          failure.kind() == FailureKind.CREDENTIALS ? failure.explanation() : failure.detail();
      throw RefusedException.of(Reason.UPSTREAM, detail);
    }
  }

  static void run(Runnable call) {
    ask(
        () -> {
          call.run();
          return true;
        });
  }
}
