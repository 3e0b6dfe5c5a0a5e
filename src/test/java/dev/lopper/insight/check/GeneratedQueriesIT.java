package dev.lopper.insight.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.JobStatistics.QueryStatistics;
import com.google.cloud.bigquery.QueryJobConfiguration;
import dev.lopper.schema.Column;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Random queries over a year of rows, checked against what the sandbox reads and returns. */
@Slow
class GeneratedQueriesIT extends LopperIT {
  private static final int QUERIES = Integer.getInteger("queries", 150);
  private static final int DAYS = 366;

  /** {@code #} is the partition column, and {@code @} its table's alias. */
  private static final List<String> ANY_TYPE =
      List.of(
          "# = '2020-03-01'",
          "# >= '2020-12-01'",
          "'2020-02-01' > #",
          "# BETWEEN '2020-03-01' AND '2020-03-09'",
          "# IN ('2020-03-01', '2020-05-01')",
          "# IS NULL",
          "# != '2020-03-01'",
          "EXTRACT(MONTH FROM #) = 2",
          "('All' = 'All' OR # = '2020-03-01')",
          "(# = '2020-03-01' OR # IS NULL)",
          "(# = '2020-03-01' OR @views = 3)",
          "@views > 2",
          "CAST(# AS DATE) IS NULL",
          "CAST(# AS DATE) < '2020-02-01'");

  private static final List<String> ON_DATE =
      List.of(
          "FORMAT_DATE('%Y-%m', #) = '2020-02'",
          "# + 1 > '2020-12-01'",
          "FORMAT_DATE('%Y%m', #) IN ('202002', '202011')",
          "DATE_TRUNC(#, MONTH) = '2020-02-01'");
  private static final List<String> ON_TIMESTAMP =
      List.of(
          "CAST(TIMESTAMP_TRUNC(#, DAY) AS DATE) >= '2020-12-01'",
              "FORMAT_TIMESTAMP('%Y-%m', #, 'Asia/Tokyo') = '2020-03'",
          "FORMAT_TIMESTAMP('%Y-%m', #) BETWEEN '2020-03' AND '2020-04'",
              "'2020-11' < FORMAT_TIMESTAMP('%Y-%m', #, 'America/Denver')",
          "DATE(DATETIME(#, 'America/Denver')) BETWEEN '2020-03-07' AND '2020-03-08'",
              "# + INTERVAL 7 HOUR <= '2020-02-01'",
          "DATE_TRUNC(DATE(DATETIME(#, 'Asia/Tokyo')), QUARTER) = '2020-04-01'",
              "DATE(#) = '2020-03-01'");

  /** {@code T} is the table, {@code P} its partition column, and {@code F(x)} a filter on x. */
  private static final List<String> FRAMES =
      List.of(
          "SELECT SUM(views) FROM T WHERE F()",
          "SELECT SUM(a.views) FROM T AS a WHERE F(a.) AND F(a.)",
          "SELECT SUM(a.views) FROM T a WHERE F(a.) OR F(a.)",
          "WITH s AS (SELECT P, views FROM T) SELECT SUM(views) FROM s WHERE F()",
          "SELECT SUM(views) FROM (SELECT * FROM T LIMIT 99999) WHERE F()",
          "SELECT SUM(views) FROM (SELECT P, views FROM T UNION ALL SELECT P, views FROM T WHERE FALSE) WHERE F()",
          "SELECT SUM(a.views) FROM OTHER c LEFT JOIN T a ON a.id = c.id WHERE F(a.)",
          "SELECT SUM(a.views) FROM OTHER c LEFT JOIN T a ON a.id = c.id AND F(a.)",
          "SELECT SUM(a.views) FROM T a LEFT JOIN OTHER c ON a.id = c.id AND F(a.)",
          "SELECT SUM(a.views) FROM T a FULL JOIN OTHER c ON a.id = c.id WHERE F(a.)",
          "SELECT SUM(a.views) FROM T a JOIN OTHER c ON a.id = c.id AND F(a.)",
          "SELECT COUNT(*) FROM OTHER c WHERE id IN (SELECT views FROM T WHERE F())");

  private final Random random = new Random(Long.getLong("seed", 1));
  private final String dataset = uniqueName();

  @Test
  void findingsAgreeWithThePartitionsReadAndRewritesWithTheRows() {
    bigQuery.createDataset(dataset);
    bigQuery.execute(
        "CREATE TABLE %s.other AS SELECT id FROM UNNEST(GENERATE_ARRAY(0, 3000, 7)) AS id"
            .formatted(dataset));
    Map<String, Boolean> isDate =
        new TreeMap<>(Map.of("day", true, "month", true, "year", false, "ts", false));
    isDate.forEach(
        (column, date) ->
            bigQuery.execute(
                "CREATE TABLE %1$s.by_%2$s PARTITION BY %3$s AS SELECT n AS id, n AS views, %4$s(TIMESTAMP_ADD(TIMESTAMP '2020-01-01', INTERVAL 3 * n HOUR)) AS %2$s FROM UNNEST(GENERATE_ARRAY(0, %5$s)) AS n"
                    .formatted(
                        dataset,
                        column,
                        date ? column : "DATE(" + column + ")",
                        date ? "DATE" : "",
                        8 * DAYS - 1)));
    int whole = 0;
    int rewrites = 0;
    for (int i = 0; i < QUERIES; i++) {
      String column = any(List.copyOf(isDate.keySet()));
      String sql = query(column, isDate.get(column));
      JsonNode result =
          api.post(
                  "/api/v1/destinations/sandbox/query-check",
                  JsonMapper.shared().writeValueAsString(Map.of("sql", sql)))
              .expect(200)
              .json();
      long partitions = partitionsRead(sql);
      List<String> messages = result.get("findings").findValuesAsString("message");
      boolean alarmed =
          messages.stream()
              .anyMatch(
                  message ->
                      !message.contains("does limit this scan")
                          && !message.contains("all the same"));
      assertThat(alarmed)
          .as("%s reads %s partitions: %s", sql, partitions, messages)
          .isEqualTo(partitions >= DAYS * ShareMeter.WHOLE);
      JsonNode read =
          result
              .get("tables")
              .valueStream()
              .filter(table -> table.get("table").asString().contains("by_"))
              .findFirst()
              .orElseThrow();
      assertThat(read.get("share").asDouble())
          .as(sql)
          .isCloseTo((double) partitions / DAYS, within(1e-9));
      assertThat(explainedByShape(sql, column, isDate.get(column)))
          .as("without the dry run: %s reads %s", sql, partitions)
          .isEqualTo(partitions == DAYS);
      whole += alarmed ? 1 : 0;
      for (JsonNode finding : result.get("findings")) {
        if (finding.hasNonNull("rewrittenSql")) {
          String rewritten = finding.get("rewrittenSql").asString();
          assertThat(bigQuery.lines(rewritten))
              .as("%s for %s", rewritten, sql)
              .isEqualTo(bigQuery.lines(sql));
          rewrites++;
        }
      }
    }
    assertThat(whole).isBetween(QUERIES / 5, QUERIES * 4 / 5);
    assertThat(rewrites).isGreaterThan(QUERIES / 10);
  }

  private String query(String column, boolean date) {
    List<String> shapes = new ArrayList<>(ANY_TYPE);
    shapes.addAll(date ? ON_DATE : ON_TIMESTAMP);
    String frame =
        any(FRAMES)
            .replaceAll("\\bT\\b", dataset + ".by_" + column)
            .replaceAll("\\bP\\b", column)
            .replace("OTHER", dataset + ".other");
    return Pattern.compile("F\\((a\\.)?\\)")
        .matcher(frame)
        .replaceAll(
            filter -> {
              String alias = Objects.requireNonNullElse(filter.group(1), "");
              return any(shapes).replace("#", alias + column).replace("@", alias);
            });
  }

  /** Whether the filters' shapes alone say that nothing limits the scan. */
  private boolean explainedByShape(String sql, String column, boolean date) {
    Type type = date ? Type.DATE : Type.TIMESTAMP;
    List<Column> columns =
        List.of(
            Column.of("id", Type.INT64), Column.of("views", Type.INT64), Column.of(column, type));
    return QueryReview.of(
            sql,
            new QueryReview.Context(
                "sandbox",
                name ->
                    Optional.of(
                        name.table().equals("other")
                            ? TableDefinition.unpartitioned(name, columns.subList(0, 1))
                            : new TableDefinition(
                                name,
                                columns,
                                Partitioning.byTime(column, type, Granularity.DAILY),
                                List.of(),
                                null,
                                false)),
                List.of(),
                List.of(),
                LocalDate.EPOCH))
        .findings()
        .stream()
        .anyMatch(finding -> !finding.message().contains("does limit this scan"));
  }

  private long partitionsRead(String sql) {
    QueryStatistics statistics =
        bigQuery
            .google()
            .create(JobInfo.of(QueryJobConfiguration.newBuilder(sql).setDryRun(true).build()))
            .getStatistics();
    return statistics.getTotalPartitionsProcessed();
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
