package dev.lopper.local.demo;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.lopper.testing.Browser;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** A new user's first minutes, against a process that was started with no word on the demo. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Slow
class DemoIT {
  private static final LopperProcess LOPPER =
      new LopperProcess().with("LOPPER_DEMO", null).with("SERVER_ADDRESS", null);

  @BeforeAll
  static void start() {
    LOPPER.start();
  }

  @AfterAll
  static void stop() {
    LOPPER.close();
  }

  @Test
  @Order(1)
  void aNewUserFlipsTheSwitchAndSeesTheNextMergesBytesFall() {
    try (Browser browser = new Browser(LOPPER.url())) {
      Page page = browser.page();
      page.getByText("Open activity").click();
      assertThat(page.locator("#activity")).containsText("A full scan");
      JsonNode advice = get("/activity/advice");
      assertThat(
              advice.at("/now/mostBytes").asDouble()
                  / advice.at("/now/mergesPerDay").asDouble()
                  / merges("activity", false).get(0).get("bytesBilled").asDouble())
          .isBetween(0.98, 1.02);
      assertThat(advice.get("items").findValuesAsString("code")).contains("PREDICATE_OFF");

      page.getByRole(AriaRole.SWITCH, new Page.GetByRoleOptions().setName("Use a merge predicate"))
          .check();

      assertThat(page.locator("#effect")).containsText("× fewer bytes");
    }
    JsonNode full = merges("activity", false).get(0);
    // On a slow machine, the first may come before the key index is built.
    eventually(() -> merges("activity", true).get(0).at("/placement/index").isObject());
    JsonNode pruned = merges("activity", true).get(0);
    assertThat(full.get("partitions").asInt()).isGreaterThanOrEqualTo(3 * 365);
    assertThat(full.get("bytesProcessed").asLong())
        .isGreaterThan(100 * pruned.get("bytesProcessed").asLong());
    assertThat(full.get("bytesBilled").asLong())
        .isGreaterThan(10 * pruned.get("bytesBilled").asLong());
  }

  @Test
  @Order(2)
  void eachOtherExampleShowsItsFeature() {
    eventually(() -> get("/devices/status").path("quarantinedChanges").asInt() == 1);
    eventually(
        () ->
            merges("devices", true).stream()
                .anyMatch(m -> m.at("/placement/index/placed").asInt(0) > 0));
    eventually(() -> get("/invoices/status").toString().contains("DUPLICATE_KEYS"));
    eventually(() -> !merges("customers", false).isEmpty());
    eventually(() -> LOPPER.bigQuery().totalBytesBilled("MERGE INTO demo.page_views") > 100 << 20);
    eventually(() -> merges("orders", true).stream().anyMatch(m -> m.get("inserted").asInt() > 0));

    assertThat(LOPPER.bigQuery().value("SELECT COUNT(*) FROM demo.orders WHERE id <= 30000"))
        .isEqualTo("30000");
    assertThat(LOPPER.log()).doesNotContain("The demo's");
    assertThat(get("/invoices/advice").get("items").findValuesAsString("code"))
        .containsAnyOf("TABLE_TOO_SMALL", "PREDICATE_COSTS_MORE")
        .doesNotContain("SMALL_PARTITIONS");
    assertThat(get("/devices/advice").get("items").findValuesAsString("code"))
        .doesNotContain("REPLICA_IDENTITY");
    assertThat(get("/devices/advice").get("items").findValuesAsString("link"))
        .noneMatch(link -> link.contains("MONTHLY"));
  }

  @Test
  @Order(3)
  void noSecondProcessMayShareItsData() {
    try (var second = new LopperProcess().with("LOPPER_DATA_DIR", LOPPER.dataFolder().toString())) {
      second.assertRefusesToStart("Another Lopper is using the data folder");
    }
  }

  @Test
  @Order(4)
  void aRestartAfterAKillKeepsTheDataAndTheUsersEdits() throws IOException {
    JsonNode token =
        LOPPER.api().post("/api/v1/tokens", "{\"name\": \"kept\", \"role\": \"ADMIN\"}").json();
    LOPPER.bigQuery().createTable("kept", "rows", "id INT64");
    LOPPER.bigQuery().execute("INSERT INTO `sandbox.kept.rows` (id) VALUES (7)");
    String key = Files.readString(LOPPER.dataFolder().resolve("encryption-key"));
    LOPPER.api().delete("/api/v1/tables/devices?force=true").expect(204);
    LOPPER
        .api()
        .put(
            "/api/v1/tables/invoices",
            """
            {"destination": "sandbox", "dataset": "mine", "table": "invoices",
             "confirm": ["new-target:sandbox.mine.invoices"],
             "primaryKey": ["number"], "columns": [{"name": "number", "type": "INT64"}]}""")
        .expect(200);
    int otherToolsMerges = LOPPER.bigQuery().queryJobs("MERGE INTO demo.page_views").size();

    LOPPER.killAndRestart();

    LOPPER.api().withToken(token.get("token").asString()).get("/api/v1/tokens").expect(200);
    assertThat(LOPPER.bigQuery().lines("SELECT id FROM `sandbox.kept.rows`")).containsExactly("7");
    assertThat(LOPPER.dataFolder().resolve("encryption-key")).hasContent(key);
    // That example runs after the two others, so by then they have run too.
    eventually(
        () -> LOPPER.bigQuery().queryJobs("MERGE INTO demo.page_views").size() > otherToolsMerges);

    LOPPER.api().get("/api/v1/tables/devices").expect(404);
    assertThat(get("/invoices/status").get("pendingChanges").asInt()).isZero();
    assertThat(LOPPER.bigQuery().value("SELECT COUNT(*) FROM mine.invoices")).isEqualTo("0");
    assertThat(LOPPER.bigQuery().value("SELECT COUNT(*) - COUNT(DISTINCT uuid) FROM demo.activity"))
        .isEqualTo("0");
    int merged = merges("activity", true).size();
    eventually(() -> merges("activity", true).size() > merged);
  }

  @Test
  @Order(5)
  void stopsItsDatabaseAndLogsItsAddressAndNoWarning() {
    LOPPER.terminate();

    assertThat(LOPPER.dataFolder().resolve("postgres/data/postmaster.pid")).doesNotExist();
    assertThat(LOPPER.log()).contains("Open " + LOPPER.url()).doesNotContain("WARN", "ERROR");
  }

  private static JsonNode get(String path) {
    return LOPPER.api().get("/api/v1/tables" + path).json();
  }

  private static List<JsonNode> merges(String table, boolean pruned) {
    return get("/" + table + "/merges")
        .path("items")
        .valueStream()
        .filter(merge -> merge.get("state").asString().equals("DONE"))
        .filter(merge -> merge.get("pruned").asBoolean() == pruned)
        .toList();
  }

  private static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(500)).until(condition);
  }
}
