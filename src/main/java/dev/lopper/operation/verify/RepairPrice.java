package dev.lopper.operation.verify;

import dev.lopper.bigquery.Price;
import dev.lopper.bigquery.Pricing;
import dev.lopper.bigquery.sql.DuplicateSql;
import dev.lopper.bigquery.sql.PartitionChunk;
import dev.lopper.bigquery.sql.ScanSql;
import dev.lopper.operation.Pricer;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.ReplicatedTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the statements of a repair by key would bill. */
final class RepairPrice {
  private RepairPrice() {}

  static List<Price.Part> parts(
      ReplicatedTable table, Pricer.Estimator estimator, Findings findings, boolean fromSource) {
    TableDefinition target = estimator.live().definition();
    long keys = keyBytes(table, estimator);
    PartitionSet affected = affected(findings, target.partitioning());
    long rewritten = estimator.dryRun(ScanSql.allColumns(target, affected));
    String method = method(affected);
    List<Price.Part> parts = new ArrayList<>();
    int searches = fromSource ? 3 : 1;
    parts.add(
        Price.Part.of(
            "Find the keys",
            searches * keys,
            fromSource ? 6 : 1,
            (fromSource ? "Three times a" : "A") + " dry run that reads all keys."));
    Findings.Duplicates duplicates = findings.duplicates();
    if (!fromSource || duplicates == null || duplicates.keys() > 0) {
      for (Price.Part part :
          List.of(
              Price.Part.of(
                  "Save the rows of duplicate keys", rewritten, fromSource ? 2 : 1, method),
              new Price.Part(
                  "Count the rows that stay",
                  Pricing.MINIMUM_PER_TABLE,
                  "The minimum bill: it reads only the saved keys.",
                  false),
              Price.Part.of("Remove the duplicates", rewritten, 2, method))) {
        parts.add(fromSource && duplicates == null ? part.onlyIfNeeded() : part);
      }
    }
    if (fromSource) {
      parts.add(Price.Part.of("Write the source's rows", rewritten, 2, method));
      parts.add(Price.Part.of("Check that every row was written", rewritten, 2, method));
    }
    return parts;
  }

  static List<Price.Part> ofPreview(
      ReplicatedTable table, Pricer.Estimator estimator, Findings findings) {
    TableDefinition target = estimator.live().definition();
    PartitionSet affected = affected(findings, target.partitioning());
    long read = estimator.dryRun(ScanSql.allColumns(target, affected));
    return List.of(
        Price.Part.of(
            "Find the keys", keyBytes(table, estimator), 1, "A dry run that reads all keys."),
        Price.Part.of("Read their rows", read, 1, method(affected)));
  }

  /** What looking for duplicate keys reads. */
  static long keyBytes(ReplicatedTable table, Pricer.Estimator estimator) {
    return estimator.dryRun(
        new DuplicateSql(
                estimator.live().definition(),
                table.settings().primaryKey(),
                table.settings().metadata())
            .count());
  }

  private static String method(@Nullable PartitionSet affected) {
    return affected == null
        ? "A dry run that reads the whole table, which is the most that it can take."
        : "A dry run that reads the partitions in which duplicates were found.";
  }

  /** Null unless the findings say where everything is. */
  private static @Nullable PartitionSet affected(Findings findings, @Nullable Partitioning by) {
    Findings.Duplicates duplicates = findings.duplicates();
    Findings.Comparison comparison = findings.comparison();
    if (by == null
        || duplicates == null
        || duplicates.keys() == 0
        || duplicates.keys() > duplicates.listed().size()
        || (comparison != null && comparison.differs())
        || !by.toString().equals(duplicates.partitioning())) {
      return null;
    }
    List<@Nullable String> labels = new ArrayList<>();
    duplicates.listed().stream()
        .flatMap(k -> k.partitions().stream())
        .distinct()
        .forEach(labels::add);
    return PartitionChunk.covering(ChosenPartitions.read(labels, by));
  }
}
