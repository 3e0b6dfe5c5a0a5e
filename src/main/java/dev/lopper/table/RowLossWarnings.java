package dev.lopper.table;

import dev.lopper.bigquery.Catalog;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Warns of valid settings under which rows would disappear from the target. */
record RowLossWarnings(Findings findings, TableSettings settings) {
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

  // A partitioned table takes its dataset's default for partitions in place of that for tables.
  void forNew(TableDefinition wanted, Catalog.Lifetimes defaults) {
    Partitioning by = wanted.partitioning();
    if (by != null && by.range() == null && defaults.partition() != null) {
      if (wanted.partitionExpiry() == null) {
        warnOfDefault("partition", defaults.partition(), "older rows");
      }
    } else if (defaults.table() != null) {
      warnOfDefault("table", defaults.table(), "the whole table");
    }
  }

  private void warnOfDefault(String kind, Duration lifetime, String lost) {
    findings.warn(
        "dataset",
        "The dataset has a default %s expiry of %s, after which BigQuery deletes %s. Remove the expiry from the table once it is created, unless you want that."
            .formatted(kind, lifetime.toDays() > 1 ? lifetime.toDays() + " days" : lifetime, lost));
  }
}
