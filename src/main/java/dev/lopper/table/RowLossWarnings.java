package dev.lopper.table;

import dev.lopper.schema.LiveTable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Warns of valid settings under which rows would disappear from the target. */
record RowLossWarnings(ValidationProblems findings, TableSettings settings) {
  void forExisting(LiveTable live, @Nullable TableSettings before) {
    if (live.rows() > 0 && settings.startsBackfill(before)) {
      findings.warn(
          "source.backfill",
          String.format(
              Locale.ROOT,
              "Saving starts a backfill, and %s has rows already (%,d). Those whose keys the source has are overwritten.",
              live.definition().name(),
              live.rows()));
    }
  }
}
