package dev.lopper.insight;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.lopper.insight.cost.CostRollup;
import dev.lopper.run.RunRetention;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class CostIT extends LopperIT {
  private static final String OFF = "'mergePredicate': {'enabled': false, 'column': 'created_at'}";
  private static final String ON = "'mergePredicate': {'enabled': true, 'column': 'created_at'}";
  private static final long LEAST = 20L << 20;

  @Autowired private JdbcClient jdbc;
  @Autowired private CostRollup ledger;
  @Autowired private RunRetention retention;

  @Autowired private Tables tables;

  private JsonNode total(TestTable table) {
    return api.get(table.route() + "/cost?days=400").expect(200).json().get("total");
  }

  private JsonNode newestMergeCost(TestTable table) {
    return api.get(table.route() + "/cost/merges").expect(200).json().at("/items/0/cost");
  }

  private long number(String sql, TestTable table) {
    return jdbc.sql(sql).param(tables.get(table.name).id()).query(Long.class).single();
  }

  private void book(TestTable table) {
    await()
        .until(
            () -> number("SELECT count(*) FROM run WHERE table_id = ? AND NOT closed", table) == 0);
    total(table);
    await()
        .until(
            () -> {
              ledger.book();
              return number(
                      "SELECT count(*) FROM run_cost WHERE table_id = ? AND NOT booked", table)
                  == 0;
            });
  }

  @Slow
  @Test
  void theEstimateOfAnUnprunedMergeMatchesOneThatRanThoughMostOfTheTableIsJson() {
    TestTable table =
        new TestTable(api, bigQuery)
            .columns(
                "id INT64", "created_at TIMESTAMP", "status STRING", "note STRING", "body JSON")
            .with(OFF)
            .save();
    Filled.fill(bigQuery, table.target(), ", body", ", TO_JSON(REPEAT('y', 80000))");
    long unpruned = table.merge(Filled.update(1), Filled.update(51)).get("bytesBilled").asLong();
    assertThat(newestMergeCost(table).get("savedBytes").asLong()).isZero();

    long pruned =
        table
            .with(ON)
            .save()
            .merge(Filled.update(2), Filled.update(52))
            .get("bytesBilled")
            .asLong();

    JsonNode cost = newestMergeCost(table);
    assertThat(cost.get("unprunedBytes").asLong()).isCloseTo(unpruned, withinPercentage(1));
    assertThat(cost.get("savedBytes").asLong()).isCloseTo(unpruned - pruned, withinPercentage(1));
    assertThat(bigQuery.definition(table.name, "orders").getNumBytes()).isGreaterThan(2 * unpruned);
  }

  @Test
  void lookupsAreTakenOffTheSavingEvenBelowZero() {
    TestTable table = new TestTable(api, bigQuery).withoutIndex().save();
    table.merge("{'op': 'insert', 'after': {'id': 1, 'created_at': '2026-01-01T00:00:00Z'}}");
    JsonNode merge = table.merge(Filled.blindUpdate(1));

    JsonNode cost = newestMergeCost(table);
    assertThat(TestTable.kinds(merge)).contains("LOOKUP");
    assertThat(cost.get("lookupBytes").asLong()).isGreaterThanOrEqualTo(LEAST);
    assertThat(cost.get("savedBytes").asLong())
        .isEqualTo(LEAST - merge.get("bytesBilled").asLong())
        .isNegative();
    JsonNode total = total(table);
    long billed = bigQuery.totalBytesBilled(table.name);
    assertThat(total.get("bytesBilled").asLong()).isEqualTo(billed);
    assertThat(total.get("dollars").asDouble())
        .isCloseTo(billed * 6.25 / (1L << 40), within(1e-12));
    assertThat(total.get("modelled").asBoolean()).isTrue();
    JsonNode overview = api.get("/api/v1/overview?q=" + table.name).expect(200).json();
    assertThat(overview.at("/items/0/cost")).isEqualTo(total);
    assertThat(overview.at("/totals/cost")).isEqualTo(total);
  }

  @Slow
  @Test
  void capacityPricingChargesSlotTimeAndClaimsNoMoneySaved() {
    TestTable table = new TestTable(api, bigQuery).save();
    table.merge(Filled.update(1));
    book(table);
    String destination = uniqueName();
    api.put(
            "/api/v1/destinations/" + destination,
            "{\"project\": \"reserved\", \"location\": \"US\", \"pricing\": \"CAPACITY\", \"pricePerSlotHour\": 0.04}")
        .expect(201);
    jdbc.sql("UPDATE ledger SET destination = ?, slot_millis = 1800000 WHERE table_id = ?")
        .params(destination, tables.get(table.name).id())
        .update();

    JsonNode total = total(table);
    api.delete("/api/v1/destinations/" + destination).expect(204);

    assertThat(total.get("dollars").asDouble()).isCloseTo(0.02, within(1e-12));
    assertThat(total.hasNonNull("savedDollars")).isFalse();
    assertThat(total(table).get("bytesBilled")).isEqualTo(total.get("bytesBilled"));
  }

  @Test
  void rollingUpKeepsTheTotalsAndTheLatestFlush() {
    TestTable table = new TestTable(api, bigQuery).save();
    table.merge(Filled.update(1));
    table.merge(Filled.blindUpdate(1));
    long latest =
        table.with("'flushInterval': 'PT2H'").save().merge(Filled.update(1)).get("id").asLong();
    JsonNode before = total(table);
    book(table);
    assertThat(total(table)).isEqualTo(before);
    long id = tables.get(table.name).id();
    jdbc.sql(
            """
            WITH aged AS (UPDATE run SET started_at = started_at - interval '40 days',
                ended_at = ended_at - interval '40 days' WHERE table_id = :id)
            UPDATE ledger SET started_at = started_at - interval '40 days' WHERE table_id = :id
            """)
        .param("id", id)
        .update();
    jdbc.sql(
            "INSERT INTO run (uuid, table_id, kind, destination, job_project, modelled, state, started_at, ended_at)"
                + " VALUES (gen_random_uuid(), ?, 'UNSETTLED', 'sandbox', 'sandbox', true, 'FAILED',"
                + " now() - interval '50 days', now() - interval '50 days')")
        .param(id)
        .update();
    JsonNode comparisons = api.get(table.route() + "/cost/comparisons").expect(200).json();

    ledger.book();
    ledger.rollUp();
    retention.deleteOld();

    assertThat(total(table)).isEqualTo(before);
    assertThat(api.get(table.route() + "/cost/comparisons").json()).isEqualTo(comparisons);
    assertThat(table.merges()).singleElement().matches(merge -> merge.get("id").asLong() == latest);
    assertThat(number("SELECT count(*) FROM run WHERE table_id = ? AND NOT closed", table)).isOne();
    assertThat(
            number(
                "SELECT count(*) FROM ledger WHERE table_id = ? AND started_at <> date_trunc('day', started_at, 'UTC')",
                table))
        .isZero();
    assertThat(table.merge(Filled.update(1)).get("state").asString()).isEqualTo("DONE");
  }

  @Test
  void oldHourlyCostsRollUpIntoMonthsWithTheSameTotal() {
    TestTable table = new TestTable(api, bigQuery).save();
    jdbc.sql(
            """
            INSERT INTO ledger SELECT ?, hour, 'FLUSH', 'sandbox', true, 0, 1, 2, 3, 4, 0, 5, 6, 7, 8, 9
            FROM generate_series(timestamptz '2020-01-01 00:00Z', '2020-12-31 23:00Z', '1 hour') hour
            """)
        .param(tables.get(table.name).id())
        .update();

    ledger.rollUp();

    assertThat(number("SELECT count(*) FROM ledger WHERE table_id = ?", table)).isEqualTo(12);
    assertThat(number("SELECT sum(bytes_billed) FROM ledger WHERE table_id = ?", table))
        .isEqualTo(3 * 24 * 366);
  }

  @Test
  void aNameThatLooksLikeAFormulaIsTextInEveryExport() {
    TestTable table = new TestTable(api, bigQuery);
    String name = "-A1-" + table.name;
    String route = "/api/v1/tables/" + name;
    api.put(route, table.settings()).expect(201);
    api.post(route + "/changes", Filled.update(1).replace('\'', '"')).expect(202);
    api.post(route + "/flush").expect(202);
    await().until(() -> api.get(route + "/status").json().get("pendingChanges").asLong() == 0);

    for (String file :
        List.of("/api/v1/cost.csv", route + "/cost.csv", route + "/cost/merges.csv")) {
      assertThat(api.get(file).expect(200).text().split("[,\r\n]"))
          .contains("'" + name)
          .doesNotContain(name);
    }
  }

  @Test
  void aPeriodOutOfRangeIsRefused() {
    assertThat(api.get("/api/v1/cost?days=0").expect(422).text()).contains("1 to 400 days");
    api.get("/api/v1/cost.csv?days=401").expect(422);
    api.get("/api/v1/tables/" + uniqueName() + "/cost").expect(404);
  }

  @Slow
  @Test
  void aUserSeesWhatTurningThePredicateOnChangedAndExportsIt() throws IOException {
    TestTable table = new TestTable(api, bigQuery).with(OFF).save();
    Filled.fill(bigQuery, table.target());
    table.merge(Filled.update(1));
    long unpruned = table.merge(Filled.update(2)).get("bytesBilled").asLong();
    table.with(ON).save().merge(Filled.update(3));

    JsonNode comparison = api.get(table.route() + "/cost/comparisons").json().at("/items/0");
    assertThat(comparison.get("changes"))
        .isEqualTo(
            TestTable.json(
                "[{'field': 'mergePredicate.enabled', 'before': 'false', 'after': 'true'}]"));
    assertThat(comparison.at("/before/merges").asLong()).isEqualTo(2);
    assertThat(comparison.at("/before/bytesBilled").asLong()).isEqualTo(unpruned);
    assertThat(comparison.at("/before/partitions").asLong()).isEqualTo(Filled.DAYS);
    assertThat(comparison.at("/after/bytesBilled").asLong()).isEqualTo(LEAST);
    assertThat(comparison.at("/after/partitions").asLong()).isOne();
    assertThat(comparison.at("/after/freshnessMillis").asDouble())
        .isGreaterThanOrEqualTo(comparison.at("/after/durationMillis").asDouble());

    total(table);
    Page page = browser.open("/cost");
    assertThat(page.locator("h1")).containsText("Modelled");
    page.selectOption("#days", "7");
    page.waitForURL("**/cost?days=7");
    page.waitForSelector(".chart canvas");
    Looks.check(browser, "cost");
    Locator link = page.locator("a:text-is('" + table.name + "')");
    while (link.count() == 0) {
      page.navigate("/cost" + page.getAttribute("a[rel=next]", "href"));
    }
    link.click();
    assertThat(page.locator("#comparison .changes")).hasText("mergePredicate.enabled false true");
    assertThat(page.locator("#comparison tr:has-text('Bytes billed')")).containsText("20 MiB");
    assertThat(page.locator("#comparison tr:has-text('Partitions') .badge.good"))
        .hasText("98.3% less");
    page.waitForSelector(".chart canvas");
    Looks.check(browser, "table-cost");

    Download download = page.waitForDownload(() -> page.click("text=Merges as CSV"));
    List<String> lines = Files.readAllLines(download.path());
    assertThat(lines).hasSize(4);
    assertThat(lines.get(0)).endsWith("estimated_saved_dollars,modelled,hidden_runs");
    assertThat(lines.get(1)).contains("," + LEAST + ",").endsWith(",true,0");
    assertThat(api.get("/api/v1/cost.csv").expect(200).text()).contains("," + table.name + ",");
  }
}
