package dev.lopper.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.lopper.table.AlertKind;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

@Slow
class RemediesIT extends LopperIT {
  private static final String TRUNCATE = "{'op': 'truncate'}";

  @Autowired private Tables tables;

  @Test
  void applyAndIgnoreAffectOnlyThePendingTruncate() {
    TestTable table = new TestTable(api, bigQuery).save();
    table.merge(insert(1));
    table.push(TRUNCATE, insert(2)).ask("flush").held();
    Page page = browser.open("/tables/" + table.name);
    browser.screenshot("truncate-hold");

    page.getByText("Ignore this TRUNCATE", new Page.GetByTextOptions().setExact(true)).click();
    assertThat(page.getByText("This table is held.")).hasCount(0);
    table.drained();
    assertThat(table.rows("id")).containsExactly("1", "2");

    table.push(TRUNCATE, insert(3)).ask("flush").held();
    page.getByText("Apply this TRUNCATE", new Page.GetByTextOptions().setExact(true)).click();
    page.locator("dialog").getByText("Yes").click();
    assertThat(page.getByText("This table is held.")).hasCount(0);
    table.drained();
    assertThat(table.rows("id")).containsExactly("3");

    page = browser.open("/tables/" + table.name + "/settings");
    assertThat(page.getByLabel("On a TRUNCATE")).hasValue("HOLD");
  }

  @Test
  void everyLinkBesideAHoldOrAnAlertLeadsToAPage() {
    TestTable table = new TestTable(api, bigQuery).save();
    Remedies remedies = new Remedies(tables.get(table.name));
    List<String> links =
        Stream.concat(
                Arrays.stream(HoldCause.values()).map(remedies::of),
                Arrays.stream(AlertKind.values()).map(remedies::of))
            .flatMap(List::stream)
            .filter(remedy -> !remedy.acts())
            .map(Remedy::path)
            .distinct()
            .toList();
    Page page = browser.open("/");
    String root = page.url();

    assertThat(links)
        .isNotEmpty()
        .allSatisfy(
            link -> assertThat(page.request().get(root + link).status()).as(link).isEqualTo(200));
  }

  private static String insert(int id) {
    return "{'op': 'insert', 'after': {'id': %d, 'created_at': '2026-01-05T00:00:00Z'}}"
        .formatted(id);
  }
}
