package dev.lopper.insight.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.schema.Column;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryReviewTest {
  private static final List<Column> COLUMNS =
      List.of(
          Column.of("id", Type.INT64),
          Column.of("p", Type.TIMESTAMP),
          Column.of("other", Type.TIMESTAMP),
          Column.of("day", Type.DATE),
          Column.of("start", Type.DATETIME),
          Column.of("status", Type.STRING),
          Column.of("tags", Type.STRING).withMode(Column.Mode.REPEATED));

  private static Optional<TableDefinition> table(TableName name) {
    Partitioning partitioning =
        switch (name.table()) {
          case "t", "u" -> Partitioning.byTime("p", Type.TIMESTAMP, Granularity.DAILY);
          case "dates" -> Partitioning.byTime("day", Type.DATE, Granularity.MONTHLY);
          case "local" -> Partitioning.byTime("start", Type.DATETIME, Granularity.DAILY);
          case "ingested" ->
              Partitioning.byTime("_PARTITIONTIME", Type.TIMESTAMP, Granularity.DAILY);
          case "ranges" -> Partitioning.byRange("id", new IntegerRange(0, 1000, 10));
          default -> null;
        };
    return name.table().equals("view")
        ? Optional.empty()
        : Optional.of(new TableDefinition(name, COLUMNS, partitioning, List.of(), null, false));
  }

  static QueryReview review(String sql) {
    return QueryReview.of(
        sql,
        new QueryReview.Context(
            "home", QueryReviewTest::table, List.of(), List.of(), LocalDate.of(2026, 5, 20)));
  }

  private static String codes(String sql) {
    List<QueryFinding> findings = review(sql).findings();
    return findings.isEmpty()
        ? "none"
        : findings.stream().map(each -> each.code().name()).collect(Collectors.joining(" "));
  }

  @ParameterizedTest(name = "{1}")
  @CsvFileSource(
      resources = "/query-check/filters.txt",
      delimiterString = " | ",
      quoteCharacter = '~')
  void theShapeOfAFilterDecidesWhetherItPrunes(String expected, String filter) {
    assertThat(codes("SELECT id FROM d.t WHERE " + filter)).isEqualTo(expected);
    assertThat(
            codes(
                "MERGE d.t USING (SELECT 1 AS k) s ON id = k AND ("
                    + filter
                    + ") WHEN MATCHED THEN DELETE"))
        .isEqualTo(expected);
  }

  @ParameterizedTest(name = "{1}")
  @CsvFileSource(
      resources = "/query-check/statements.txt",
      delimiterString = " | ",
      quoteCharacter = '~')
  void aFilterIsFollowedThroughTheStatement(String expected, String sql) {
    assertThat(codes(sql)).as("%s", review(sql).findings()).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{1}")
  @CsvFileSource(
      resources = "/query-check/filters.txt",
      delimiterString = " | ",
      quoteCharacter = '~')
  void everyRewriteAndExampleLimitsTheScan(String expected, String filter) {
    List<QueryFinding> findings = review("SELECT id FROM d.t WHERE " + filter).findings();
    assertThat(findings.isEmpty()).isEqualTo(expected.equals("none"));
    for (QueryFinding finding : findings) {
      String rewrite = finding.rewrite() != null ? finding.rewrite() : finding.example();
      String sql =
          rewrite.contains("…")
              ? rewrite.replace("…", "SELECT id FROM d.t WHERE")
              : "SELECT id FROM d.t WHERE " + rewrite;
      assertThat(review(sql).findings())
          .as(sql)
          .allMatch(left -> left.message().contains("Another filter does limit this scan"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " | ",
      quoteCharacter = '~',
      textBlock =
          """
          p + INTERVAL 1 DAY > '2026-01-02' | p > TIMESTAMP '2026-01-02' - INTERVAL 1 DAY
          FORMAT_TIMESTAMP('%Y-%m', p) = '2025-12' | p >= TIMESTAMP '2025-12-01' AND p < TIMESTAMP '2026-01-01'
          FORMAT_TIMESTAMP('%Y', p) > '2024' | p >= TIMESTAMP '2025-01-01'
          DATE(p, 'Asia/Tokyo') = DATE '2026-02-28' | p >= TIMESTAMP('2026-02-28', 'Asia/Tokyo') AND p < TIMESTAMP('2026-03-01', 'Asia/Tokyo')
          CAST(p AS DATE) IS NULL | p IS NULL
          FORMAT_TIMESTAMP('%Y-%m', p, 'Asia/Tokyo') = '2026-02' | p >= TIMESTAMP('2026-02-01', 'Asia/Tokyo') AND p < TIMESTAMP('2026-03-01', 'Asia/Tokyo')
          FORMAT_TIMESTAMP('%Y%m', p) BETWEEN '202601' AND '202602' | p >= TIMESTAMP '2026-01-01' AND p < TIMESTAMP '2026-03-01'
          p > (SELECT MAX(ARRAY_AGG(other IGNORE NULLS)) FROM d.plain) | DECLARE partition_bound DEFAULT (SELECT MAX(ARRAY_AGG(other IGNORE NULLS)) FROM d.plain); … p > partition_bound
          """)
  void aRewriteKeepsTheBoundsThatTheFilterHad(String filter, String rewrite) {
    assertThat(review("SELECT id FROM d.t WHERE " + filter).findings())
        .singleElement()
        .extracting(
            found -> found.rewrite().replace("\n", " "), QueryFinding::filter, QueryFinding::table)
        .containsExactly(rewrite, filter, "home.d.t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "status = 'it\\'s'",
        "status = \"it's\"",
        "status = 'a . b'",
        "status = '''a\n`b`'''",
        "REGEXP_CONTAINS(status, r'\\d+$1')",
        "status = '_stand_in_41'",
        "CAST(status AS BYTES) = b'x'",
        "tags[SAFE_ORDINAL(1)] = 'x'",
        "SAFE.LOG(id) > 1",
        "TIMESTAMP_TRUNC(other, WEEK(MONDAY)) = other",
        "EXTRACT(WEEK(MONDAY) FROM other) = 1"
      })
  void aFindingQuotesWhatWasWritten(String condition) {
    String filter = "p > '2026-01-01' OR " + condition;

    assertThat(review("SELECT id FROM d.t WHERE " + filter).findings())
        .singleElement()
        .satisfies(found -> assertThat(found.filter()).isEqualTo(filter))
        .satisfies(
            found -> assertThat(found.rewrite()).as("no filter selects the same rows").isNull());
  }

  @Test
  void commentsAndStringsHideNothingAndAddNothing() {
    assertThat(
            codes(
                "SELECT '''it's; -- x''', \"a\\\"b\" # WHERE p = 1\nFROM d.t /* WHERE p = '2026-01-01' */"))
        .isEqualTo("NO_PARTITION_FILTER");
  }

  @ParameterizedTest
  @CsvSource({
    "date",
    "time",
    "timestamp",
    "datetime",
    "day",
    "hour",
    "week",
    "month",
    "year",
    "value",
    "end_at",
    "key",
    "offset"
  })
  void aColumnMayBeNamedLikeAKeyword(String name) {
    TableDefinition table =
        new TableDefinition(
            new TableName("home", "d", "t"),
            List.of(Column.of(name, Type.TIMESTAMP)),
            Partitioning.byTime(name, Type.TIMESTAMP, Granularity.DAILY),
            List.of(),
            null,
            false);
    for (String shape : List.of("%s", "DATE(%s)", "TIMESTAMP_TRUNC(%s, MONTH)")) {
      String sql =
          "SELECT %s FROM d.t WHERE %s > '2026-01-01'".formatted(name, shape.formatted(name));

      assertThat(
              QueryReview.of(
                      sql,
                      new QueryReview.Context(
                          "home", any -> Optional.of(table), List.of(), List.of(), LocalDate.EPOCH))
                  .findings())
          .as(sql)
          .isEmpty();
      String renamed =
          "WITH s AS (SELECT %1$s FROM d.t) SELECT 1 FROM s WHERE %2$s > '2026-01-01'"
              .formatted(name, shape.formatted(name));
      assertThat(
              QueryReview.of(
                      renamed,
                      new QueryReview.Context(
                          "home", any -> Optional.of(table), List.of(), List.of(), LocalDate.EPOCH))
                  .findings())
          .as(renamed)
          .isEmpty();
    }
  }

  @Test
  void aViewIsNamedAsUnchecked() {
    QueryReview review = review("SELECT * FROM `my-project.d.view` v JOIN d.plain USING (id)");

    assertThat(review.findings()).isEmpty();
    assertThat(review.unchecked()).containsExactly("my-project.d.view");
    assertThat(review.tables()).isEqualTo(2);
  }

  @Test
  void aYearOfRangesIsRead() {
    String ranges =
        IntStream.range(0, 365)
            .mapToObj(i -> "(id >= %s AND id < %s)".formatted(2 * i, 2 * i + 1))
            .collect(Collectors.joining(" OR "));

    assertThat(codes("SELECT 1 FROM d.ranges WHERE " + ranges)).isEqualTo("none");
    assertThat(codes("SELECT 1 FROM d.ranges WHERE " + ranges + " OR status = 'x'"))
        .isEqualTo("OR_WITH_OTHER_COLUMN");
  }

  @Test
  void sqlThatExpandsExponentiallyIsReportedAsNotParsed() {
    StringBuilder scans = new StringBuilder("WITH q0 AS (SELECT p FROM d.t)");
    StringBuilder terms = new StringBuilder("WITH q0 AS (SELECT id FROM d.ranges)");
    for (int i = 1; i <= 60; i++) {
      scans.append(", q%s AS (SELECT a.p FROM q%s a, q%s b)".formatted(i, i - 1, i - 1));
      terms.append(", q%s AS (SELECT id + id AS id FROM q%s)".formatted(i, i - 1));
    }

    assertThat(codes(scans + " SELECT * FROM q60")).isEqualTo("NOT_PARSED");
    assertThat(codes(terms + " SELECT * FROM q60")).isEqualTo("NOT_PARSED");
    assertThat(codes("SELECT 1 FROM d.t" + ", d.t".repeat(2_000))).isEqualTo("NOT_PARSED");
    assertThat(codes("SELECT 1 FROM d.ranges WHERE id" + " + 1".repeat(30_000) + " > 0"))
        .isEqualTo("NOT_PARSED");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1 FROM d.t WHERE p + INTERVAL 1 MONTH > '2026-03-31'",
        "SELECT 1 FROM d.t WHERE NULLIF(p, other) IS NULL",
        "WITH s AS (SELECT id, DATE(p) AS d FROM d.t) SELECT 1 FROM s JOIN d.plain USING (id) WHERE FORMAT_DATE('%Y-%m', d) = '2020-03'",
        "SELECT 1 FROM d.t WHERE DATE_TRUNC(DATE(p, 'Asia/Tokyo'), MONTH) = '2026-01-15'",
        "SELECT 1 FROM d.t WHERE DATE(TIMESTAMP_TRUNC(p, DAY, 'Asia/Tokyo')) = '2026-01-15'",
        "SELECT 1 FROM d.t a WHERE p > (SELECT MAX(b.other) FROM d.plain b WHERE b.id = a.id)",
        "WITH c AS (SELECT * FROM d.plain) SELECT 1 FROM d.t WHERE p > (SELECT MAX(other) FROM c)",
        "SELECT 1 FROM (SELECT FORMAT_TIMESTAMP('%Y', p) AS y FROM d.t) WHERE y = '2026'"
      })
  void noRewriteIsOfferedWhereItCouldSelectOtherRows(String sql) {
    assertThat(review(sql).findings())
        .singleElement()
        .satisfies(found -> assertThat(found.rewrite()).isNull());
  }
}
