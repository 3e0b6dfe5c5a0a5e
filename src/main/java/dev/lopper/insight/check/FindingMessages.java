package dev.lopper.insight.check;

import dev.lopper.insight.check.QueryFinding.Code;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Puts the verdict on one scan into findings. */
record FindingMessages(TableScan scan, LocalDate today) {
  private static final int MAX_QUOTE_LENGTH = 300;

  /** Ordinary parts of a query, which are at fault only if they are all that it has. */
  private static final Set<Code> HARMLESS_BESIDE_A_FILTER =
      Set.of(Code.EXCLUDES_NOTHING, Code.OUTER_JOIN_FILTER, Code.FILTER_TOO_LATE);

  private static final String MERGE_WARNING =
      " In a MERGE the range must cover every partition in which a source key may already live, or"
          + " that row is inserted twice.";

  Stream<QueryFinding> findings() {
    PruningVerdict verdict = scan.verdict();
    List<PruningVerdict.Flaw> flaws =
        verdict.flaws().stream().filter(flaw -> !verdict.prunes() || !harmless(flaw)).toList();
    if (flaws.isEmpty() && !verdict.prunes()) {
      flaws = List.of(new PruningVerdict.Flaw(Code.NO_PARTITION_FILTER, null, null));
    }
    return flaws.stream().map(flaw -> finding(flaw, verdict.prunes()));
  }

  private static boolean harmless(PruningVerdict.Flaw flaw) {
    Term filter = flaw.filter();
    boolean joins =
        flaw.code() == Code.COLUMN_COMPARISON && filter != null && filter.name().equals("=");
    return joins || HARMLESS_BESIDE_A_FILTER.contains(flaw.code());
  }

  private QueryFinding finding(PruningVerdict.Flaw flaw, boolean limitedAnyway) {
    Term filter = flaw.filter();
    Term cause = flaw.cause();
    String message =
        explanation(flaw.code(), cause == null ? "" : quote(cause))
            + (limitedAnyway ? " Another filter does limit this scan." : "")
            + (scan.mergeTarget() && !limitedAnyway ? MERGE_WARNING : "");
    return new QueryFinding(
        flaw.code(),
        message,
        scan.table().toString(),
        filter == null ? null : quote(filter),
        new Rewrites(scan, today).of(flaw));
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

  private static String quote(Term term) {
    String text = term.text();
    return text.length() <= MAX_QUOTE_LENGTH ? text : text.substring(0, MAX_QUOTE_LENGTH) + "…";
  }
}
