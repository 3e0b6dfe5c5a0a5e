package dev.lopper.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.Test;

@Slow
class HistoryPagesIT extends LopperIT {
  @Test
  void addsATableWithoutAKeyAndTurnsOnAnothersHistory() {
    TestTable table = new TestTable(api, bigQuery).save();
    Page page = browser.open("/tables/" + table.name + "/settings");
    page.selectOption("#mode", "HISTORY");
    browser.screenshot("history-settings");
    page.locator("main form button.primary").first().click();
    page.waitForLoadState();
    await().until(() -> api.get(table.route()).json().get("mode").asString(), "HISTORY"::equals);
    assertThat(browser.open("/tables/" + table.name).locator("#history").innerText())
        .contains("orders__versions");
    browser.screenshot("history-table");

    String events = uniqueName();
    page =
        browser.open(
            "/tables/new?destination=sandbox&pick=new&mode=APPEND&columns=kind+STRING&dataset=%1$s&table=%1$s"
                .formatted(events));
    browser.screenshot("history-add");
    page.locator("main form button.primary").first().click();
    page.waitForURL("**/tables/" + events);
    assertThat(page.locator("#history").innerText())
        .contains(events + "__history")
        .doesNotContain("__versions");
    browser.screenshot("history-append");
  }
}
