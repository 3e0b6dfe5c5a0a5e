package dev.lopper.operation;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

@Slow
class OperationPagesIT extends SourcedIT {
  private Page page;

  private void open(String part) {
    page = browser.open("/tables/" + table.name + part);
  }

  private void click(String text) {
    page.click("main :is(a, button):text-is('" + text + "')");
  }

  private void confirm(String text, String label) {
    click(text);
    page.click("dialog[open] button:text-is('" + label + "')");
  }

  private void awaitOutcome(String text) {
    assertThat(page.locator("#operation .notice")).containsText(text);
  }

  private void adoptWithDuplicates() {
    table = new TestTable(api, bigQuery).with("'mergePredicate': {}");
    bigQuery.createTable(table.name, "orders", "id INT64, created_at TIMESTAMP, status STRING");
    atTarget("INSERT INTO $T VALUES (1, '2025-01-05', '<b>old'), (1, '2025-08-20', 'new')");
    table.save();
    operations = new TableOperations(api, table.route());
    await().until(() -> table.alerts().contains("DUPLICATE_KEYS"));
    operations.awaitState(operations.newest(), "DONE");
  }

  @Test
  void anAdoptedTablesDuplicatesLeadToARepairByRule() {
    adoptWithDuplicates();
    open("/operations");
    browser.screenshot("operations-empty");

    click("Find and repair them");
    assertThat(page.getByLabel("Price")).containsText("Modelled");
    click("Verify at this price");
    awaitOutcome("1 duplicate key");
    browser.screenshot("operations-duplicates");
    click("Price a repair");
    page.selectOption("#keep", "HIGHEST");
    page.selectOption("#column", "created_at");
    browser.screenshot("operations-repair");
    confirm("Start the repair", "Start it");

    awaitOutcome("Removed 1 duplicate row");
    Assertions.assertThat(table.rows("status")).containsExactly("new");
    open("/operations");
    assertThat(page.locator("#duplicate-offer")).isHidden();
    browser.screenshot("operations-history");
  }

  @Test
  void aRepartitionIsPlannedPricedAndThenStarted() {
    adoptWithDuplicates();
    open("/repartition");
    browser.screenshot("repartition-form");
    page.selectOption("#column", "id");
    page.fill("#start", "5");
    click("Show the plan");
    assertThat(page.locator(".field-error")).containsText("a greater end");

    open("/repartition?column=created_at&granularity=MONTHLY");
    assertThat(page.locator("#plan")).containsText("Access granted on the table itself");
    browser.screenshot("repartition-plan");
    page.setViewportSize(390, 800);
    browser.screenshot("repartition-phone");
    confirm("Start the repartition", "Start it");

    awaitOutcome("Copied 2 rows into 2 partitions, monthly on created_at");
  }

  @Test
  void aBackfillShowsItsPriceAndProgressAndADifferenceItsKey() {
    replicate(source.orders(30, 3));
    atTarget("DELETE FROM $T WHERE id = 7");
    open("/verify");
    page.selectOption("#every", "PT24H");
    click("Save the schedule");
    assertThat(page.locator("main")).containsText("It next runs at");
    assertThat(page.locator("#partitions-notes")).containsText("__NULL__");
    assertThat(page.getByLabel("Price")).containsText("a digest of each partition");
    browser.screenshot("verify");
    page.uncheck("#values");
    assertThat(page.getByLabel("Price")).containsText("Count each partition");
    page.check("#values");
    page.fill("#partitions", "2010-01-01");
    page.press("#partitions", "Enter");
    assertThat(page.getByLabel("Price")).containsText("chosen partitions");
    click("Verify at this price");
    assertThat(page.locator("#wrong-keys")).containsText("Missing");
    assertThat(page.locator("#coverage")).containsText("10 of the source's rows, in 2010-01-03");
    browser.screenshot("verify-findings");

    open("/operations");
    click("Price a backfill");
    browser.screenshot("backfill");
    assertThat(page.getByLabel("Rows that only the target has").locator("option:checked"))
        .hasText("Default: keep them");
    atTarget("INSERT INTO $T (id) VALUES (99)");
    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_AFTER).job("MERGE"), table)) {
      confirm("Start the backfill", "Start it");
      await().until(() -> stall.fired() > 0);
      assertThat(page.locator("#current-operation")).containsText("Writing the target");
      assertThat(page.locator("progress")).hasAttribute("value", "85");
      browser.screenshot("backfill-progress");
    }
    awaitOutcome("1 inserted, 0 updated, 0 deleted. Kept 1 row");
  }

  @Test
  void aHeldOperationSaysWhatToDoAndCanBeGivenUp() {
    add(source.orders(3, 1).with("'maximumBytesBilled': 1000"));
    table.held();
    open("/operations");
    assertThat(page.locator("main")).containsText("“Maximum bytes billed”");
    browser.screenshot("operations-held");

    confirm("Cancel", "Stop it");

    awaitOutcome("Cancelled by admin");
  }
}
