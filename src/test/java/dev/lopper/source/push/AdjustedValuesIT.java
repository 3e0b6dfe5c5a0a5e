package dev.lopper.source.push;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AdjustedValuesIT extends LopperIT {
  private TestTable table;

  @BeforeEach
  void describeTable() {
    table = new TestTable(api, bigQuery);
  }

  private void assertCounted(int clamped, int truncated, int replaced) {
    assertThat(table.status().get("adjustedValues"))
        .isEqualTo(
            TestTable.json(
                "{'clampedValues':%d,'truncatedTimes':%d,'replacedTexts':%d}"
                    .formatted(clamped, truncated, replaced)));
  }

  @Test
  void valuesAreStoredInTheirNearestFormAndCountedOnceThoughThePushIsRepeated() {
    table
        .columns("id INT64", "created_at TIMESTAMP", "note STRING", "doc JSON", "kept INTERVAL")
        .save();
    String body =
        """
        {"op":"insert","after":{"id":1,"created_at":"infinity","note":"a\\ud83d","kept":"infinity"}}
        {"op":"insert","after":{"id":2,"created_at":"2026-05-31T23:59:59.9999999Z","note":"a\\u0000b",
          "doc":["\\u0000","\\udc00"]}}
        """;
    Api keyed = api.withHeader("Idempotency-Key", "once");
    keyed.post(table.route() + "/changes", body).expect(202);
    keyed.post(table.route() + "/changes", body).expect(202);
    api.post(table.route() + "/changes", body + "{\"op\":\"what\"}").expect(422);
    table.ask("flush").drained();

    assertThat(table.rows("id, created_at, note, doc"))
        .containsExactly(
            "1|9999-12-31T23:59:59.999999Z|a\uFFFD|null",
            "2|2026-05-31T23:59:59.999999Z|a\0b|[\"\\u0000\",\"\uFFFD\"]");
    assertCounted(2, 1, 2);

    JsonNode merge =
        table.merge(
            "{'op':'delete','before':{'id':1,'created_at':'infinity'}}",
            "{'op':'delete','before':{'id':2,'created_at':'2026-05-31T23:59:59.9999999Z'}}");

    assertThat(TestTable.kinds(merge)).containsExactly("LOAD", "MERGE");
    assertThat(table.rows("id")).isEmpty();
    assertCounted(2, 1, 2);
  }

  @Slow
  @Test
  void theTablesPageCountsEachKind() {
    table
        .save()
        .merge(
            "{'op':'insert','after':{'id':1,'created_at':'infinity','note':'\\ud800'}}",
            "{'op':'insert','after':{'id':2,'created_at':'-infinity'}}",
            "{'op':'insert','after':{'id':3,'created_at':'2026-01-01T00:00:00.0000001Z'}}");

    String notice = browser.open("/tables/" + table.name).locator("#adjusted-values").innerText();

    assertThat(notice)
        .contains("2 times, such as infinity", "1 time cut to the microsecond", "1 text with");
    browser.screenshot("adjusted-values");
  }

  @Test
  void aChangeWhoseKeyWouldBeAlteredIsQuarantinedAndTheOthersFlow() {
    table.columns("id STRING", "created_at TIMESTAMP").save();

    Reply reply =
        api.post(
            table.route() + "/changes",
            """
            {"op":"insert","after":{"id":"a\\ufffd"}}
            {"op":"delete","before":{"id":"a\\ud83d"}}
            {"op":"insert","after":{"id":"b\\ud83d","created_at":"infinity"}}
            """);
    table.ask("flush").drained();

    assertThat(reply.expect(202).json().get("accepted").asInt()).isEqualTo(3);
    assertThat(table.rows("id")).containsExactly("a\uFFFD");
    assertThat(api.get(table.route() + "/quarantine").expect(200).text())
        .contains("line 2 of a push", "line 3 of a push", "a key is never altered");
    assertThat(api.get(table.route() + "/quarantine/download").text()).contains("ud83d");
    assertCounted(0, 0, 0);
  }

  @Test
  void aPushWithTooManySuchKeysIsRefusedWhole() {
    table.columns("id TIME", "created_at TIMESTAMP").save();
    String change = "{\"op\":\"upsert\",\"after\":{\"id\":\"24:00\"}}\n";

    api.post(table.route() + "/changes", change.repeat(BatchReader.MAX_QUARANTINED + 1))
        .expect(422);

    assertThat(table.status().get("quarantinedChanges").asInt()).isZero();
  }

  @Test
  void aPendingOrRetriedValueIsAdjustedToARetypedColumnAndCountedWhenItIsWritten() {
    table
        .columns("id INT64", "created_at TIMESTAMP", "ends STRING", "n STRING")
        .save()
        .ask("pause");
    table.push(
        "{'op':'insert','after':{'id':1,'ends':'infinity'}}",
        "{'op':'insert','after':{'id':2,'ends':'-infinity','n':'0.5'}}");
    retype("ends", "DATE");
    retype("n", "INT64");

    table.ask("resume").ask("flush").drained();

    assertThat(table.rows("id, ends")).containsExactly("1|9999-12-31");
    assertCounted(1, 0, 0);

    retype("n", "NUMERIC");
    api.post(table.route() + "/quarantine/retry");
    table.awaitStatus(
        s -> s.get("quarantinedChanges").asInt() + s.get("pendingChanges").asInt() == 0);

    assertThat(table.rows("id, ends")).containsExactly("1|9999-12-31", "2|0001-01-01");
    assertCounted(2, 0, 0);
  }

  private void retype(String column, String type) {
    bigQuery.execute("ALTER TABLE " + table.target() + " DROP COLUMN " + column);
    bigQuery.execute("ALTER TABLE " + table.target() + " ADD COLUMN " + column + " " + type);
  }
}
