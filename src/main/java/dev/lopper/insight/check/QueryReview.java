package dev.lopper.insight.check;

import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What reading some SQL shows, without running it.
 *
 * @param tables how many it names
 */
record QueryReview(List<QueryFinding> findings, List<String> unchecked, int tables) {

  private static final int MAX_FINDINGS = 100;

  /** {@code today} only dates the examples in rewrites. */
  static QueryReview of(
      String sql,
      String defaultProject,
      Function<TableName, Optional<TableDefinition>> catalog,
      LocalDate today) {
    TableScans scans = new TableScans(defaultProject, catalog);
    try {
      BoundedSqlParser.parse(sql).forEach(new StatementReader(scans)::read);
      return new QueryReview(
          scans.all().stream()
              .flatMap(scan -> new FindingMessages(scan, today).findings())
              .distinct()
              .limit(MAX_FINDINGS)
              .toList(),
          scans.unchecked(),
          scans.tables());
    } catch (UnreadableSqlException unreadable) {
      return notParsed(String.valueOf(unreadable.getMessage()));
    } catch (StackOverflowError deep) {
      return notParsed("It is nested too deeply.");
    }
  }

  private static QueryReview notParsed(String why) {
    String message =
        "Lopper could not parse this SQL, so its filters were not checked. The estimate is from"
            + " the dry run, and holds all the same. ";
    return new QueryReview(
        List.of(new QueryFinding(QueryFinding.Code.NOT_PARSED, message + why, null, null, null)),
        List.of(),
        1);
  }
}
