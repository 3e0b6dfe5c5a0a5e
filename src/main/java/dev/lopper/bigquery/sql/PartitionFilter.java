package dev.lopper.bigquery.sql;

import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Renders a set of partitions as half-open ranges on the bare column, with literals of its own
 * type: the one shape that BigQuery is known to prune on for every kind of partitioning.
 */
public final class PartitionFilter {
  /** BigQuery allows a megabyte of text; the rest is left for the columns. */
  private static final int LONGEST_FILTER = 500_000;

  private static final int RANGE_LENGTH_WITHOUT_NAMES = 110;

  /** Parsers nest a chain of ORs as deep as it is long, unless it is grouped. */
  private static final int GROUP = 64;

  private PartitionFilter() {}

  /**
   * The condition for reading a table: {@code partitions}, or all of it if that is null. Reading
   * all takes a condition only where the table demands one.
   */
  public static Optional<String> of(
      TableDefinition table, String alias, @Nullable PartitionSet partitions) {
    Partitioning partitioning = table.partitioning();
    if (partitioning == null || (partitions == null && !table.requirePartitionFilter())) {
      return Optional.empty();
    }
    String column = new AliasedTable(table, alias).column(partitioning.column());
    return Optional.of(
        partitions == null
            ? "(" + column + " IS NULL OR " + column + " IS NOT NULL)"
            : anyOf(terms(partitioning, column, partitions)));
  }

  /** How many separate ranges one statement has room for. */
  public static int mostRanges(Partitioning partitioning) {
    int nameBytes = 3 * partitioning.column().length();
    return LONGEST_FILTER / (RANGE_LENGTH_WITHOUT_NAMES + 2 * nameBytes);
  }

  private static List<String> terms(Partitioning partitioning, String column, PartitionSet set) {
    if (set.empty()) {
      throw new IllegalArgumentException("A filter needs at least one partition");
    }
    List<String> terms = new ArrayList<>();
    for (PartitionSet.Run run : set.runs()) {
      terms.add(
          "(%s >= %s AND %s < %s)"
              .formatted(
                  column,
                  Sql.lowerBound(partitioning, run.from()),
                  column,
                  Sql.lowerBound(partitioning, run.to())));
    }
    if (set.withUnpartitioned()) {
      terms.add(column + " < " + Sql.lowerBound(partitioning, 0));
      terms.add(column + " >= " + Sql.lowerBound(partitioning, partitioning.count()));
    }
    if (set.withNull()) {
      terms.add(column + " IS NULL");
    }
    return terms;
  }

  private static String anyOf(List<String> terms) {
    if (terms.size() == 1) {
      return terms.get(0);
    }
    if (terms.size() <= GROUP) {
      return "(" + String.join("\n    OR ", terms) + ")";
    }
    List<String> groups = new ArrayList<>();
    for (int from = 0; from < terms.size(); from += GROUP) {
      groups.add(anyOf(terms.subList(from, Math.min(terms.size(), from + GROUP))));
    }
    return anyOf(groups);
  }
}
