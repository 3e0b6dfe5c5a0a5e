package dev.lopper.insight.check;

import dev.lopper.bigquery.QueryParameter;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What reading some SQL shows, without running it.
 *
 * @param tables how many it names
 */
record QueryReview(List<QueryFinding> findings, List<String> unchecked, int tables) {

  private static final int MAX_FINDINGS = 100;

  /**
   * What is known besides the SQL.
   *
   * @param reads what dry runs measured, which overrules what the filters' shapes suggest
   * @param today only dates the examples
   */
  record Context(
      String defaultProject,
      Function<TableName, Optional<TableDefinition>> catalog,
      List<QueryParameter> parameters,
      List<TableRead> reads,
      LocalDate today) {}

  static QueryReview of(String sql, Context context) {
    TableScans scans =
        new TableScans(context.defaultProject(), context.catalog(), context.parameters());
    try {
      BoundedSqlParser.parse(sql).forEach(new StatementReader(scans)::read);
      Rewrites rewrites =
          new Rewrites(
              SqlText.of(sql),
              scans.all().stream().flatMap(scan -> scan.verdict().flaws().stream()).toList());
      List<QueryFinding> findings =
          scans.all().stream()
              .flatMap(
                  scan ->
                      new FindingMessages(
                              scan,
                              limited(scan, scans.all(), context.reads()),
                              rewrites,
                              context.today())
                          .findings())
              .distinct()
              .limit(MAX_FINDINGS)
              .toList();
      return new QueryReview(
          withWholeReads(findings, context.reads()), scans.unchecked(), scans.tables());
    } catch (UnreadableSqlException unreadable) {
      return notParsed(String.valueOf(unreadable.getMessage()), context);
    } catch (StackOverflowError deep) {
      return notParsed("It is nested too deeply.", context);
    }
  }

  /** A dry run measures a table, so it speaks for a scan only if the table's scans all agree. */
  private static boolean limited(TableScan scan, List<TableScan> all, List<TableRead> reads) {
    boolean prunes = scan.verdict().prunes();
    return reads.stream()
        .filter(read -> read.table().equals(scan.table().toString()) && read.share() != null)
        .filter(
            read ->
                all.stream()
                    .filter(other -> other.table().equals(scan.table()))
                    .allMatch(other -> other.verdict().prunes() == prunes))
        .findFirst()
        .map(read -> !read.readWhole())
        .orElse(prunes);
  }

  private static List<QueryFinding> withWholeReads(
      List<QueryFinding> findings, List<TableRead> reads) {
    Stream<QueryFinding> unexplained =
        reads.stream()
            .filter(TableRead::readWhole)
            .map(TableRead::table)
            .filter(table -> findings.stream().noneMatch(finding -> table.equals(finding.table())))
            .map(
                table ->
                    QueryFinding.of(
                        QueryFinding.Code.EXCLUDES_NOTHING,
                        ("By the dry run, %s costs about as much as with no filter. Either the filter covers all"
                                + " of its partitions, or BigQuery cannot use it to choose them.")
                            .formatted(table),
                        table));
    return Stream.concat(findings.stream(), unexplained).toList();
  }

  private static QueryReview notParsed(String why, Context context) {
    String message =
        "Lopper could not parse this SQL, so it cannot say which filter is at fault. The estimate and the"
            + " share of each table come from dry runs, and still hold. ";
    return new QueryReview(
        withWholeReads(
            List.of(QueryFinding.of(QueryFinding.Code.NOT_PARSED, message + why, null)),
            context.reads()),
        List.of(),
        1);
  }
}
