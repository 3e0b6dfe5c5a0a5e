package dev.lopper.operation;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** A button acts on what the fields show, whether or not the page has caught up with them. */
@Slow
class FormsIT extends SourcedIT {
  /** As on a slow network, where the click comes before any answer to the edit. */
  private static void answerNoEdit(Page page, String path) {
    page.route(
        url -> url.contains(path + "?"),
        route -> route.fulfill(new Route.FulfillOptions().setStatus(204)));
  }

  @Test
  void theVerifyTabSendsWhatWasTypedAndItsScheduleWhatItShows() {
    replicate(source.orders(20, 2));
    atTarget("UPDATE $T SET status = 'x' WHERE id = 7");
    String schedule = table.route() + "/verify/schedule";
    api.put(schedule, "{\"every\": \"P1D\", \"compare\": false}").expect(201);
    Page page = browser.open("/tables/" + table.name + "/verify");

    page.selectOption("#every", "PT168H");
    page.click("button:text-is('Save the schedule')");
    assertThat(page.locator("body")).containsText("Saved the schedule");
    Assertions.assertThat(api.get(schedule).json().get("compare").asBoolean()).isFalse();

    page.fill("#partitions", "al");
    page.click("button:text-is('Verify at this price')");
    assertThat(page.locator("#partitions-notes")).containsText("names no partition");
    page.fill("#partitions", "2010");
    assertThat(page.getByLabel("Price")).containsText("chosen partitions");
    assertThat(page.locator("#partitions-notes")).not().containsText("names no partition");
    answerNoEdit(page, "/verify");
    page.fill("#partitions", "all");
    page.click("button:text-is('Verify at this price')");

    assertThat(page.locator("#operation .notice")).containsText("1 wrong key");
  }

  @Test
  void aRepartitionStartsWithTheRangeThatWasTypedLast() {
    table = new TestTable(api, bigQuery).with("'mergePredicate': {}").save();
    Page page =
        browser.open(
            "/tables/" + table.name + "/repartition?column=id&start=0&end=100&interval=10");

    page.fill("#end", "200");
    assertThat(page.locator("#plan h2")).containsText("200");
    answerNoEdit(page, "/repartition");
    page.fill("#end", "300");
    page.click("button:text-is('Start the repartition')");
    page.click("dialog[open] button:text-is('Start it')");

    assertThat(page.locator("#operation")).containsText("300");
  }

  @Test
  void aSurveyLooksBackAsFarAsItsFormShows() {
    Page page = browser.open("/destinations/waste?destination=sandbox&days=7");
    // As a browser restores a field after Back, with no event.
    page.locator("#days").evaluate("select => select.value = '1'");

    String sent =
        page.waitForRequest("**/waste/refresh", () -> page.click("button:has-text('Survey')"))
            .postData();

    Assertions.assertThat(sent).contains("days=1");
  }
}
