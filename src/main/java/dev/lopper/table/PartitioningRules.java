package dev.lopper.table;

import dev.lopper.api.FieldProblem;
import dev.lopper.api.Refusal;
import dev.lopper.api.Texts;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Type;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the merge predicate's column and unit, against the live table if there is one. */
public final class PartitioningRules {
  private static final String ENABLED = "mergePredicate.enabled";
  private static final String COLUMN = "mergePredicate.column";
  private static final String GRANULARITY = "mergePredicate.granularity";
  private static final String RANGE = "mergePredicate.range";

  private final Findings findings;
  private final TableRequest.Predicate asked;
  private final Columns columns;
  private final @Nullable String columnName;
  private final boolean enabled;

  PartitioningRules(Findings findings, TableRequest.Predicate asked, Columns columns) {
    this.findings = findings;
    this.asked = asked;
    this.columns = columns;
    this.columnName = Texts.orNull(asked.column());
    this.enabled = Objects.equals(asked.enabled(), true);
  }

  /** Cuts one column as asked, or refuses with the field {@code granularity} or {@code range}. */
  public static Partitioning cut(
      Column column, @Nullable Granularity granularity, TableRequest.@Nullable Range range) {
    Findings findings = new Findings();
    TableRequest.Predicate asked = new TableRequest.Predicate(null, null, granularity, range, null);
    return new PartitioningRules(findings, asked, Columns.of(List.of(column)))
        .unitFor(column)
        .orElseThrow(
            () -> {
              FieldProblem problem = findings.errors().get(0);
              return Refusal.invalid(
                  problem.field().replace("mergePredicate.", ""), problem.message());
            });
  }

  /** The partitioning to create a table with. */
  @Nullable Partitioning forNewTable() {
    if (columnName == null) {
      if (enabled || asked.granularity() != null || asked.range() != null) {
        findings.error(COLUMN, "Name the column to partition the new table on.");
      }
      return null;
    }
    Partitioning partitioning = column(columnName).flatMap(this::unitFor).orElse(null);
    warnIfHourly(partitioning);
    return partitioning;
  }

  /** The live table's partitioning, which whatever was asked for must match. */
  @Nullable Partitioning forExisting(LiveTable live) {
    Partitioning actual = live.definition().partitioning();
    String name = live.definition().name().toString();
    if (actual == null) {
      String message =
          name
              + " is not partitioned, so it cannot take a merge predicate. Leave the predicate off,"
              + " or repartition the table.";
      if (enabled) {
        findings.error(ENABLED, message);
      } else if (columnName != null) {
        findings.warn(COLUMN, message);
      }
      return null;
    }
    String has = name + " is partitioned " + actual;
    Optional<Column> column = column(Objects.requireNonNullElse(columnName, actual.column()));
    if (column.isEmpty()) {
      return actual;
    }
    Granularity granularity = asked.granularity();
    if (!column.get().named(actual.column())) {
      findings.error(
          COLUMN,
          "%s, not on %s. Choose %s, or repartition the table."
              .formatted(has, column.get().name(), actual.column()));
    } else if (granularity != null && !suits(granularity, column.get())) {
      return actual;
    } else if (granularity != null && granularity != actual.granularity()) {
      findings.error(
          GRANULARITY,
          "%s, not %s. Choose %s, or repartition the table."
              .formatted(has, granularity, actual.granularity()));
    } else if (asked.range() != null && range().filter(r -> r.equals(actual.range())).isEmpty()) {
      findings.error(RANGE, has + ". Leave the range out to use that, or repartition the table.");
    }
    warnIfHourly(actual);
    return actual;
  }

  private Optional<Column> column(String name) {
    String upper = name.toUpperCase(Locale.ROOT);
    if (upper.equals(Partitioning.INGESTION_TIME) || upper.equals("_PARTITIONDATE")) {
      return Optional.of(Column.of(Partitioning.INGESTION_TIME, Type.TIMESTAMP));
    }
    Optional<Column> column = columns.find(name);
    if (column.isEmpty()) {
      findings.error(
          COLUMN,
          name.contains(".")
              ? "'" + name + "' is nested. BigQuery partitions only on a top-level column."
              : "The table has no column '" + name + "'.");
    } else if (column.get().repeated()) {
      findings.error(COLUMN, "'" + name + "' is repeated. BigQuery cannot partition on an array.");
    } else if (!column.get().type().partitions()) {
      findings.error(
          COLUMN,
          "'%s' is %s. BigQuery partitions only on TIMESTAMP, DATETIME, DATE or INT64."
              .formatted(name, column.get().type()));
    } else {
      return column;
    }
    return Optional.empty();
  }

  private Optional<Partitioning> unitFor(Column column) {
    Granularity granularity = asked.granularity();
    if (granularity != null && !suits(granularity, column)) {
      return Optional.empty();
    }
    if (column.type() == Type.INT64) {
      Optional<IntegerRange> range = range().filter(IntegerRange::valid);
      if (range.isEmpty()) {
        findings.error(
            RANGE,
            "'%s' is INT64, so it needs a range: a start, a greater end, and an interval that gives 10,000 partitions at most."
                .formatted(column.name()));
      }
      return range.map(valid -> Partitioning.byRange(column.name(), valid));
    }
    if (asked.range() != null) {
      findings.error(
          RANGE,
          "'%s' is %s, so it takes a granularity, not a range."
              .formatted(column.name(), column.type()));
      return Optional.empty();
    }
    return Optional.of(
        Partitioning.byTime(
            column.name(),
            column.type(),
            Objects.requireNonNullElse(granularity, Granularity.DAILY)));
  }

  private boolean suits(Granularity granularity, Column column) {
    if (!granularity.suits(column.type())) {
      findings.error(
          GRANULARITY,
          column.type() == Type.INT64
              ? "'%s' is INT64, so it takes a range, not %s.".formatted(column.name(), granularity)
              : "HOURLY needs a TIMESTAMP or DATETIME column, and '%s' is a DATE, which has no hours. Choose DAILY, MONTHLY or YEARLY."
                  .formatted(column.name()));
    }
    return granularity.suits(column.type());
  }

  private Optional<IntegerRange> range() {
    TableRequest.Range range = asked.range();
    return range == null || range.start() == null || range.end() == null || range.interval() == null
        ? Optional.empty()
        : Optional.of(new IntegerRange(range.start(), range.end(), range.interval()));
  }

  private void warnIfHourly(@Nullable Partitioning partitioning) {
    if (partitioning != null && partitioning.granularity() == Granularity.HOURLY) {
      findings.warn(
          GRANULARITY,
          "One job can modify 4,000 partitions, so with HOURLY a backfill of 167 days or more takes"
              + " several. A table holds 10,000 partitions, which is 416 days of hours.");
    }
  }
}
