package dev.lopper.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Reply;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What saving a table with a PostgreSQL source does to its rows. */
@Slow
class SourcedSaveIT extends SourcedIT {

  private JsonNode validation(TestTable checked) {
    return api.post(checked.route() + "/validate", checked.settings()).expect(200).json();
  }

  private void saveAndAwaitCopy() {
    long earlier = operations.newest();
    table.save();
    assertThat(operations.newestBackfill().get("id").asLong()).isGreaterThan(earlier);
    operations.awaitNewestBackfill();
  }

  private Reply addAll(String dataset, String more, TestTable... chosen) {
    String items =
        Stream.of(chosen)
            .map(each -> "{'table': 'public." + each.name + "'}")
            .collect(Collectors.joining(","));
    return api.post(
        "/api/v1/sources/" + source.name + "/tables",
        "{'destination': 'sandbox', 'dataset': '%s', 'tables': [%s]%s}"
            .formatted(dataset, items, more)
            .replace('\'', '"'));
  }

  private TestTable oneRowBesideAFilledTarget() {
    TestTable orders = source.orders(1, 1);
    orders.with("'table': '" + orders.name + "'");
    bigQuery.createDataset(orders.name);
    bigQuery.execute(
        "CREATE TABLE %s (id INT64, created_at TIMESTAMP, status STRING, note STRING) PARTITION BY DATE(created_at)"
            .formatted(orders.target()));
    bigQuery.execute(
        "INSERT INTO %s (id, status) VALUES (1, 'old'), (2, 'old'), (3, 'old')"
            .formatted(orders.target()));
    return orders;
  }

  private List<String> rowsOnceCopied(TestTable added) {
    TableOperations copies = new TableOperations(api, added.route());
    copies.awaitState(copies.newest(), "DONE");
    return added.rows("id, status");
  }

  @Test
  void addingATableKeepsRowsThatOnlyItsTargetHasUnlessAskedToDeleteThem() {
    TestTable kept = oneRowBesideAFilledTarget();
    TestTable mirrored = oneRowBesideAFilledTarget();

    assertThat(addAll(kept.name, "", kept).expect(201).text()).contains("KEEP_TARGET_ONLY_ROWS");
    Page page = browser.open("/sources/" + source.name + "/tables");
    page.check("[name='add:public." + mirrored.name + "']");
    page.selectOption("#destination", "sandbox");
    page.fill("#dataset", mirrored.name);
    page.selectOption("#targetOnlyRows", "DELETE");
    page.getByText("Preview", new Page.GetByTextOptions().setExact(true)).click();
    page.getByText("Deletes the rows whose keys the source lacks").waitFor();
    browser.screenshot("source-tables-plan");
    page.getByText("Replicate the ticked tables").click();
    page.waitForURL("**/sources/" + source.name);

    assertThat(rowsOnceCopied(kept)).containsExactly("1|new", "2|old", "3|old");
    assertThat(rowsOnceCopied(mirrored)).containsExactly("1|new");
    assertThat(api.get("/api/v1/audit?subjectName=" + mirrored.name).text())
        .contains("Deletes the rows");
    assertThat(api.get(mirrored.route()).text()).doesNotContain("targetOnlyRows");
  }

  @Test
  void addingSeveralTablesIsAllOrNoneAndSafeToRepeat() {
    TestTable a = source.orders(1, 1);
    TestTable b = source.orders(1, 1);
    TestTable c = source.orders(1, 1);
    Fault outage = Fault.of(FaultKind.UNAVAILABLE).table(b.name).call("tables.insert");
    try (ArmedFault fault = sandbox.faults().inject(outage.always())) {
      addAll(a.name, "", a, b, c).expect(502);
      assertThat(fault.fired()).isPositive();
    }
    api.get(a.route()).expect(404);
    assertThat(bigQuery.tables(a.name)).isEmpty();

    addAll(a.name, "", a).expect(201);
    for (int repeat = 0; repeat < 2; repeat++) {
      assertThat(addAll(a.name, "", a, b, c).expect(201).json().findValuesAsString("name"))
          .containsExactly(a.name, b.name, c.name);
    }
    addAll("sandbox." + a.name, "", a).expect(201);
    api.get("/api/v1/tables/" + source.name + "_" + a.name).expect(404);
  }

  @Test
  void aRecreatedTargetGetsACopy() {
    replicate(source.orders(3, 2));
    bigQuery.dropTable(table.name, "orders");
    assertThat(validation(table).path("plan").findValuesAsString("kind"))
        .containsExactly("CREATE_TARGET", "COPY_ROWS");

    saveAndAwaitCopy();

    source.awaitEqual(table);
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void aTargetThatSomeoneCreatesAgainWithoutItsRowsSaysThatItNeedsABackfill() {
    replicate(source.orders(3, 2));
    bigQuery.dropTable(table.name, "orders");
    atTarget(
        "CREATE TABLE $T (id INT64, created_at TIMESTAMP, status STRING, note STRING) PARTITION BY DATE(created_at)");
    atSource("UPDATE $T SET status = 'paid' WHERE id = 1");
    table.awaitStatus(status -> status.get("pendingChanges").asLong() == 1);

    table.ask("flush").drained();

    assertThat(table.alerts()).contains("NEEDS_BACKFILL");
  }

  @Test
  void theFormForOneTableShowsItsPlanAndCanDeleteRowsThatOnlyTheTargetHas() {
    TestTable orders = oneRowBesideAFilledTarget();
    Page page =
        browser.open(
            "/tables/new?destination=sandbox&pick=existing&dataset=%1$s&table=%1$s&source.name=%2$s&source.table=public.%1$s"
                .formatted(orders.name, source.name));
    Locator preview = page.getByText("Preview", new Page.GetByTextOptions().setExact(true));

    preview.click();
    page.getByText("Keeps the rows whose keys the source lacks, among the 3 rows").waitFor();
    browser.screenshot("add-table-plan");
    page.selectOption("#targetOnlyRows", "DELETE");
    page.getByText("Add table", new Page.GetByTextOptions().setExact(true)).click();

    page.getByText("Deletes the rows whose keys the source lacks").waitFor();
    assertThat(rowsOnceCopied(orders)).containsExactly("1|new");
  }

  @Test
  void aNewTargetThatIsNotToBeCopiedSaysThatItIsIncompleteUntilABackfill() {
    table = source.orders(3, 2);
    table.with(
        "'source': {'name': '%s', 'table': '%s', 'backfill': false}"
            .formatted(source.name, table.name));

    assertThat(table.save().alerts()).containsExactly("NEEDS_BACKFILL");

    new TableOperations(api, table.route()).run("backfill", "{}");
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void aColumnThatIsNoLongerExcludedIsFilledInOldAndPendingRows() {
    replicate(source.orders(3, 2).with("'excludedColumns': ['note'], 'deletes': 'SOFT'"));
    atSource("INSERT INTO $T VALUES (4, '2010-01-01Z', 'new', 'pending')");
    table.awaitStatus(status -> status.get("pendingChanges").asLong() == 1);

    table.with("'excludedColumns': []");
    saveAndAwaitCopy();

    table.ask("flush").drained();
    assertThat(SourceDatabase.copiedRows(table)).isEqualTo(source.rows(table));
  }

  @Test
  void settingsFromBeforeARenameDoNotUndoItsExclusion() {
    replicate(source.orders(1, 1));
    table.with("'excludedColumns': ['note'], 'onSchemaChange': 'CONTINUE'").save();
    atSource("UPDATE $T SET status = 'paid'");
    table.awaitStatus(status -> status.get("pendingChanges").asLong() == 1);
    atSource("ALTER TABLE $T RENAME note TO remark");
    atSource("UPDATE $T SET status = 'sent'");
    await().until(() -> api.get(table.route()).text().contains("remark"));

    assertThat(table.put().expect(409).text()).contains("include-column:remark");

    table.with("'excludedColumns': [], 'confirm': ['include-column:remark']");
    saveAndAwaitCopy();
    assertThat(table.rows("note = remark")).containsExactly("true");
  }

  @Test
  void aSourcesColumnThatIsLeftOutStaysOutOfTheTarget() {
    replicate(source.orders(1, 1).with("'newColumns': 'IGNORE'"));
    atTarget("ALTER TABLE $T DROP COLUMN note");

    table.with("'flushInterval': 'PT2H'").save();

    assertThat(bigQuery.definition(table.name, "orders").getSchema().getFields()).hasSize(3);
  }

  @Test
  void aKeyThatRowsOfTheSourceShareIsRefused() {
    TestTable orders = source.orders(2, 1);
    source.run(orders, "ALTER TABLE $T REPLICA IDENTITY FULL");

    assertThat(orders.with("'primaryKey': ['status']").put().expect(422).text())
        .contains("not unique at the source");

    replicate(orders.with("'primaryKey': ['id']"));
    atTarget("DELETE FROM $T WHERE id = 2");
    assertThat(table.with("'primaryKey': ['status']").put().expect(422).text())
        .contains("not unique at the source");

    table.with("'primaryKey': ['note']");
    saveAndAwaitCopy();
    source.awaitEqual(table);
  }

  @Test
  void excludingAColumnThatTheSourceLacksIsRefusedUnlessItWasSavedBefore() {
    TestTable users =
        source.create(
            "(id int PRIMARY KEY, created_at timestamptz, email text,"
                + " twice int GENERATED ALWAYS AS (2 * id) STORED)");
    users.with("'excludedColumns': ['emial']");

    JsonNode error = users.put().expect(422).json().at("/errors/0");
    assertThat(error.get("field").asString()).isEqualTo("excludedColumns");
    assertThat(error.get("message").asString()).contains("'emial'");
    String file = "tables:\n  " + users.name + ": " + users.settings();
    assertThat(api.post("/api/v1/configuration", file).expect(422).text()).contains("'emial'");

    replicate(users.with("'excludedColumns': ['EMAIL', 'twice']"));
    atSource("ALTER TABLE $T DROP COLUMN email");
    assertThat(table.with("'flushInterval': 'PT2H'").put().expect(200).text())
        .contains("no column 'EMAIL'");
    table.with("'excludedColumns': ['EMAIL', 'emial']").put().expect(422);
  }

  @Test
  void aSourcesFaultHidesNoErrorInThePrivacySettings() {
    TestTable faulty =
        source
            .orders(1, 1)
            .with(
                "'primaryKey': ['nokey'], 'excludedColumns': ['typo'], 'hashing': {'columns': ['created_at']}");
    assertThat(faulty.put().expect(422).json().get("errors").findValuesAsString("field"))
        .containsOnly("source.table", "excludedColumns", "hashing.columns", "hashing.secret");
    assertThat(
            faulty
                .with("'dataset': 'a b'")
                .put()
                .expect(422)
                .json()
                .get("errors")
                .findValuesAsString("field"))
        .containsOnly("dataset", "source.table", "excludedColumns", "hashing.secret");
  }
}
