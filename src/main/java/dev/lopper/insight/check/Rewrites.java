package dev.lopper.insight.check;

import dev.lopper.schema.Type;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Conditions that prune and select exactly the rows that a flawed one does. Where none is certain,
 * there is no rewrite.
 *
 * @param flaws all of the statement's, since one filter may be written in several places
 */
record Rewrites(SqlText text, List<PruningVerdict.Flaw> flaws) {
  private static final String VARIABLE = "partition_bound";
  private static final Map<String, String> MIRRORED =
      Map.of("=", "=", "<", ">", "<=", ">=", ">", "<", ">=", "<=");
  private static final Pattern KEEPS_NULL =
      Pattern.compile("(CAST AS |EXTRACT )?DATE(TIME)?|(DATE|DATETIME|TIMESTAMP)_TRUNC");

  /** Months and years are left out: adding one cannot be undone at a month's end. */
  private static final Pattern FIXED_INTERVAL =
      Pattern.compile("(?i)INTERVAL \\d+ (DAY|HOUR|MINUTE|SECOND)");

  /** The statement is null if the places of the filter in it are not certain. */
  record Rewrite(String condition, @Nullable String statement) {}

  /** A filter as "value operator bounds", whichever side the user put the value on. */
  private record Comparison(Term value, String operator, List<Term> bounds) {}

  Optional<Rewrite> of(TableScan scan, PruningVerdict.Flaw flaw) {
    Term filter = flaw.filter();
    Term cause = flaw.cause();

    if (filter == null || cause == null || SqlText.of(filter.text()).find(cause).isEmpty()) {
      return Optional.empty();
    }
    if (flaw.code() != QueryFinding.Code.SUBQUERY_BOUND
        && !isWrittenIn(SqlText.of(filter.text()), filter)) {
      return Optional.empty();
    }
    Type type = scan.partitioning().type();
    Optional<String> condition =
        switch (flaw.code()) {
          case WRAPPED_NULL_TEST -> withoutWrapper(cause).map(column -> column + " IS NULL");
          case ARITHMETIC -> comparison(filter, scan).flatMap(each -> movedToBounds(each, type));
          case LOCAL_TIME,
              FORMAT_PATTERN,
              DATETIME_TRUNC,
              DATETIME_CONVERSION,
              FUNCTION_ON_COLUMN ->
              comparison(filter, scan).flatMap(each -> asRanges(each, type));
          default -> Optional.empty();
        };
    return flaw.code() == QueryFinding.Code.SUBQUERY_BOUND
        ? withVariable(filter, cause)
        : condition.map(sql -> new Rewrite(sql, statement(filter, "(" + sql + ")")));
  }

  /** A part that the filter does not spell out belongs to a subquery, whose names differ. */
  private static boolean isWrittenIn(SqlText filter, Term term) {
    return term.constant()
        || (!filter.find(term).isEmpty()
            && term.arguments().stream().allMatch(part -> isWrittenIn(filter, part)));
  }

  private @Nullable String statement(Term filter, String replacement) {
    Set<Object> places = Collections.newSetFromMap(new IdentityHashMap<>());
    flaws.stream()
        .map(PruningVerdict.Flaw::filter)
        .filter(Objects::nonNull)
        .filter(other -> other.text().equals(filter.text()))
        .forEach(other -> places.add(other.source()));
    List<SqlText.Span> spans = text.find(filter);
    return spans.size() == places.size()
        ? text.replacing(
            spans.stream().collect(Collectors.toMap(span -> span, span -> replacement)))
        : null;
  }

  private Optional<Rewrite> withVariable(Term filter, Term bound) {
    Term subquery = bound;
    while (subquery.kind() != Term.Kind.SUBQUERY) {
      subquery = subquery.arguments().stream().filter(Term::hasSubquery).findFirst().orElseThrow();
    }
    Optional<SqlText> written = text.verbatim(filter).map(SqlText::of);
    if (written.isEmpty()
        || filter.name().equals("IN")
        || !subquery.name().equals(Term.SELF_CONTAINED)
        || text.isScript()) {
      return Optional.empty();
    }
    List<SqlText.Span> spans = written.get().find(subquery);
    if (spans.size() != 1
        || !subquery.text().startsWith("(")
        || !bound.text().contains(subquery.text())
        || bound.text().matches("(?is).*(ARRAY|EXISTS|IN) ?\\(SELECT.*")) {
      return Optional.empty();
    }
    String declaration =
        "DECLARE %s DEFAULT %s;\n".formatted(VARIABLE, written.get().at(spans.get(0)));
    String condition = written.get().replacing(Map.of(spans.get(0), VARIABLE));
    String statement = statement(filter, condition);
    return Optional.of(
        new Rewrite(
            declaration + "… " + condition, statement == null ? null : declaration + statement));
  }

  private static Optional<String> withoutWrapper(Term term) {
    if (term.kind() == Term.Kind.PARTITION_COLUMN) {
      return Optional.of(term.text()).filter(column -> !term.isPadded());
    }
    return KEEPS_NULL.matcher(term.name()).matches()
            && term.arguments().stream().skip(1).allMatch(Term::constant)
        ? withoutWrapper(term.argument(0))
        : Optional.empty();
  }

  private static Optional<Comparison> comparison(Term filter, TableScan scan) {
    List<Term> operands = filter.arguments();
    String operator = filter.name();
    if (operands.size() < 2) {
      return Optional.empty();
    }
    if (!operands.get(0).mentions(scan)) {
      return Optional.ofNullable(MIRRORED.get(operator))
          .map(mirrored -> new Comparison(operands.get(1), mirrored, List.of(operands.get(0))));
    }
    List<Term> bounds =
        operator.equals("IN") && operands.get(1).name().equals("LIST")
            ? operands.get(1).arguments()
            : operands.subList(1, operands.size());
    return Optional.of(new Comparison(operands.get(0), operator, bounds))
        .filter(
            any ->
                (MIRRORED.containsKey(operator) || operator.matches("IN|BETWEEN"))
                    && bounds.stream().allMatch(Term::constant));
  }

  /** "p + x > c" as "p > c - x". */
  private static Optional<String> movedToBounds(Comparison comparison, Type type) {
    Term sum = comparison.value();
    if (!sum.name().matches("[-+]")
        || sum.argument(0).kind() != Term.Kind.PARTITION_COLUMN
        || comparison.operator().equals("IN")) {
      return Optional.empty();
    }
    String step = sum.argument(1).text();
    // A DATE plus an interval is a DATETIME, and a FLOAT64 would round.
    boolean exact =
        (type == Type.DATE || type == Type.INT64)
            ? step.matches("\\d+")
            : FIXED_INTERVAL.matcher(step).matches();
    List<String> bounds = new ArrayList<>();
    for (Term bound : comparison.bounds()) {
      String value = bound.text();
      exact &= type != Type.INT64 || value.matches("-?\\d{1,15}");
      bounds.add(
          (value.startsWith("'") ? type + " " + value : "(" + value + ")")
              + (sum.name().equals("+") ? " - " : " + ")
              + step);
    }
    return exact
        ? Optional.of(
            String.join(
                " ", sum.argument(0).text(), comparison.operator(), String.join(" AND ", bounds)))
        : Optional.empty();
  }

  /** A comparison with days, months or years, as the ranges that those cover. */
  private static Optional<String> asRanges(Comparison comparison, Type type) {
    CalendarPeriod period = CalendarPeriod.of(comparison.value(), type).orElse(null);
    List<LocalDate> starts =
        period == null
            ? List.of()
            : comparison.bounds().stream().flatMap(bound -> period.start(bound).stream()).toList();
    if (period == null || starts.size() < comparison.bounds().size()) {
      return Optional.empty();
    }
    String column = columnIn(comparison.value());
    Function<LocalDate, String> from = day -> column + " >= " + period.bound(day, type);
    Function<LocalDate, String> before = day -> column + " < " + period.bound(day, type);
    LocalDate first = starts.get(0);
    List<String> ranges =
        starts.stream()
            .map(day -> from.apply(day) + " AND " + before.apply(period.next(day)))
            .toList();
    return Optional.of(
        switch (comparison.operator()) {
          case ">=" -> from.apply(first);
          case ">" -> from.apply(period.next(first));
          case "<" -> before.apply(first);
          case "<=" -> before.apply(period.next(first));
          case "BETWEEN" -> from.apply(first) + " AND " + before.apply(period.next(starts.get(1)));
          default ->
              ranges.size() == 1 ? ranges.get(0) : "((" + String.join(") OR (", ranges) + "))";
        });
  }

  private static String columnIn(Term term) {
    return term.kind() == Term.Kind.PARTITION_COLUMN
        ? term.text()
        : columnIn(
            term.arguments().stream().filter(each -> !each.constant()).findFirst().orElseThrow());
  }
}
