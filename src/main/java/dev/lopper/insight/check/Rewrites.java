package dev.lopper.insight.check;

import dev.lopper.bigquery.sql.Sql;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.Type;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SQL that prunes, to show beside a finding. It keeps the user's own bounds where the filter makes
 * them plain, and otherwise has a recent range as an example.
 */
record Rewrites(TableScan scan, LocalDate today) {
  private static final Pattern DATE = Pattern.compile("'(\\d{4})(?:-?(\\d\\d))?(?:-?(\\d\\d))?'$");
  private static final Map<String, String> INVERSE = Map.of("+", "-", "-", "+");

  String of(PruningVerdict.Flaw flaw) {
    Term filter = flaw.filter();
    Term cause = flaw.cause();
    String p = scan.column();
    return switch (flaw.code()) {
      case NOT_MATCHED_BY_SOURCE -> "WHEN NOT MATCHED BY SOURCE AND " + example() + " THEN …";
      case BOTH_NOT_MATCHED ->
          "ON FALSE\nWHEN NOT MATCHED BY SOURCE AND %s THEN DELETE\nWHEN NOT MATCHED THEN INSERT ROW"
              .formatted(example());
      case FILTER_ON_SOURCE_ONLY, FILTER_ONLY_WHEN_MATCHED -> "ON … AND " + example();
      case WRAPPED_NULL_TEST -> p + " IS NULL";
      default -> filter == null || cause == null ? example() : of(flaw.code(), filter, cause);
    };
  }

  private String of(QueryFinding.Code code, Term filter, Term cause) {
    return switch (code) {
      case SUBQUERY_BOUND -> withVariable(filter, cause);
      case OR_WITH_OTHER_COLUMN -> example() + "\n  AND (" + filter.text() + ")";
      case COLUMN_COMPARISON -> filter.text() + "\n  AND " + example();
      case ARITHMETIC -> movedToConstant(filter, cause).orElseGet(this::example);
      case LOCAL_TIME -> localPeriod(filter, cause);
      case FORMAT_PATTERN, DATETIME_TRUNC, DATETIME_CONVERSION, FUNCTION_ON_COLUMN ->
          fromFormattedPeriod(filter, cause).orElseGet(this::example);
      default -> example();
    };
  }

  private String withVariable(Term filter, Term bound) {
    boolean list = filter.name().equals("IN") && bound.kind() == Term.Kind.SUBQUERY;
    return "DECLARE bound DEFAULT %s%s;\n… %s"
        .formatted(
            list ? "ARRAY" : "",
            bound.text(),
            filter.text().replace(bound.text(), list ? "UNNEST(bound)" : "bound"));
  }

  /** "p + x > c" as "p > c - x". */
  private Optional<String> movedToConstant(Term filter, Term sum) {
    String inverse = INVERSE.get(sum.name());
    if (inverse == null
        || !isSimple(filter, sum)
        || sum.argument(0).kind() != Term.Kind.PARTITION_COLUMN
        || !sum.argument(1).constant()
        || sum.argument(1).name().matches("[-+]")) {
      return Optional.empty();
    }
    String bound = filter.argument(1).text();
    return Optional.of(
        "%s %s %s %s %s"
            .formatted(
                sum.argument(0).text(),
                filter.name(),
                bound.startsWith("'") ? type() + " " + bound : bound,
                inverse,
                sum.argument(1).text()));
  }

  private String localPeriod(Term filter, Term call) {
    String zone = call.argument(call.arguments().size() - 1).text();
    Period day = period(filter, call).orElse(new Period(today.minusDays(1), today));
    String operator = period(filter, call).isPresent() ? filter.name() : "=";
    return range(
        operator,
        "TIMESTAMP('%s', %s)".formatted(day.from(), zone),
        "TIMESTAMP('%s', %s)".formatted(day.to(), zone));
  }

  /** For a year, a month or a day that the filter spells out as formatted text. */
  private Optional<String> fromFormattedPeriod(Term filter, Term call) {
    if (!call.name().startsWith("FORMAT_") || type() == Type.INT64) {
      return Optional.empty();
    }
    return period(filter, call)
        .filter(any -> call.argument(0).text().matches("'%(F|Y(-?%m(-?%d)?)?)'"))
        .map(period -> range(filter.name(), literal(period.from()), literal(period.to())));
  }

  private record Period(LocalDate from, LocalDate to) {}

  private Optional<Period> period(Term filter, Term call) {
    boolean plain = isSimple(filter, call) && !call.name().endsWith("_TRUNC");
    Matcher date = DATE.matcher(plain ? filter.argument(1).text() : "");
    if (!date.find()) {
      return Optional.empty();
    }
    try {
      LocalDate year = LocalDate.of(Integer.parseInt(date.group(1)), 1, 1);
      if (date.group(2) == null) {
        return Optional.of(new Period(year, year.plusYears(1)));
      }
      LocalDate month = year.withMonth(Integer.parseInt(date.group(2)));
      if (date.group(3) == null) {
        return Optional.of(new Period(month, month.plusMonths(1)));
      }
      LocalDate day = month.withDayOfMonth(Integer.parseInt(date.group(3)));
      return Optional.of(new Period(day, day.plusDays(1)));
    } catch (DateTimeException noSuchDay) {
      return Optional.empty();
    }
  }

  /** Whether the filter compares just that part, on its left, with one value. */
  private static boolean isSimple(Term filter, Term part) {
    return !filter.name().equals("IN") && filter.argument(0).equals(part);
  }

  /** What comparing a period's name with {@code operator} comes to. */
  private String range(String operator, String from, String to) {
    String p = scan.column();
    return switch (operator) {
      case ">=" -> p + " >= " + from;
      case ">" -> p + " >= " + to;
      case "<" -> p + " < " + from;
      case "<=" -> p + " < " + to;
      default -> "%s >= %s\n  AND %s < %s".formatted(p, from, p, to);
    };
  }

  private String example() {
    IntegerRange range = scan.partitioning().range();
    return range == null
        ? range("=", literal(today.minusDays(1)), literal(today.plusDays(1)))
        : range("=", scan.partitioning().lowerBound(0), scan.partitioning().lowerBound(1));
  }

  private String literal(LocalDate day) {
    return Sql.literal(type(), day.toString());
  }

  private Type type() {
    return scan.partitioning().type();
  }
}
