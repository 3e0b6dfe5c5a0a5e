package dev.lopper.table;

import dev.lopper.bigquery.Pricing;
import dev.lopper.change.Deletes;
import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The checks that span several settings, and the warnings about those that are merely costly. */
final class SettingsRules {
  private static final Duration BRISK_INTERVAL = Duration.ofMinutes(1);

  private final ValidationProblems validationProblems;
  private final TableSettings settings;
  private final TableDefinition wanted;
  private final @Nullable LiveTable live;

  SettingsRules(
      ValidationProblems validationProblems,
      TableSettings settings,
      TableDefinition wanted,
      @Nullable LiveTable live) {
    this.validationProblems = validationProblems;
    this.settings = settings;
    this.wanted = wanted;
    this.live = live;
  }

  void check() {
    wanted.columns().stream()
        .filter(column -> !settings.isLoppers(column))
        .forEach(this::checkExclusion);
    if (live == null) {
      checkOptionsOfNewTable();
    } else {
      compareOptions(live.definition());
      Alerts.nearPartitionLimit(live)
          .ifPresent(text -> validationProblems.warn("mergePredicate.granularity", text));
    }
    checkCosts();
  }

  private void checkExclusion(Column column) {
    Partitioning partitioning = wanted.partitioning();
    boolean needed =
        settings.inKey(column) || (partitioning != null && column.named(partitioning.column()));
    if (!settings.excludes(column)) {
      if (column.traits().hasDefault()) {
        validationProblems.warn(
            "excludedColumns",
            "'%s' has a default, but a new row that leaves it out gets NULL. Exclude it to let the default apply."
                .formatted(column.name()));
      }
    } else if (!settings.listsAsExcluded(column.name())) {
      if (needed || (column.required() && !column.traits().hasDefault())) {
        validationProblems.error(
            "includedColumns",
            "Add '%s': it is %s."
                .formatted(column.name(), needed ? "a key or partition column" : "REQUIRED"));
      }
    } else if (needed || (column.required() && !column.traits().hasDefault())) {
      validationProblems.error(
          "excludedColumns",
          "'%s' cannot be excluded: it is %s."
              .formatted(column.name(), needed ? "a key or partition column" : "REQUIRED"));
    }
  }

  private void checkOptionsOfNewTable() {
    Partitioning partitioning = wanted.partitioning();
    if (validationProblems.failedAt("mergePredicate") || validationProblems.failedAt("columns")) {
      return;
    }
    if (wanted.partitionExpiry() != null
        && (partitioning == null || partitioning.range() != null)) {
      validationProblems.error("partitionExpiry", "Only partitions by time can expire.");
    }
    if (wanted.requirePartitionFilter() && partitioning == null) {
      validationProblems.error(
          "requirePartitionFilter", "Only a partitioned table can require a filter.");
    }
  }

  private void compareOptions(TableDefinition actual) {
    Duration expiry = wanted.partitionExpiry();
    warnIf(
        !wanted.clustering().isEmpty() && !wanted.clustering().equals(actual.clustering()),
        "clustering");
    warnIf(expiry != null && !expiry.equals(actual.partitionExpiry()), "partitionExpiry");
    warnIf(
        wanted.requirePartitionFilter() && !actual.requirePartitionFilter(),
        "requirePartitionFilter");
  }

  private void warnIf(boolean differs, String field) {
    if (differs) {
      validationProblems.warn(
          field,
          field
              + " applies only when Lopper creates the table. Change it on "
              + wanted.name()
              + " in BigQuery.");
    }
  }

  static void checkCap(ValidationProblems problems, @Nullable Long cap) {
    if (cap != null && cap <= 0) {
      problems.error("maximumBytesBilled", "Give a positive number of bytes, or leave it out.");
    }
  }

  private void checkCosts() {
    Long cap = settings.maximumBytesBilled();
    checkCap(validationProblems, cap);
    if (cap != null && cap > 0 && cap < Pricing.MINIMUM_PER_MERGE) {
      validationProblems.warn(
          "maximumBytesBilled", "Every MERGE bills at least 20 MiB, so none would run.");
    }
    if (settings.deletes() == Deletes.SOFT && settings.trustInserts()) {
      validationProblems.warn(
          "trustInserts",
          "With soft deletes a deleted key keeps its row. Trust inserts only if no key is ever used again.");
    }
    if (settings.flushInterval().compareTo(BRISK_INTERVAL) < 0) {
      validationProblems.warn(
          "flushInterval",
          String.format(
              Locale.ROOT,
              "A busy table then uses %,d of the project's 100,000 loads a day, and each MERGE bills at least 20 MiB.",
              Duration.ofDays(1).dividedBy(settings.flushInterval())));
    }
  }
}
