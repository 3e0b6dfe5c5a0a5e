package dev.lopper.insight;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.TimePartitioning;
import com.microsoft.playwright.Page;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class QueryCheckIT extends LopperIT {
  private Reply check(String sql) {
    return api.post(
        "/api/v1/destinations/sandbox/query-check",
        JsonMapper.shared().writeValueAsString(Map.of("sql", sql)));
  }

  private static List<String> codes(JsonNode result) {
    return result.get("findings").findValuesAsString("code");
  }

  private TestTable threeDays(String settings) {
    TestTable table = new TestTable(api, bigQuery).with(settings).save();
    bigQuery.execute(
        "INSERT INTO %s (id, created_at) VALUES (1, '2026-01-01'), (2, '2026-02-01'), (3, '2026-03-01')"
            .formatted(table.target()));
    return table;
  }

  @Test
  void followingARewriteLowersTheEstimate() {
    String select = "SELECT id FROM " + threeDays("").target() + " WHERE ";

    JsonNode before =
        check(select + "FORMAT_TIMESTAMP('%Y-%m', created_at) = '2026-02'").expect(200).json();
    JsonNode after = check(select + before.at("/findings/0/rewrite").asString()).expect(200).json();

    assertThat(codes(before)).containsExactly("FORMAT_PATTERN");
    assertThat(before.get("bytesProcessed").asLong()).isEqualTo(3 * 16);
    assertThat(codes(after)).isEmpty();
    assertThat(before.at("/findings/0/rewriteEstimate/bytesProcessed").asLong()).isEqualTo(16);
    assertThat(before.at("/tables/0/share").asDouble()).isEqualTo(1);
    assertThat(after.at("/tables/0/share").asDouble()).isEqualTo(1.0 / 3);
    assertThat(after.get("bytesProcessed").asLong()).isEqualTo(16);
    assertThat(after.get("bytesBilled").asLong()).isEqualTo(10L << 20);
    assertThat(after.get("modelled").asBoolean()).isTrue();
  }

  @Test
  void theDryRunOverrulesAFilterThatOnlyLooksRight() {
    String table = threeDays("'requirePartitionFilter': true").target();
    JsonNode all =
        check("SELECT id FROM " + table + " WHERE created_at > '2020-01-01'").expect(200).json();
    JsonNode deleting =
        check("DELETE FROM " + table + " WHERE created_at > '2020-01-01'").expect(200).json();
    assertThat(codes(all)).containsExactly("EXCLUDES_NOTHING");
    assertThat(codes(deleting)).containsExactly("EXCLUDES_NOTHING");
  }

  @Test
  void sqlThatIsNotParsedStillGetsItsShares() {
    String table = threeDays("").target();

    // Each level doubles an expression, which the check soon declines to follow.
    StringBuilder sql =
        new StringBuilder(
            "WITH q0 AS (SELECT id FROM " + table + " WHERE created_at = '2026-01-01')");
    IntStream.range(0, 18)
        .forEach(i -> sql.append(", q%d AS (SELECT id + id AS id FROM q%d)".formatted(i + 1, i)));
    JsonNode result = check(sql + " SELECT id FROM q18").expect(200).json();
    assertThat(codes(result)).containsExactly("NOT_PARSED");
    assertThat(result.at("/tables/0/share").asDouble()).isEqualTo(1.0 / 3);
  }

  @Test
  void itSaysWhenATableHasNoPartitionsOrNothingIsRead() {
    TestTable table = threeDays("");
    bigQuery.execute("CREATE TABLE %s.plain AS SELECT 1 AS id".formatted(table.name));
    JsonNode plain = check("SELECT id FROM %s.plain".formatted(table.name)).expect(200).json();
    JsonNode count = check("SELECT COUNT(*) FROM " + table.target()).expect(200).json();
    assertThat(plain.get("notes").toString()).contains("plain has no partitions");
    assertThat(count.get("notes").toString()).contains("reads no bytes");
    assertThat(count.get("bytesBilled").asLong()).isZero();
    assertThat(codes(count)).isEmpty();
  }

  @Test
  void aTableByIngestionTimeIsMeasuredToo() {
    String dataset = uniqueName();
    bigQuery.createTable(dataset, "t", "id INT64", null, TimePartitioning.Type.DAY);
    bigQuery.execute(
        "INSERT %s.t (_PARTITIONTIME, id) VALUES ('2026-01-01', 1), ('2026-01-02', 2)"
            .formatted(dataset));
    JsonNode result =
        check("SELECT id FROM %s.t WHERE _PARTITIONDATE = '2026-01-01'".formatted(dataset))
            .expect(200)
            .json();
    assertThat(result.at("/tables/0/share").asDouble()).isEqualTo(0.5);
  }

  @Test
  void parametersAreSentAndFolded() {
    String body =
        "{\"sql\": \"SELECT id FROM %s WHERE @day IS NULL OR DATE(created_at) = @day\", \"parameters\": [%%s]}"
            .formatted(threeDays("").target());
    String route = "/api/v1/destinations/sandbox/query-check";
    assertThat(
            codes(
                api.post(
                        route,
                        body.formatted("{\"name\": \"day\", \"type\": \"DATE\", \"value\": null}"))
                    .expect(200)
                    .json()))
        .containsExactly("ALWAYS_TRUE");
    JsonNode day =
        api.post(
                route,
                body.replace("@day IS NULL OR", "")
                    .formatted(
                        "{\"name\": \"@day\", \"type\": \"date\", \"value\": \"2026-02-01\"}"))
            .expect(200)
            .json();
    assertThat(day.get("bytesProcessed").asLong()).isEqualTo(16);
    assertThat(
            api.post(route, body.formatted("{\"name\": \"day\", \"type\": \"DAY\"}"))
                .expect(422)
                .text())
        .contains("parameters[0].type");
    assertThat(api.post(route, body.formatted("")).expect(422).text()).contains("day");
  }

  @Test
  void aSavedFileIsReadLikeCleanText() {
    String saved = "\uFEFF-- Orders\r\nSELECT id\r\nFROM " + threeDays("").target() + ";\r\n";

    assertThat(codes(check(saved).expect(200).json())).containsExactly("NO_PARTITION_FILTER");
  }

  @Test
  void nothingIsEverRun() {
    TestTable table = threeDays("");

    JsonNode merge =
        check(
                "MERGE "
                    + table.target()
                    + " T USING (SELECT 1 AS id) S ON T.id = S.id WHEN NOT MATCHED BY SOURCE THEN DELETE")
            .expect(200)
            .json();
    JsonNode drop = check("TRUNCATE TABLE " + table.target()).expect(200).json();

    assertThat(codes(merge)).containsExactly("NOT_MATCHED_BY_SOURCE");
    assertThat(codes(drop)).containsExactly("NOT_PARSED");
    assertThat(drop.get("bytesProcessed").isNumber()).isTrue();
    assertThat(bigQuery.queryJobs(table.name)).hasSize(1);
    assertThat(table.rows("id")).containsExactly("1", "2", "3");
  }

  @Test
  void aStatementThatLacksARequiredFilterStillGetsItsFindings() {
    TestTable table = threeDays("'requirePartitionFilter': true");

    JsonNode result =
        check("SELECT id FROM " + table.target() + " WHERE EXTRACT(MONTH FROM created_at) = 2")
            .expect(200)
            .json();

    assertThat(codes(result)).containsExactly("EXTRACT_PART");
    assertThat(result.get("refusal").asString()).contains("partition elimination");
    assertThat(result.hasNonNull("bytesProcessed")).isFalse();
  }

  @Test
  void badInputIsRefusedWithItsReason() {
    assertThat(check("SELECT FROM WHERE").expect(422).json().at("/errors/0/field").asString())
        .isEqualTo("sql");
    assertThat(check("SELECT 1 FROM nowhere.nothing").expect(422).text()).contains("nowhere");
    check(" ").expect(422);
    assertThat(check("SELECT 1 " + " ".repeat(250_000)).expect(422).text()).contains("250,000");
    assertThat(check("SELECT " + "(".repeat(201) + "1" + ")".repeat(201)).expect(422).text())
        .contains("200 deep");
    assertThat(check("SELECT " + "[(".repeat(100_000)).expect(422).text()).contains("200 deep");
    api.post("/api/v1/destinations/sandbox/query-check", "{}").expect(422);
    api.post("/api/v1/destinations/" + uniqueName() + "/query-check", "{\"sql\": \"SELECT 1\"}")
        .expect(404);
  }

  @Slow
  @Test
  void thePageAnswersAsTheUserTypes() {
    String select = "SELECT id\nFROM " + threeDays("").target();
    Page page = browser.open("/query-check");
    page.click("text=Try an example");
    assertThat(page.locator("#sql")).not().isEmpty();

    page.fill("#sql", "SELECT <b>");
    assertThat(page.locator("#result")).containsText("There is no estimate");
    page.fill(
        "#sql",
        select
            + "\nWHERE DATE(created_at, 'Asia/Tokyo') = '2026-02-01'\n  AND (created_at > '2026-01-01' OR status = '<b>')");
    assertThat(page.locator("[data-code=LOCAL_TIME] pre"))
        .containsText("TIMESTAMP('2026-02-02', 'Asia/Tokyo')");
    assertThat(page.locator("[data-code=OR_WITH_OTHER_COLUMN]")).containsText("status = '<b>'");
    Looks.check(browser, "query-check");

    page.fill("#sql", select);
    page.locator("#sql").pressSequentially(" WHERE created_at = '2026-02-01'");
    assertThat(page.locator("#result")).containsText("No findings");
    assertThat(page.locator("#result .stat").first()).containsText("16 B");
    assertThat(page.locator("#result")).containsText("modelled");
    assertThat(page.locator("#sql")).isFocused();
    assertThat(page.locator("#shares")).containsText("33");
    page.reload();
    assertThat(page.locator("#sql")).hasValue(select + " WHERE created_at = '2026-02-01'");
    assertThat(page.locator("#result")).containsText("No findings");
    page.fill(
        "#sql",
        select + " WHERE FORMAT_TIMESTAMP('%Y-%m', created_at) = '2026-02' AND id IN UNNEST(@ids)");
    page.fill("#parameters", "ids : ARRAY<INT64> : [1, 2]");
    assertThat(page.locator("[data-code=FORMAT_PATTERN]")).containsText("16 B in place of 48 B");
    browser.screenshot("query-check");
  }
}
