package dev.lopper.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.WaitForSelectorState;
import dev.lopper.testing.LopperIT;
import tools.jackson.databind.JsonNode;

/** A journey through the pages of one table, whose name is also that of its dataset. */
abstract class ConsoleIT extends LopperIT {
  final String name = uniqueName();
  final String route = "/api/v1/tables/" + name;
  final String address = "/tables/" + name;

  /** Creates it with the columns id, day and note, partitioned daily, and these other settings. */
  void createTable(String moreSettings) {
    api.put(
            route,
            """
            {"destination": "sandbox", "dataset": "%s", "table": "events", "primaryKey": ["id"],
             "columns": [{"name": "id", "type": "INT64"}, {"name": "day", "type": "DATE"},
                         {"name": "note", "type": "STRING"}],
             "mergePredicate": {"column": "day"}%s}"""
                .formatted(name, moreSettings))
        .expect(201);
  }

  void push(String changes) {
    api.post(route + "/changes", changes).expect(202);
  }

  void merge(String changes) {
    push(changes);
    api.post(route + "/flush").expect(202);
    await().until(() -> status().get("pendingChanges").asLong() == 0);
  }

  JsonNode settings() {
    return api.get(route).expect(200).json();
  }

  JsonNode status() {
    return api.get(route + "/status").expect(200).json();
  }

  static Locator named(Page page, AriaRole role, String label) {
    return page.getByRole(role, new Page.GetByRoleOptions().setName(label).setExact(true));
  }

  static Locator button(Page page, String label) {
    return named(page, AriaRole.BUTTON, label);
  }

  static Locator field(Page page, String label) {
    return page.getByLabel(label, new Page.GetByLabelOptions().setExact(true))
        .and(page.locator("input, select, textarea"));
  }

  static void unfold(Page page, String heading) {
    named(page, AriaRole.HEADING, heading).click();
  }

  static Locator theSwitch(Page page) {
    return named(page, AriaRole.SWITCH, "Use a merge predicate");
  }

  static Locator notes(Page page, String field) {
    return page.locator("[id='" + field + "-notes']");
  }

  /** Chooses an option, and waits until the form has been drawn again for it. */
  static void pick(Page page, String label, String value) {
    redrawing(page, () -> field(page, label).selectOption(value));
  }

  static void redrawing(Page page, Runnable action) {
    page.evaluate("document.getElementById('shape').dataset.stale = ''");
    action.run();
    page.locator("#shape:not([data-stale])")
        .waitFor(new Locator.WaitForOptions().setState(WaitForSelectorState.ATTACHED));
    assertThat(page.locator(".htmx-settling, .htmx-added")).hasCount(0);
  }
}
