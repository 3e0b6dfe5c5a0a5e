package dev.lopper.operation;

import static dev.lopper.operation.TableOperations.summary;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@Slow
class RepairByRuleIT extends LopperIT {
  private static final String NEWEST = "{'keep': 'HIGHEST', 'column': 'created_at'}";

  private TestTable table;
  private TableOperations operations;

  @BeforeEach
  void describeTable() {
    table = new TestTable(api, bigQuery);
    operations = new TableOperations(api, table.route());
  }

  private void insert(String rows) {
    bigQuery.execute(
        "INSERT INTO %s (id, created_at, status) VALUES %s".formatted(table.target(), rows));
  }

  private void saveWithTwoDuplicateKeys() {
    table.save();
    insert(
        """
        (1, '2025-01-05', 'old'), (1, '2025-08-20', 'new'), (3, '2025-01-05', 'only'),
        (2, '2025-01-05', 'old'), (2, '2025-08-20', 'new')""");
  }

  private JsonNode preview(String rule) {
    return api.post(table.route() + "/repair/preview", rule.replace('\'', '"')).expect(200).json();
  }

  private static List<String> staying(JsonNode preview) {
    return preview
        .get("rows")
        .valueStream()
        .filter(row -> row.get("stays").asBoolean())
        .map(row -> row.at("/values/id").asString() + "|" + row.at("/values/status").asString())
        .toList();
  }

  @Test
  void aLiveRowBeatsASoftlyDeletedOneWhateverTheRule() {
    table.with("'deletes': 'SOFT'").save();
    insert("(1, '2025-01-05', 'live'), (1, '2025-08-20', 'gone')");
    bigQuery.execute(
        "UPDATE %s SET _lopper_deleted_at = CURRENT_TIMESTAMP() WHERE status = 'gone'"
            .formatted(table.target()));

    operations.run("repair", NEWEST);

    assertThat(table.rows("status")).containsExactly("live");
  }

  @Test
  void thePreviewShowsEditorsTheRowsThatThenStayEvenAmongTies() {
    saveWithTwoDuplicateKeys();
    insert("(4, '2025-01-05', 'z'), (4, '2025-01-05', 'a'), (4, '2025-01-05', 'm')");
    Api viewer = api.withNewToken("VIEWER");
    viewer.post(table.route() + "/repair/preview", "{\"keep\": \"ANY\"}").expect(403);
    api.post(table.route() + "/repair/preview", "{}").expect(422);
    viewer.get(table.route() + "/repair/preview/price").expect(200);

    JsonNode preview = preview(NEWEST);

    assertThat(preview.get("totalRows").asInt()).isEqualTo(7);
    assertThat(preview.get("rows")).hasSize(7);
    assertThat(staying(preview)).hasSize(3).contains("1|new", "2|new");
    assertThat(table.rows("COUNT(*)")).containsExactly("8");
    operations.run("repair", NEWEST);
    assertThat(table.rows("id, status")).hasSize(4).containsAll(staying(preview));
    assertThat(preview(NEWEST).get("rows")).isEmpty();
  }

  @Test
  void theFormPreselectsNothingAndShowsNoPreviewOfAnotherRule() {
    saveWithTwoDuplicateKeys();
    Page page = browser.open("/tables/" + table.name + "/verify/repair");
    assertThat(List.of(page.inputValue("#keep"), page.inputValue("#column"))).containsOnly("");

    page.selectOption("#keep", "LOWEST");
    page.selectOption("#column", "created_at");
    page.click("button:text-is('Preview the rows')");
    page.locator("#preview tbody").waitFor();
    browser.screenshot("repair-preview");

    assertThat(page.locator("#preview tr:has-text('Stays')").allInnerTexts())
        .hasSize(2)
        .allMatch(row -> row.contains("old"));
    page.selectOption("#keep", "HIGHEST");
    assertThat(page.locator("#preview").isVisible()).isFalse();
  }

  @Test
  void nothingIsRemovedUnlessEveryRowWasSaved() {
    saveWithTwoDuplicateKeys();
    Fault dropped = Fault.of(FaultKind.DROPPED_WRITES).dataset(table.name).job("INSERT").keeping(3);

    try (ArmedFault fault = sandbox.faults().inject(dropped)) {
      JsonNode failed = operations.awaitState(operations.start("repair", NEWEST), "FAILED");
      assertThat(summary(failed)).contains("saved 3 of the 4 rows");
      assertThat(fault.fired()).isOne();
    }

    assertThat(table.rows("COUNT(*)")).containsExactly("5");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 5})
  void droppedWritesHoldTheRepairWithItsSavedRowsUntilARetryFinishesIt(int kept) {
    saveWithTwoDuplicateKeys();
    Fault dropped = Fault.of(FaultKind.DROPPED_WRITES).dataset(table.name).job("MERGE");
    long id;
    try (ArmedFault fault = sandbox.faults().inject(dropped.keeping(kept))) {
      id = operations.start("repair", NEWEST);
      assertThat(operations.awaitState(id, "HELD").get("error").asString())
          .contains("_duplicates_");
      assertThat(fault.fired()).isOne();
    }
    assertThat(savedRowsExpire()).isFalse();

    operations.ask(id, "retry", 202);

    assertThat(summary(operations.awaitState(id, "DONE"))).contains("Removed 2 duplicate rows");
    assertThat(table.rows("id, status")).containsExactly("1|new", "2|new", "3|only");
    assertThat(savedRowsExpire()).isTrue();
  }

  private boolean savedRowsExpire() {
    String saved =
        bigQuery.tables(table.name).stream()
            .filter(name -> name.contains("_duplicates_"))
            .findAny()
            .orElseThrow();
    return bigQuery.google().getTable(table.name, saved).getExpirationTime() != null;
  }
}
