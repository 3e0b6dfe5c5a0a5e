package dev.lopper.console.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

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
    assertThat(page.locator(".entry")).hasCount(1);
    recreateWithNoteAs("STRING");
    button(page, "Retry all").click();

    assertThat(page.getByText("Nothing is in quarantine")).isVisible();
    await()
        .untilAsserted(
            () ->
                assertThat(bigQuery.lines("SELECT id, note FROM " + name + ".events"))
                    .containsExactly("2|two"));
  }

  private void recreateWithNoteAs(String type) {
    bigQuery.execute(
        "CREATE OR REPLACE TABLE %s.events (id INT64, day DATE, note %s) PARTITION BY day"
            .formatted(name, type));
  }
}
