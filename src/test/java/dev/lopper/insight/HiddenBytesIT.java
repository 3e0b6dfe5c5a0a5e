package dev.lopper.insight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestServiceAccount;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Under row-level security BigQuery reports no bytes, which must never be shown as none. */
class HiddenBytesIT extends LopperIT {
  @AutoClose private final TestServiceAccount account = new TestServiceAccount();
  private TestTable table;

  @BeforeEach
  void protectATable() {
    table = new TestTable(api, bigQuery);
    api.put(
            "/api/v1/destinations/" + table.name,
            JsonMapper.shared()
                .writeValueAsString(
                    Map.of(
                        "project",
                        "sandbox",
                        "location",
                        "US",
                        "stagingDataset",
                        table.name + "_staging",
                        "serviceAccountKey",
                        account.key())))
        .expect(201);
    table.with("'destination': '%s'".formatted(table.name)).save();
    Filled.fill(bigQuery, table.target());
    new Api(sandbox.url().toString())
        .post(
            "/bigquery/v2/projects/sandbox/datasets/%s/tables/orders/rowAccessPolicies"
                .formatted(table.name),
            TestTable.json(
                    "{'rowAccessPolicyReference': {'policyId': 'all'}, 'grantees': ['allAuthenticatedUsers'], 'filterPredicate': 'TRUE'}")
                .toString())
        .expect(200);
  }

  private JsonNode get(String path) {
    return api.get(table.route() + path).expect(200).json();
  }

  @Test
  void mergesClaimNoSavingAndNoEstimateIsZero() {
    JsonNode merge = table.merge(Filled.update(1));

    JsonNode total = get("/cost").get("total");
    assertThat(total.get("savedBytes").asLong()).isZero();
    assertThat(total.hasNonNull("savedDollars")).isFalse();
    assertThat(total.get("hiddenRuns").asLong()).isPositive();
    assertThat(merge.get("bytesHidden").asBoolean()).isTrue();
    assertThat(merge.get("jobs").findValuesAsString("bytesHidden"))
        .containsExactly("false", "true");
    assertThat(table.alerts()).isEmpty();
    assertThat(api.get(table.route() + "/cost/merges.csv").text().lines().skip(1))
        .singleElement()
        .asString()
        .matches(".*,DONE,1,,,,\\d+,,,,,false,1");

    JsonNode advice = get("/advice");
    assertThat(advice.get("bytesHidden").asBoolean()).isTrue();
    assertThat(advice.hasNonNull("liveView")).isFalse();
    assertThat(advice.get("measured").asBoolean()).isFalse();
    assertThat(advice.at("/now/leastBytes").asLong()).isEqualTo(24 * (20L << 20));

    JsonNode check =
        api.post(
                "/api/v1/destinations/" + table.name + "/query-check",
                "{\"sql\": \"SELECT note FROM %s\"}".formatted(table.target()))
            .expect(200)
            .json();
    assertThat(check.hasNonNull("bytesBilled")).isFalse();
    assertThat(check.get("notes").toString())
        .contains("Row-level security hides")
        .doesNotContain("bills nothing");
    assertThat(check.get("findings").findValuesAsString("code"))
        .containsExactly("NO_PARTITION_FILTER");

    JsonNode price =
        api.post(table.route() + "/repartition/plan", "{\"granularity\": \"MONTHLY\"}")
            .expect(200)
            .json()
            .get("price");
    assertThat(price.get("bytesHidden").asBoolean()).isTrue();
    assertThat(price.get("estimatedBytes").asLong())
        .isGreaterThan(3 * bigQuery.definition(table.name, "orders").getNumBytes());

    JsonNode survey =
        api.post("/api/v1/destinations/" + table.name + "/waste/refresh").expect(200).json();
    assertThat(
            survey
                .get("items")
                .valueStream()
                .filter(item -> item.get("dataset").asString().equals(table.name))
                .map(item -> item.at("/diagnosis/verdict").asString()))
        .containsExactly("HIDDEN");
  }

  @Slow
  @Test
  void pagesSayHidden() {
    long id = table.merge(Filled.update(1)).get("id").asLong();
    table.with("'flushInterval': 'PT2H'").save().merge(Filled.update(2));
    String pages = "/tables/" + table.name;
    assertThat(browser.open(pages + "/merges/" + id).locator("main").innerText())
        .contains("Billed\nHidden", "Partitions read\nHidden")
        .doesNotContain("Billed\n0 B");
    for (String page :
        List.of(
            "/?q=" + table.name,
            pages,
            pages + "/merges",
            pages + "/repartition?granularity=MONTHLY",
            pages + "/cost")) {
      assertThat(browser.open(page).locator("main").innerText())
          .as(page)
          .contains("Hidden")
          .doesNotContain("$0.00 ", "No merge yet")
          .doesNotContainPattern("(?<![\\d.])0 B");
    }
    browser.screenshot("hidden-cost");
  }
}
