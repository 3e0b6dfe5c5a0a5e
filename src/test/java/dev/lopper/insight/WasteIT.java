package dev.lopper.insight;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.cloud.bigquery.TimePartitioning;
import com.microsoft.playwright.Page;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class WasteIT extends LopperIT {
  private static final String WASTE = "/api/v1/destinations/sandbox/waste";
  private static final String VIEW = "INFORMATION_SCHEMA.JOBS";
  private static final String COLUMNS =
      "id INT64, created_at TIMESTAMP, status STRING, note STRING";

  private void mergeByAnotherTool(String table, int times, String filter) {
    for (int i = 0; i < times; i++) {
      bigQuery.execute(
          "MERGE %s T USING (SELECT 1 AS id) S ON T.id = S.id %s WHEN MATCHED THEN UPDATE SET status = 'paid'"
              .formatted(table, filter));
    }
  }

  @Slow
  @Test
  void aUserSurveysTheProjectAndSetsUpTheTableThatIsScannedInFull() {
    String dataset = uniqueName();
    bigQuery.createTable(dataset, "wasteful", COLUMNS, "created_at", TimePartitioning.Type.DAY);
    bigQuery.createTable(dataset, "thrifty", COLUMNS, "created_at", TimePartitioning.Type.DAY);
    bigQuery.createTable(dataset, "flat", COLUMNS);
    for (String table : List.of("wasteful", "thrifty", "flat")) {
      Filled.fill(bigQuery, dataset + "." + table);
    }
    mergeByAnotherTool(dataset + ".wasteful", 4, "");
    mergeByAnotherTool(dataset + ".flat", 3, "");
    mergeByAnotherTool(dataset + ".thrifty", 3, "AND T.created_at >= '" + Filled.daysAgo(7) + "'");
    int billedQueries = bigQuery.queryJobs(VIEW).size();

    Page page = browser.open("/destinations/waste");
    assertThat(page.locator("#price")).containsText("about 10 MiB");
    assertThat(api.get(WASTE).expect(200).json().at("/refresh/bytesBilled").asLong())
        .isEqualTo(10L << 20);
    assertThat(bigQuery.queryJobs(VIEW)).hasSize(billedQueries);
    page.click("button:has-text('Survey')");
    assertThat(page.locator("tr:has-text('" + dataset + ".wasteful')"))
        .containsText("Scanned in full");
    Looks.check(browser, "waste");

    JsonNode report = api.get(WASTE).expect(200).json();
    List<JsonNode> items =
        report
            .get("items")
            .valueStream()
            .filter(i -> i.get("dataset").asString().equals(dataset))
            .toList();
    assertThat(bigQuery.queryJobs(VIEW)).hasSize(billedQueries + 1);
    assertThat(report.get("modelled").asBoolean()).isTrue();
    assertThat(items)
        .extracting(
            item -> item.get("table").asString() + " " + item.at("/diagnosis/verdict").asString())
        .containsExactly("wasteful FULL_SCAN", "flat NOT_PARTITIONED", "thrifty PRUNED");
    long billed = bigQuery.totalBytesBilled("MERGE " + dataset + ".wasteful");
    assertThat(items.get(0).get("bytesBilled").asLong()).isEqualTo(billed);
    assertThat(items.get(0).at("/diagnosis/likelySavedBytes").asLong())
        .isCloseTo(billed - 4 * (20L << 20), withinPercentage(1));
    assertThat(items.get(2).at("/diagnosis/likelySavedBytes").asLong()).isZero();

    page.click("tr:has-text('" + dataset + ".wasteful') >> text=Set up");
    page.waitForURL("**/tables/new?destination=sandbox&dataset=" + dataset + "&table=wasteful");
    assertThat(page.locator("main")).containsText("created_at");
  }

  @Test
  void aSurveyThatIsDeniedNamesTheRoleAndKeepsTheLastOne() {
    JsonNode last = api.post(WASTE + "/refresh?days=1").expect(200).json();

    try (ArmedFault denied =
        sandbox.faults().inject(Fault.of(FaultKind.ACCESS_DENIED).containing(VIEW))) {
      assertThat(api.post(WASTE + "/refresh").expect(502).text())
          .contains("roles/bigquery.resourceViewer");
      assertThat(denied.fired()).isOne();
    }

    assertThat(api.get(WASTE).json().get("surveyedAt")).isEqualTo(last.get("surveyedAt"));
  }

  @Test
  void aViewerCanReadASurveyButNotStartOne() {
    Api viewer = api.withNewToken("VIEWER");

    viewer.get(WASTE).expect(200);
    viewer.post(WASTE + "/refresh").expect(403);
    viewer.post("/api/v1/tables/any/details/refresh").expect(403);
    viewer.get(WASTE + "?days=181").expect(422);
    viewer.get("/api/v1/destinations/" + uniqueName() + "/waste").expect(404);
  }
}
