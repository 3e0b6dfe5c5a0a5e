package dev.lopper.operation;

import static dev.lopper.operation.TableOperations.summary;
import static dev.lopper.testing.TestTable.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.lopper.operation.verify.Schedules;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

@Slow
class RepairFromSourceIT extends SourcedIT {
  private static final String ALL = "{'partitions': ['all']}";

  @Autowired private JdbcClient jdbc;
  @Autowired private Tables tables;
  @Autowired private Schedules schedules;

  /** The source's prices are text, and the target's are numbers. */
  private void replicatePrices(String rows) {
    TestTable prices = source.create("(id int PRIMARY KEY, price text)");
    source.run(prices, "INSERT INTO $T VALUES " + rows);
    replicate(prices.with("'mergePredicate': {}, 'columns': [{'name': 'price', 'type': 'INT64'}]"));
  }

  private void runSchedule(String body) {
    api.put(table.route() + "/verify/schedule", body.replace('\'', '"'));
    long id = tables.get(table.name).id();
    jdbc.sql("UPDATE verification_schedule SET next_at = '2000-01-01' WHERE table_id = ?")
        .param(id)
        .update();
    schedules.start(id);
    await().until(() -> operations.all().get(0).get("state").asString().equals("DONE"));
  }

  @Test
  void duplicatesStayWithTheirAlertWhileTheSourcesRowDoesNotFit() {
    replicatePrices("(1, 'five'), (2, '6')");
    atTarget("INSERT INTO $T (id, price) VALUES (1, 3), (1, 4), (2, 7)");
    operations.verify("{'compare': false}");

    JsonNode repaired = operations.run("repair", "");

    assertThat(table.rows("id, price")).containsExactly("1|3", "1|4", "2|6");
    assertThat(summary(repaired)).contains("1 key still has several rows");
    assertThat(table.alerts()).contains("DUPLICATE_KEYS");
    operations.run("repair", "{'keep': 'HIGHEST', 'column': 'price'}");
    assertThat(table.rows("id, price")).containsExactly("1|4", "2|6");
    assertThat(table.alerts()).doesNotContain("DUPLICATE_KEYS");
  }

  @Test
  void theRowThatStaysHasTheValuesOfColumnsThatOnlyTheTargetHas() {
    replicate(source.orders(2, 2).with("'deletes': 'SOFT'"));
    atTarget("ALTER TABLE $T ADD COLUMN a STRING, ADD COLUMN b JSON, ADD COLUMN c ARRAY<INT64>");
    atTarget("UPDATE $T SET a = 'right' WHERE TRUE");
    atTarget(
        """
        INSERT INTO $T (id, created_at, status, a, b, c, _lopper_deleted_at) VALUES
        (1, '2009-01-01', 'stale', 'another', JSON '1', [], NULL),
        (1, '2009-01-02', 'stale', NULL, NULL, [7], NULL)""");
    atTarget(
        """
        INSERT INTO $T (id, created_at, status, note, a, _lopper_deleted_at)
        SELECT id, created_at, status, note, 'deleted', CURRENT_TIMESTAMP() FROM $T WHERE id = 2""");
    atTarget("UPDATE $T SET status = 'stale' WHERE id = 2 AND a = 'right'");
    operations.verify("{'compare': false}");

    operations.run("repair", "");

    assertThat(table.rows("id, status, a, b, ARRAY_LENGTH(c), _lopper_deleted_at"))
        .containsExactly("1|new|right|1|1|null", "2|new|right|null|0|null");
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void rowsThatOnlyTheTargetHasAreKeptUntilTheUserChoosesOtherwise() {
    replicate(
        source.create("(id int PRIMARY KEY)").with("'mergePredicate': {}, 'trustInserts': true"));
    atSource("INSERT INTO $T VALUES (1)");
    await().until(() -> table.ask("flush").rows("id").size() == 1);
    atTarget("DELETE FROM $T WHERE TRUE");
    atTarget("INSERT INTO $T VALUES (8), (8), (3000000000)");
    operations.verify("{}");

    JsonNode kept = operations.run("repair", "");

    assertThat(table.rows("id")).containsExactly("1", "3000000000", "8", "8");
    assertThat(summary(kept)).contains("Kept the rows of 2 keys that only the target has");
    assertThat(table.alerts())
        .containsExactlyInAnyOrder("DUPLICATE_KEYS", "DIFFERS_FROM_SOURCE", "DELETE_DISCARDED");
    operations.run("repair", "{'targetOnlyRows': 'DELETE'}");
    assertThat(table.rows("id")).containsExactly("1");
    assertThat(table.alerts()).containsExactly("DELETE_DISCARDED");
  }

  @Test
  void aScheduleKeepsTargetOnlyRowsAndSkipsARepairThatWouldChangeNothing() {
    replicate(source.orders(2, 1));
    atTarget("INSERT INTO $T (id) VALUES (8)");
    atTarget("DELETE FROM $T WHERE id = 1");

    runSchedule("{'every': 'P1D', 'repair': true}");
    assertThat(table.rows("id")).containsExactly("1", "2", "8");
    runSchedule("{'every': 'P1D', 'repair': true}");
    assertThat(operations.all().get(0).get("kind").asString()).isEqualTo("VERIFICATION");
    runSchedule("{'every': 'P1D', 'repair': true, 'targetOnlyRows': 'DELETE'}");
    assertThat(table.rows("id")).containsExactly("1", "2");
  }

  @Test
  void aKeyThatWasLeftForItsQuarantinedInsertKeepsItsAlert() {
    replicatePrices("(1, '5')");
    atSource("INSERT INTO $T VALUES (2, 'six')");
    await().until(() -> table.ask("flush").status().get("quarantinedChanges").asInt() == 1);
    operations.verify("{}");

    JsonNode repaired = operations.run("repair", "");

    assertThat(table.alerts()).contains("DIFFERS_FROM_SOURCE");
    assertThat(summary(repaired)).contains("pending or quarantined");
  }

  @Test
  void repairedKeysAreNotOfferedAgainOnceTheirRepairHasLeftTheHistory() {
    replicate(source.orders(2, 1));
    atTarget("DELETE FROM $T WHERE id = 1");
    operations.verify("{}");
    long ofKeys = operations.run("repair", "").get("id").asLong();
    atTarget("INSERT INTO $T SELECT * FROM $T WHERE id = 2");
    operations.verify("{'compare': false}");
    operations.run("repair", "");

    jdbc.sql("DELETE FROM operation WHERE id = ?").param(ofKeys).update();

    api.post(table.route() + "/repair").expect(409);
  }

  @Test
  void aVerdictCountsARowThatDoesNotFit() {
    replicatePrices("(1, '5'), (2, 'six')");

    JsonNode done = operations.run("verify", "{}");
    JsonNode found = operations.verify(ALL).get("comparison");

    assertThat(summary(done)).doesNotContain("no differences").contains("1 row", "not fit");
    assertThat(found.get("rowsNotFitting").asInt()).isOne();
    assertThat(found.get("differences"))
        .containsExactly(json("{'key': ['2'], 'fault': 'DOES_NOT_FIT', 'columns': []}"));
    assertThat(table.alerts()).contains("DIFFERS_FROM_SOURCE");
  }

  @Test
  void aVerdictSaysWhatWasNotComparedAndForgetsNoKeyThatIsInFlight() {
    replicate(source.orders(4, 2));
    assertThat(List.of("{'values': false}", "{'partitions': ['1999']}"))
        .extracting(body -> summary(operations.run("verify", body)))
        .allMatch(words -> words.contains("No row was compared"))
        .noneMatch(words -> words.contains("no differences"));
    assertThat(summary(operations.run("verify", "{'partitions': ['2010-01-01']}")))
        .contains("2 of the source's 4 rows");
    assertThat(summary(operations.run("verify", ALL))).endsWith("no differences.");

    table.ask("pause");
    atSource("UPDATE $T SET status = 'paid' WHERE id = 3");
    assertThat(summary(operations.run("verify", ALL)))
        .contains("Left out 1 key")
        .doesNotContain("no differences");

    atTarget("UPDATE $T SET note = 'wrong' WHERE id = 1");
    operations.verify(ALL);
    atSource("UPDATE $T SET status = 'paid' WHERE id = 1");
    operations.verify(ALL);
    assertThat(table.alerts()).contains("DIFFERS_FROM_SOURCE");
  }

  @Slow
  @Test
  void viewersGetCountsAndCausesButNoKeys() {
    replicate(source.orders(2, 1));
    atTarget("INSERT INTO $T (id) VALUES (86753090123), (86753090123)");
    String path = "/operations/" + operations.run("verify", "{}").get("id");
    api.put(
            "/api/v1/users/" + table.name,
            "{\"role\": \"VIEWER\", \"password\": \"a-viewers-password\"}")
        .expect(201);

    JsonNode seen =
        api.withNewToken("VIEWER").get(table.route() + path + "/findings").expect(200).json();
    Page page = browser.logIn(table.name, "a-viewers-password");
    page.navigate(api.url() + "/tables/" + table.name + path);
    browser.screenshot("findings-viewer");

    assertThat(seen.toString()).doesNotContain("86753090123").contains("DUPLICATED");
    assertThat(seen.at("/duplicates/keys").asInt()).isOne();
    assertThat(page.content()).doesNotContain("86753090123").contains("several rows");
    assertThat(api.get(table.route() + path + "/findings").text()).contains("86753090123");
  }
}
