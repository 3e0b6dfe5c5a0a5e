package dev.lopper.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.lopper.testing.Slow;
import dev.lopper.testing.Visitor;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

@Slow
class QuarantinePageIT extends ConsoleIT {
  @Test
  void changesAreViewedDownloadedDiscardedAndRetried() {
    createTable("");
    api.post(route + "/pause").expect(202);
    push(
        """
        {"op": "insert", "after": {"id": 1, "note": "<i>one</i>"}}
        {"op": "insert", "after": {"id": 2, "note": "two"}}""");
    recreateWithNoteAs("INT64");
    api.post(route + "/resume").expect(202);
    await().until(() -> status().get("quarantinedChanges").asInt() == 2);
    Page page = browser.open(address);

    page.getByText("See why, and retry or discard").click();
    assertThat(page.locator(".entry pre").first()).containsText("<i>one</i>");
    browser.screenshot("quarantine");
    Path file = page.waitForDownload(() -> page.getByText("Download").click()).path();
    assertThat(file).content().hasLineCount(2).contains("\"two\"");
    button(page, "Discard").first().click();
    assertThat(page.locator("dialog")).containsText("lost for good");
    page.locator("#confirm-button").click();
    assertThat(page.locator("article.entry")).hasCount(1);
    recreateWithNoteAs("STRING");
    button(page, "Retry all").click();

    assertThat(page.getByText("Nothing is in quarantine")).isVisible();
    await()
        .untilAsserted(
            () ->
                assertThat(bigQuery.lines("SELECT id, note FROM " + name + ".events"))
                    .containsExactly("2|two"));
  }

  @Test
  void discardAllTakesOnlyWhatThePageShowedAsRejectedAndAViewerSeesNoRows() {
    createTable("");
    bigQuery.execute("ALTER TABLE " + name + ".events ADD COLUMN place GEOGRAPHY");
    String bad = "{\"op\": \"insert\", \"after\": {\"id\": %d, \"place\": \"NOWHERE\"}}";
    merge("{\"op\": \"insert\", \"after\": {\"id\": 1}}");
    merge(bad.formatted(1).replace("insert", "update") + bad.formatted(2));
    merge("{\"op\": \"update\", \"after\": {\"id\": 1, \"note\": \"valid\"}}");
    Page page = browser.open(address + "/quarantine");
    assertThat(page.locator("#causes")).containsText("2 rejected");
    browser.screenshot("quarantine-causes");
    Visitor viewer = Visitor.signedIn(api.url(), Visitor.newUser(api, "VIEWER"), Visitor.PASSWORD);
    assertThat(viewer.get(address + "/quarantine").expect(200).text())
        .contains("2 rejected", "1 waiting", "BigQuery would not load")
        .doesNotContain("NOWHERE", "Key 1", "Download");
    viewer.get(address + "/quarantine/download").expect(403);
    merge(bad.formatted(3));
    api.post(route + "/pause").expect(202);

    button(page, "Discard all").click();
    page.locator("#confirm-button").click();

    assertThat(page.locator("article.entry .badge"))
        .hasText(new String[] {"Being retried", "Rejected"});
    browser.screenshot("quarantine-retrying");
    api.post(route + "/resume").expect(202);
    assertThat(page.locator("article.entry h3")).hasText(new String[] {"Key 3"});
    assertThat(bigQuery.lines("SELECT id, note FROM " + name + ".events"))
        .containsExactly("1|valid");
  }

  private void recreateWithNoteAs(String type) {
    bigQuery.execute(
        "CREATE OR REPLACE TABLE %s.events (id INT64, day DATE, note %s) PARTITION BY day"
            .formatted(name, type));
  }
}
