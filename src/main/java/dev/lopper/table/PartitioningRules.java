package dev.lopper.table;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Type;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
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

  private final ValidationProblems problems;
  private final TableRequest.Predicate asked;
  private final Columns columns;
  private final @Nullable String columnName;
  private final boolean enabled;

  PartitioningRules(ValidationProblems problems, TableRequest.Predicate asked, Columns columns) {
    this.problems = problems;
    this.asked = asked;
    this.columns = columns;
    this.columnName = Texts.orNull(asked.column());
    this.enabled = Objects.equals(asked.enabled(), true);
  }

  /** Cuts one column as asked, or refuses with the field {@code granularity} or {@code range}. */
  public static Partitioning cut(
      Column column, @Nullable Granularity granularity, TableRequest.@Nullable Range range) {
    ValidationProblems problems = new ValidationProblems();
    TableRequest.Predicate asked = new TableRequest.Predicate(null, null, granularity, range, null);
    return new PartitioningRules(problems, asked, Columns.of(List.of(column)))
        .unitFor(column)
        .orElseThrow(
            () -> {
              FieldProblem problem = problems.errors().get(0);
              return RefusedException.invalid(
                  problem.field().replace("mergePredicate.", ""), problem.message());
            });
  }

  /** The partitioning to create a table with. */
  @Nullable Partitioning forNewTable() {
    if (columnName == null) {
      if (enabled || asked.granularity() != null || asked.range() != null) {
        problems.error(COLUMN, "Name the column to partition the new table on.");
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
        problems.error(ENABLED, message);
      } else if (columnName != null) {
        problems.warn(COLUMN, message);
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
      problems.error(
          COLUMN,
          "%s, not on %s. Choose %s, or repartition the table."
              .formatted(has, column.get().name(), actual.column()));
    } else if (granularity != null && !suits(granularity, column.get())) {
      return actual;
    } else if (granularity != null && granularity != actual.granularity()) {
      problems.error(
          GRANULARITY,
          "%s, not %s. Choose %s, or repartition the table."
              .formatted(has, granularity, actual.granularity()));
    } else if (asked.range() != null && range().filter(r -> r.equals(actual.range())).isEmpty()) {
      problems.error(RANGE, has + ". Leave the range out to use that, or repartition the table.");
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
      problems.error(
          COLUMN,
          name.contains(".")
              ? "'" + name + "' is nested. BigQuery partitions only on a top-level column."
              : "The table has no column '" + name + "'.");
    } else if (column.get().repeated()) {
      problems.error(COLUMN, "'" + name + "' is repeated. BigQuery cannot partition on an array.");
    } else if (!column.get().type().partitions()) {
      problems.error(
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
        problems.error(
            RANGE,
            "'%s' is INT64, so it needs a range: a start, a greater end, and an interval that gives 10,000 partitions at most."
                .formatted(column.name()));
      }
      return range.map(valid -> Partitioning.byRange(column.name(), valid));
    }
    if (asked.range() != null) {
      problems.error(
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
      problems.error(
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
      problems.warn(
          GRANULARITY,
          "One job can modify 4,000 partitions, so with HOURLY a backfill of 167 days or more takes"
              + " several. A table holds 10,000 partitions, which is 416 days of hours.");
    }
  }
}
