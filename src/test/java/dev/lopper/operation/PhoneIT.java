package dev.lopper.operation;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.lopper.testing.Slow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Every page at a phone's width, for a table with a source, merges and a verification. */
@Slow
class PhoneIT extends SourcedIT {
  private static final int WIDTH = 360;

  /**
   * Text that is squeezed into a sliver, and tables that are cut off, apart from the matrix of
   * prices.
   */
  private static final String UNREADABLE =
"""
[...document.querySelectorAll('main :is(pre, label, p, td, th, .table-scroll)')]
  .filter(box => box.matches('.table-scroll')
      ? box.scrollWidth > box.clientWidth + 1 && !location.pathname.endsWith('/advice')
      : box.offsetWidth < 60 && box.offsetHeight > 120 && box.innerText.trim().length > 15)
  .map(box => box.innerText.slice(0, 30))""";

  @Test
  void everyPageFitsAndATablesPageAnswersFirst() {
    replicate(source.orders(20, 2));
    String address = "/tables/" + table.name;
    Page page = browser.open(address);
    page.setViewportSize(WIDTH, 740);
    assertThat(page.locator("nav.tabs a")).hasCount(6);
    assertThat(page.locator("#is-it-right")).containsText("No known fault");

    api.post(table.route() + "/verify", "{}").expect(202);
    assertThat(page.locator("#is-it-right")).containsText("It matched its source");
    atTarget("UPDATE $T SET status = 'x' WHERE id = 7");
    String verification =
        api.post(table.route() + "/verify", "{}").expect(202).json().get("id").asString();
    assertThat(page.locator("#is-it-right")).containsText("found wrong rows");
    assertThat(page.locator("#what-to-do")).containsText("Repair it");
    atSource("UPDATE $T SET status = 'y' WHERE id = 8");
    await()
        .until(
            () -> {
              table.ask("flush");
              return !api.get(table.route() + "/merges").json().get("items").isEmpty();
            });
    String merge = api.get(table.route() + "/merges").json().at("/items/0/id").asString();
    String sourcePage = "/sources/" + api.get(table.route()).json().at("/source/name").asString();

    List<String> paths =
        new ArrayList<>(
            List.of(
                "/",
                "/tables/new?destination=sandbox&pick=new",
                "/cost",
                "/destinations/waste",
                "/query-check",
                "/sources",
                "/sources/new/postgres",
                "/sources/new/kafka",
                sourcePage,
                sourcePage + "/settings",
                sourcePage + "/tables",
                sourcePage + "/rules",
                "/destinations/sandbox/assumptions",
                "/destinations",
                "/destinations/new",
                "/destinations/sandbox/settings",
                "/configuration",
                "/access",
                "/access/users/admin",
                "/access/tokens",
                "/access/encryption",
                "/audit",
                "/account"));
    Stream.of(
            "",
            "/merges",
            "/merges/" + merge,
            "/key-index",
            "/cost",
            "/advice",
            "/details",
            "/quarantine",
            "/operations",
            "/operations/" + verification,
            "/operations/backfill",
            "/verify",
            "/verify/repair",
            "/repartition",
            "/settings",
            "/delete")
        .forEach(part -> paths.add(address + part));
    SoftAssertions.assertSoftly(
        softly -> {
          for (String path : paths) {
            softly.assertThat(page.navigate(path).status()).as(path).isEqualTo(200);
            page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)");
            softly
                .assertThat(page.evaluate("document.documentElement.scrollWidth"))
                .as(path)
                .isEqualTo(WIDTH);
            softly.assertThat((List<?>) page.evaluate(UNREADABLE)).as(path).isEmpty();
            browser.screenshot("phone-%02d".formatted(paths.indexOf(path)));
          }
        });

    page.navigate(address + "/repartition");
    page.click("button:text-is('Show the plan')");
    assertThat(page.locator("#plan h2")).containsText("to monthly");
  }
}
