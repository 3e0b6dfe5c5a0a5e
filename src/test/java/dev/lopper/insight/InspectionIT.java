package dev.lopper.insight;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class InspectionIT extends LopperIT {
  private List<String> partitions(JsonNode details) {
    return details
        .get("partitions")
        .valueStream()
        .map(p -> p.get("partition").asString() + " " + p.get("rows") + " " + p.get("merges"))
        .toList();
  }

  private long otherBytes(TestTable table) {
    return api.get(table.route() + "/cost").json().at("/total/otherBytes").asLong();
  }

  @ParameterizedTest
  @CsvSource({"HOURLY, 2026-03-04 05:00", "DAILY, 2026-03-04", "MONTHLY, 2026-03", "YEARLY, 2026"})
  void sizesAreBilledOnlyOnRequestAndCountInTheCost(String granularity, String label) {
    TestTable table =
        new TestTable(api, bigQuery)
            .with(
                "'mergePredicate': {'enabled': true, 'column': 'created_at', 'granularity': '"
                    + granularity
                    + "'}")
            .save();
    table.merge(
        "{'op': 'insert', 'after': {'id': 1, 'created_at': '2026-03-04T05:06:07Z'}}",
        "{'op': 'insert', 'after': {'id': 2, 'created_at': '1900-01-01T00:00:00Z'}}");
    bigQuery.execute("INSERT INTO " + table.target() + " (id) VALUES (3), (4)");

    JsonNode unread = api.get(table.route() + "/details").expect(200).json();
    api.get(table.route() + "/advice").expect(200);
    assertThat(unread.hasNonNull("sizesReadAt")).isFalse();
    assertThat(otherBytes(table)).isZero();

    api.post(table.route() + "/details/refresh").expect(200);

    assertThat(partitions(api.get(table.route() + "/details").json()))
        .containsExactly("__UNPARTITIONED__ 1 1", "__NULL__ 2 0", label + " 1 1");
    assertThat(otherBytes(table))
        .isEqualTo(unread.at("/refresh/bytesBilled").asLong())
        .isPositive();
  }

  @Slow
  @Test
  void integerRangesAndTheDefinitionAreShown() {
    TestTable table =
        new TestTable(api, bigQuery)
            .with(
                "'mergePredicate': {'enabled': true, 'column': 'id', 'range': {'start': -100, 'end': 100, 'interval': 50}}")
            .with("'clustering': ['status'], 'requirePartitionFilter': true")
            .save();
    table.merge("{'op': 'insert', 'after': {'id': -7}}");

    JsonNode details = api.post(table.route() + "/details/refresh").expect(200).json();

    assertThat(partitions(details))
        .containsExactly("__UNPARTITIONED__ 0 0", "__NULL__ 0 0", "-50 1 1");
    assertThat(details.get("clustering")).isEqualTo(TestTable.json("['status']"));
    assertThat(details.get("requirePartitionFilter").asBoolean()).isTrue();
    assertThat(
            browser
                .open("/tables/" + table.name + "/advice")
                .locator("[data-code=TABLE_TOO_SMALL]"))
        .isVisible();
  }

  @Slow
  @Test
  void pagesExplainATableWithoutPartitionsAndOneThatIsGone() {
    TestTable table =
        new TestTable(api, bigQuery).with("'mergePredicate': {'enabled': false}").save();
    String pages = "/tables/" + table.name;
    assertThat(browser.open(pages + "/cost").locator("main")).containsText("Nothing was billed");
    assertThat(browser.open(pages + "/advice").locator("main"))
        .containsText("once the table has merged");
    table.merge(Filled.update(1));

    api.post(table.route() + "/details/refresh").expect(409);
    assertThat(browser.open(pages + "/details").locator("main")).containsText("not partitioned");
    assertThat(browser.open(pages + "/advice").locator("main"))
        .containsText("Estimated cost per day");

    bigQuery.dropTable(table.name, "orders");
    api.get(table.route() + "/advice").expect(409);
    assertThat(browser.open(pages + "/details").locator("main"))
        .containsText("no longer has the table");
  }

  @Test
  void aFailedReadingSaysWhyAndCanBeRepeated() {
    TestTable table = new TestTable(api, bigQuery).save();

    try (ArmedFault denied =
        sandbox
            .faults()
            .inject(Fault.of(FaultKind.JOB_ACCESS_DENIED).job("SELECT").containing(table.name))) {
      assertThat(api.post(table.route() + "/details/refresh").expect(502).text())
          .contains("Access Denied");
      assertThat(denied.fired()).isOne();
    }

    assertThat(
            api.post(table.route() + "/details/refresh")
                .expect(200)
                .json()
                .hasNonNull("sizesReadAt"))
        .isTrue();
  }

  @Slow
  @Test
  void aUserReadsTheSizesAndIsAdvisedFromRealMerges() {
    TestTable table =
        new TestTable(api, bigQuery)
            .withoutIndex()
            .with(
                "'mergePredicate': {'enabled': true, 'column': 'created_at', 'granularity': 'DAILY'}")
            .save();
    Filled.fill(bigQuery, table.target());
    bigQuery.execute(
        "INSERT INTO " + table.target() + " (id, note) VALUES (-1, REPEAT('x', 700000))");
    table.merge(Filled.update(1), Filled.blindUpdate(2000));
    table.merge(
        Filled.update(51),
        "{'op': 'upsert', 'after': {'id': 9000, 'created_at': '" + Filled.daysAgo(0) + "'}}");

    Page page = browser.open("/tables/" + table.name + "/details");
    assertThat(page.locator("#price")).containsText("Bills about 10 MiB");
    page.click("button:has-text('Read sizes')");
    page.waitForSelector(".chart canvas");
    assertThat(page.locator("tr:has-text('__NULL__')")).containsText("684 KiB");
    assertThat(page.locator("tr:has-text('" + Filled.daysAgo(40).substring(0, 10) + "')"))
        .containsText("1 of 2");
    Looks.check(browser, "details");

    page.click("#page-advice");
    assertThat(page.locator("[data-code=STABLE]")).isVisible();
    assertThat(page.locator("[data-code=REPLICA_IDENTITY]")).containsText("before");
    assertThat(page.locator("#comparison")).containsText("What its merges billed");
    browser.screenshot("advice");
    assertThat(page.locator("a[aria-label='Repartition monthly']"))
        .hasAttribute(
            "href", "/tables/" + table.name + "/repartition?column=created_at&granularity=MONTHLY");
    Looks.check(browser, "advice");
  }
}
