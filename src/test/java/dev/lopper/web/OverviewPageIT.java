package dev.lopper.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

@Slow
class OverviewPageIT extends ConsoleIT {
  @Autowired private Tables tables;
  @Autowired private Holds holds;

  @Test
  void aSearchStaysThroughLiveUpdatesWhichPutWhatNeedsAttentionFirst() {
    createTable("");
    String other = name + "-other";
    api.put("/api/v1/tables/" + other, settings().toString().replace("events", "more")).expect(201);
    Page page = browser.open("/");
    Locator names = page.locator("tbody th a");

    field(page, "Search tables").fill(name);
    assertThat(page.getByText("Matching tables")).isVisible();
    assertThat(names).hasText(new String[] {name, other});
    holds.place(tables.get(other).id(), HoldCause.REPEATED_FAILURE, "Its dataset is gone.");

    assertThat(names).hasText(new String[] {other, name});
    assertThat(page.locator("tbody tr").first()).containsText("Its dataset is gone.");
    assertThat(field(page, "Search tables")).isFocused();
    named(page, AriaRole.LINK, "Table").click();
    assertThat(names).hasText(new String[] {name, other});
    field(page, "Search tables").fill(name + " nothing");
    assertThat(page.getByText("No table matches")).isVisible();
  }

  @Test
  void theApiGivesTheSameFiguresAsTheHistoryAndTheStatus() {
    createTable("");
    merge("{\"op\": \"upsert\", \"after\": {\"id\": 1}}");
    api.post(route + "/pause").expect(202);
    push("{\"op\": \"upsert\", \"after\": {\"id\": 2}}");
    JsonNode merge = api.get(route + "/merges").json().at("/items/0");

    JsonNode row =
        api.get("/api/v1/overview?sort=cost&q=" + name).expect(200).json().at("/items/0");

    assertThat(row.get("state").asString()).isEqualTo("PAUSED");
    assertThat(row.get("pendingChanges").asInt()).isOne();
    assertThat(row.get("oldestPendingAt")).isEqualTo(status().get("oldestPendingAt"));
    assertThat(row.get("lastMergeBytesProcessed")).isEqualTo(merge.get("bytesProcessed"));
    assertThat(row.get("modelled").asBoolean()).isTrue();
    assertThat(row.at("/cost/dollars").asDouble())
        .isPositive()
        .isCloseTo(merge.get("bytesBilled").asLong() * 6.25 / (1L << 40), withinPercentage(0.01));
  }

  @Test
  void tickedTablesArePausedTogether() {
    createTable("");
    api.put("/api/v1/tables/" + name + "-other", settings().toString().replace("events", "more"))
        .expect(201);
    Page page = browser.open("/?q=" + name);
    assertThat(button(page, "Apply")).isHidden();

    field(page, "Tick all on this page").check();
    field(page, "With the ticked tables").selectOption("INTERVAL");
    field(page, "Flush interval").fill("1s");
    button(page, "Apply").click();
    assertThat(page.locator("#results")).containsText("Done for 0 of 2");
    assertThat(field(page, "Flush interval")).hasValue("1s");
    browser.screenshot("bulk");
    page.setViewportSize(360, 740);
    browser.screenshot("bulk-phone");
    field(page, "With the ticked tables").selectOption("PAUSE");
    button(page, "Apply").click();

    assertThat(page.locator("#results")).containsText("Done for 2 of 2");
    assertThat(status().get("state").asString()).isEqualTo("PAUSED");
  }
}
