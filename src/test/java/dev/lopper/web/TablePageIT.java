package dev.lopper.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.WaitUntilState;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.JsonNode;

@Slow
class TablePageIT extends ConsoleIT {
  private static final String UPDATE =
      """
      {"op": "update", "after": {"id": 1, "day": "2024-01-02", "note": "<b>new</b>"}}""";

  @Autowired private Tables tables;
  @Autowired private Holds holds;
  @Autowired private Suspensions suspensions;
  @Autowired private JdbcTemplate jdbc;

  @Test
  void flippingTheSwitchIsAllItTakesAndThePageShowsTheBytesFall() {
    createTableWithHistory();
    merge(UPDATE);
    Page page = browser.open(address);
    assertThat(field(page, "Partition column")).hasValue("day");
    assertThat(field(page, "Granularity")).hasValue("DAILY");
    assertThat(page.locator("#activity")).containsText("A full scan");
    assertThat(page.locator("#what-to-do")).containsText("Turn on the predicate");

    theSwitch(page).press("Space");

    assertThat(page.locator("#effect")).containsText("The next merge uses the predicate");
    assertThat(theSwitch(page)).isChecked();
    assertThat(theSwitch(page)).isFocused();
    assertThat(settings().at("/mergePredicate/enabled").asBoolean()).isTrue();
    merge(UPDATE);
    assertThat(page.locator("#effect")).containsText(Pattern.compile("\\d{2,}× fewer bytes"));
    assertThat(page.locator(".chart canvas")).isVisible();
    assertThat(page.locator("#what-to-do")).containsText("Nothing");
    browser.screenshot("table");
    assertThat(page.locator(".chart")).hasAttribute("data-chart", Pattern.compile("Predicate on"));
    assertThat(page.getByText("Modelled", new Page.GetByTextOptions().setExact(true))).isVisible();

    theSwitch(page).click();

    assertThat(page.locator("#effect")).hasCount(0);
    assertThat(settings().at("/mergePredicate/enabled").asBoolean()).isFalse();
  }

  @Test
  void hourlyIsUnavailableForADateAndAWrongGranularityIsExplainedBesideIt() {
    createTable("");
    Page page = browser.open(address);
    assertThat(page.locator("option[value=HOURLY]")).hasAttribute("disabled", "disabled");
    assertThat(page.getByText("a DATE has no hours")).isVisible();

    field(page, "Granularity").selectOption("MONTHLY");
    theSwitch(page).click();

    assertThat(notes(page, "mergePredicate.granularity")).containsText("daily on day, not monthly");
    assertThat(theSwitch(page)).not().isChecked();
    assertThat(settings().at("/mergePredicate/enabled").asBoolean()).isFalse();
  }

  @Test
  void theFormIsPrefilledFromTheLiveTableAndNotFromTheSettings() {
    createTable("");
    bigQuery.dropTable(name, "events");
    bigQuery.execute(
        "CREATE TABLE %s.events (id INT64, day DATE, note STRING, seen TIMESTAMP) PARTITION BY TIMESTAMP_TRUNC(seen, HOUR)"
            .formatted(name));

    Page page = browser.open(address);
    theSwitch(page).click();

    assertThat(page.locator("#predicate")).containsText("On: a merge reads only");
    assertThat(settings().at("/mergePredicate/column").asString()).isEqualTo("seen");
    assertThat(settings().at("/mergePredicate/granularity").asString()).isEqualTo("HOURLY");
  }

  @Test
  void aSwitchWhoseSaveNeverArrivedFlipsBack() {
    createTable("");
    Page page = browser.open(address);
    page.route("**/predicate", Route::abort);

    theSwitch(page).click();

    assertThat(page.locator("#toasts")).containsText("cannot be reached");
    assertThat(theSwitch(page)).not().isChecked();
    browser.forgive("ERR_FAILED");
    browser.forgive("htmx:");
  }

  @Test
  void aFlipOnAnOutdatedPageOverwritesNothing() {
    createTable("");
    Page page = browser.open(address);
    theSwitch(page).focus();
    api.put(route, settings().toString().replace("PT5M", "PT7M")).expect(200);

    theSwitch(page).click();

    assertThat(page.locator("#predicate")).containsText("has changed since you read it");
    assertThat(theSwitch(page)).not().isChecked();
    theSwitch(page).click();
    assertThat(page.locator("#predicate")).containsText("On: a merge reads only");
    assertThat(settings().get("flushInterval").asString()).isEqualTo("PT7M");
  }

  @Test
  void aSwitchThatIsFlippedWhileScriptsAreLoadingIsSaved() {
    createTable("");
    Page page = browser.page();
    CompletableFuture<Route> script = new CompletableFuture<>();
    page.route("**/js/tables-*.js", script::complete);
    page.navigate(address, new Page.NavigateOptions().setWaitUntil(WaitUntilState.COMMIT));
    page.waitForCondition(script::isDone);

    theSwitch(page).check();
    script.join().resume();

    assertThat(page.locator("#predicate")).containsText("On: a merge reads only");
  }

  @Test
  void theSwitchFollowsASaveMadeElsewhere() {
    createTable("");
    Page page = browser.open(address);

    api.put(route, settings().toString().replace("\"enabled\":false", "\"enabled\":true"))
        .expect(200);

    assertThat(theSwitch(page)).isChecked();
  }

  @Test
  void aTableIsPausedResumedAndMergedFromItsHeader() {
    createTable("");
    Page page = browser.open(address);

    button(page, "Pause").click();
    assertThat(page.locator("h1")).containsText("Paused");
    assertThat(button(page, "Merge now")).isDisabled();
    button(page, "Resume").click();
    assertThat(page.locator("h1")).containsText("Running");
    push(UPDATE);
    button(page, "Merge now").click();

    assertThat(page.locator("#activity table:not(.u-legend) tbody")).containsText("Full scan");
    assertThat(bigQuery.lines("SELECT note FROM " + name + ".events"))
        .containsExactly("<b>new</b>");
  }

  @Test
  void aHoldAndAnAlertAppearWithoutAReloadAndTheAlertCanBeDismissed() {
    createTable("");
    Page page = browser.open(address);

    holds.place(
        tables.get(name).id(), HoldCause.REPEATED_FAILURE, "Grant <bigquery.tables.updateData>.");
    suspensions.suspend(
        tables.get(name).id(), SuspensionCause.INSERTS_NOT_NEW, "Key 7 was inserted twice.");

    assertThat(page.locator("#table-header")).containsText("Grant <bigquery.tables.updateData>.");
    assertThat(page.getByText("Find duplicates"))
        .hasAttribute("href", address + "/verify?duplicates=true");
    button(page, "Dismiss").click();
    assertThat(button(page, "Dismiss")).hasCount(0);
    assertThat(status().get("alerts")).isEmpty();
    assertThat(status().get("suspensions")).hasSize(1);

    button(page, "Trust again").click();
    assertThat(page.locator("dialog")).containsText("rows can be duplicated");
    button(page, "Trust it").click();
    assertThat(page.getByText("Key 7 was inserted twice.")).hasCount(0);
    assertThat(status().get("suspensions")).isEmpty();
  }

  @Test
  void aMergesPageSaysWhatWasGuessedWhatWasMissedAndWhereItWasFound() {
    createTableWithHistory();
    api.put(
            route,
            settings()
                .toString()
                .replace("\"enabled\":false", "\"enabled\":true")
                .replace("\"keyIndex\":true", "\"keyIndex\":false"))
        .expect(200);
    merge(UPDATE + "\n{\"op\": \"delete\", \"before\": {\"id\": 40}}");

    Page page = browser.open(address);
    named(page, AriaRole.LINK, "Merges").click();
    page.locator("#merges tbody a").click();

    assertThat(page.locator("#guessed")).hasText("2024-01-02");
    assertThat(page.locator("#missed")).hasText("1 key");
    assertThat(page.locator("#found")).hasText("2024-02-10: 1 key");
    var jobs = api.get(route + "/merges").json().at("/items/0/jobs");
    assertThat(page.locator(".job")).hasCount(jobs.size());
    assertThat(page.locator(".job pre").last())
        .hasText(jobs.get(jobs.size() - 1).get("sql").asString());
  }

  @Test
  void onlyAJobThatRanOnBigQueryLinksToGooglesConsole() {
    createTable("");
    merge(UPDATE);
    JsonNode merge = api.get(route + "/merges").json().at("/items/0");
    Page page = browser.open(address + "/merges/" + merge.get("id"));
    assertThat(page.locator(".job a")).hasCount(0);
    // Only the history names this destination, so nothing ever connects to it.
    api.put("/api/v1/destinations/" + name, "{\"project\": \"example-1\", \"location\": \"EU\"}")
        .expect(201);
    jdbc.update("UPDATE run SET destination = ? WHERE id = ?", name, merge.get("id").asLong());

    page.reload();

    api.delete("/api/v1/destinations/" + name).expect(204);
    assertThat(page.getByText("Open in Google's console").first().getAttribute("href"))
        .contains("project=example-1", "bq:EU:" + merge.at("/jobs/0/jobId").asString());
  }

  @Test
  void anOperationsProgressIsOnThePageAndInTheStatusAndTheFormFollowsItsResult() {
    createTableWithHistory();
    Page page;
    Fault stall = Fault.of(FaultKind.STALL_AFTER).dataset(name).job("INSERT");
    try (ArmedFault stalled = sandbox.faults().inject(stall)) {
      api.post(route + "/repartition", "{\"granularity\": \"MONTHLY\"}").expect(202);
      await().until(() -> stalled.fired() > 0);

      page = browser.open(address);

      assertThat(page.locator("#current-operation progress")).isVisible();
      assertThat(status().at("/operation/kind").asString()).isEqualTo("REPARTITION");
      stalled.release();
    }
    assertThat(field(page, "Granularity")).hasValue("MONTHLY");
    await().until(() -> status().get("operation").isNull());
  }

  @Test
  void aViewerSeesTheSwitchButCanChangeNothing() {
    createTable("");
    api.put("/api/v1/users/" + name, "{\"role\": \"VIEWER\", \"password\": \"a-viewers-password\"}")
        .expect(201);
    Page page = browser.logIn(name, "a-viewers-password");

    page.navigate(address);

    assertThat(theSwitch(page)).isDisabled();
    assertThat(page.locator("main button:not([data-copy])")).hasCount(0);
  }

  /** Row n lives n days after 2024-01-01. */
  private void createTableWithHistory() {
    createTable("");
    bigQuery.execute(
        """
        INSERT INTO %s.events (id, day, note)
        SELECT n, DATE_ADD(DATE '2024-01-01', INTERVAL n DAY), REPEAT('x', 500)
        FROM UNNEST(GENERATE_ARRAY(1, 200)) AS n"""
            .formatted(name));
  }
}
