package dev.lopper.insight.check;

import dev.lopper.bigquery.sql.Sql;
import dev.lopper.insight.check.QueryFinding.Code;
import dev.lopper.schema.Partitioning;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Puts the verdict on one scan into findings.
 *
 * @param limited whether the scan skips partitions, by the dry run if that tells
 */
record FindingMessages(TableScan scan, boolean limited, Rewrites rewrites, LocalDate today) {
  private static final int MAX_QUOTE_LENGTH = 300;

  /** Ordinary parts of a query, which are at fault only if they are all that it has. */
  private static final Set<Code> HARMLESS_BESIDE_A_FILTER =
      Set.of(
          Code.EXCLUDES_NOTHING,
          Code.OUTER_JOIN_FILTER,
          Code.OUTER_JOIN_NULL_TEST,
          Code.ALWAYS_TRUE,
          Code.FILTER_TOO_LATE);

  private static final String MERGE_WARNING =
      " In a MERGE the range must cover every partition in which a source key may already live, or"
          + " that row is inserted twice.";

  Stream<QueryFinding> findings() {
    List<PruningVerdict.Flaw> flaws =
        scan.verdict().flaws().stream().filter(flaw -> !limited || !harmless(flaw)).toList();
    if (flaws.isEmpty() && !limited && !scan.verdict().prunes()) {
      flaws = List.of(new PruningVerdict.Flaw(Code.NO_PARTITION_FILTER, null, null));
    }
    return flaws.stream().map(this::finding);
  }

  private static boolean harmless(PruningVerdict.Flaw flaw) {
    Term filter = flaw.filter();
    boolean joins =
        flaw.code() == Code.COLUMN_COMPARISON && filter != null && filter.name().equals("=");
    return joins || HARMLESS_BESIDE_A_FILTER.contains(flaw.code());
  }

  private QueryFinding finding(PruningVerdict.Flaw flaw) {
    Term filter = flaw.filter();
    Term cause = flaw.cause();
    String message =
        explanation(flaw.code(), cause == null ? "" : quote(cause))
            + (!limited
                ? ""
                : scan.verdict().prunes()
                    ? " Another filter does limit this scan."
                    : " The dry run skips some partitions all the same.")
            + (scan.mergeTarget() && !limited ? MERGE_WARNING : "");
    Optional<Rewrites.Rewrite> rewrite = rewrites.of(scan, flaw);
    return new QueryFinding(
        flaw.code(),
        message,
        scan.table().toString(),
        filter == null ? null : quote(filter),
        rewrite.map(Rewrites.Rewrite::condition).orElse(null),
        rewrite.map(Rewrites.Rewrite::statement).orElse(null),
        null,
        rewrite.isPresent() ? null : example(flaw.code()));
  }

  private String example(Code code) {
    Partitioning partitioning = scan.partitioning();
    boolean integer = partitioning.range() != null;
    String range =
        "%1$s >= %2$s AND %1$s < %3$s"
            .formatted(
                scan.column(),
                integer
                    ? partitioning.lowerBound(0)
                    : Sql.literal(partitioning.type(), today.minusDays(1).toString()),
                integer
                    ? partitioning.lowerBound(1)
                    : Sql.literal(partitioning.type(), today.plusDays(1).toString()));
    return switch (code) {
      case NOT_MATCHED_BY_SOURCE -> "WHEN NOT MATCHED BY SOURCE AND " + range + " THEN …";
      case BOTH_NOT_MATCHED ->
          "ON FALSE\nWHEN NOT MATCHED BY SOURCE AND %s THEN DELETE\nWHEN NOT MATCHED THEN INSERT ROW"
              .formatted(range);
      case FILTER_ON_SOURCE_ONLY, FILTER_ONLY_WHEN_MATCHED, OUTER_JOIN_NULL_TEST ->
          "ON … AND " + range;
      default -> range;
    };
  }

  private String explanation(Code code, String cause) {
    String template =
        switch (code) {
          case NO_PARTITION_FILTER ->
              "Nothing limits {p}, so every partition of {table} is read. Compare {p} with constants.";
          case SUBQUERY_BOUND ->
              "Partitions are chosen before any subquery runs, so a subquery cannot bound {p}. Put"
                  + " its result into a script variable first, or write the bound as a literal.";
          case OR_WITH_OTHER_COLUMN ->
              "Rows that meet {it} may be in any partition, so an OR with it reads them all. Bound"
                  + " {p} outside the OR, with AND.";
          case COLUMN_COMPARISON ->
              "{p} is compared with {it}, which is not known until rows are read. Add a constant"
                  + " range on {p}.";
          case ARITHMETIC ->
              "Arithmetic on the partition column, as in {it}, turns pruning off. Leave {p} bare,"
                  + " and do the arithmetic on the constant.";
          case EXTRACT_PART ->
              "{it} does not prune: only the DATE and YEAR parts do. Compare {p} with the start and"
                  + " end of each period that you want.";
          case FORMAT_PATTERN ->
              "{it} does not prune: only the patterns %F, %Y-%m-%d and %Y%m%d do. Compare {p} with"
                  + " the start and end of the period.";
          case LOCAL_TIME ->
              "Partitions are cut in UTC, so the local time in {it} does not line up with them: a"
                  + " local day spans two daily partitions. Leave {p} bare and put the time zone on"
                  + " the bounds, or use UTC days to read only one.";
          case DATETIME_TRUNC ->
              "DATETIME_TRUNC is not among the functions that prune, even where the table is"
                  + " partitioned by it. Compare {p} with the start and end of the period.";
          case DATETIME_CONVERSION ->
              "Converting to DATETIME, as in {it}, turns pruning off. Leave {p} bare, and convert"
                  + " the constant instead.";
          case WRAPPED_NULL_TEST ->
              "Testing {it} for NULL does not prune. Test {p} itself with IS NULL.";
          case FUNCTION_ON_COLUMN ->
              "{it} hides the partition column from BigQuery. Compare {p}, bare, with constants.";
          case EXCLUDES_NOTHING ->
              "A negation such as {it} leaves nearly every partition to be read. Say which range of"
                  + " {p} you want, not which you do not.";
          case ALWAYS_TRUE ->
              "This condition holds for every row, whatever {p} is, so it excludes no partition."
                  + " Give it a default range in place of all values.";
          case OUTER_JOIN_NULL_TEST ->
              "An outer join makes {p} NULL where no row matches, and finding that out reads every"
                  + " partition of {table}. Put a constant range on {p} in ON.";
          case FILTER_TOO_LATE ->
              "This filter applies after a LIMIT or a window function, which has read every"
                  + " partition by then. Filter {p} in the innermost query.";
          case OUTER_JOIN_FILTER ->
              "An outer join keeps every row of {table}, whether it meets ON or not. Filter {p} in"
                  + " WHERE.";
          case FILTER_ON_SOURCE_ONLY ->
              "A filter inside USING prunes only the source, so every partition of {table} is read."
                  + " Add a constant range on {p} to ON.";
          case FILTER_ONLY_WHEN_MATCHED ->
              "A filter on WHEN MATCHED prunes only if every such clause has one and nothing is"
                  + " inserted. Move the range on {p} to ON.";
          case NOT_MATCHED_BY_SOURCE ->
              "WHEN NOT MATCHED BY SOURCE visits every row of {table}, whatever ON says. Give that"
                  + " clause a constant range on {p} of its own.";
          case BOTH_NOT_MATCHED ->
              "With both kinds of NOT MATCHED, BigQuery joins all of {table}, despite the filters."
                  + " Replace the range whole with ON FALSE, or delete in a statement of its own.";
          case NOT_PARSED -> throw new IllegalArgumentException("A scan is of parsed SQL");
        };
    return template
        .replace("{p}", scan.column())
        .replace("{table}", scan.table().toString())
        .replace("{it}", cause);
  }

  private String quote(Term term) {
    String text = rewrites.text().verbatim(term).orElseGet(term::text);
    return text.length() <= MAX_QUOTE_LENGTH ? text : text.substring(0, MAX_QUOTE_LENGTH) + "…";
  }
}
