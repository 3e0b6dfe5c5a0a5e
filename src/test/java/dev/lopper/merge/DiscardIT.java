package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What a discard loses, what it releases, and who may see it. */
class DiscardIT extends QuarantineTesting {
  @Test
  void discardingAllKeepsTheValidChangesAroundABadOne() {
    TestTable table = places().save();
    table.merge(insert(1), insert(2));
    table.merge(
        change("update", 1, "'note': 'before'"),
        change("update", 1, BAD),
        update(1, "behind"),
        change("update", 2, BAD));
    table.merge(update(2, "later"));
    assertThat(entries(table))
        .containsExactly("1 waiting", "1 rejected", "1 waiting", "2 rejected", "2 waiting");

    assertThat(discardAll(table)).isEqualTo(2);

    assertThat(table.rows("id, status, note")).containsExactly("1|behind|before", "2|later|null");
    assertThat(entries(table)).isEmpty();
  }

  @Test
  void aDownloadIsCorrectedAndPushedOnceItsWaitingChangesAreDiscardedToo() {
    TestTable table = places().save();
    table.merge(change("upsert", 1, BAD + ", 'note': 'first'"), update(1, "behind"));
    String download = api.get(table.route() + "/quarantine/download").expect(200).text();

    api.delete(table.route() + "/quarantine?includeWaiting=true").expect(200);
    table.merge(download.replace("NOWHERE", "POINT(1 2)"));

    assertThat(table.rows("id, status, note")).containsExactly("1|behind|first");
    assertThat(entries(table)).isEmpty();
  }

  @Test
  void aChangeThatIsBeingRetriedStaysListedAndIsNotDiscardedWithTheRest() {
    TestTable table = places().save();
    table.merge(change("insert", 1, BAD), change("insert", 2, BAD));
    table.ask("pause").ask("quarantine/" + listing(table).at("/items/0/id") + "/retry");
    assertThat(entries(table)).containsExactly("1 retrying", "2 rejected");

    api.delete(table.route() + "/quarantine").expect(200);
    table.ask("resume").drained();

    assertThat(entries(table)).containsExactly("1 rejected");
  }

  @Test
  void whatWasRejectedAfterTheListWasReadIsNotDiscarded() {
    TestTable table = places().save();
    table.merge(change("insert", 1, BAD), change("insert", 2, BAD));
    table.merge(change("insert", 2, BAD));
    JsonNode shown = listing(table);
    api.delete(table.route() + "/quarantine/" + shown.at("/items/1/id")).expect(200);
    table.merge(change("insert", 3, BAD));

    api.delete(table.route() + "/quarantine?revision=" + shown.path("revision")).expect(200);

    assertThat(entries(table)).containsExactly("2 rejected", "3 rejected");
    api.delete(table.route() + "/quarantine?revision=soon").expect(422);
  }

  @ParameterizedTest
  @ValueSource(strings = {"HARD", "SOFT"})
  void noPartialChangeMakesTheRowOfADiscardedInsert(String deletes) {
    TestTable table = places().with("'deletes': '" + deletes + "'").save();
    String alive = deletes.equals("SOFT") ? "_lopper_deleted_at IS NULL" : "TRUE";
    String live = "SELECT id, status, note FROM " + table.target() + " WHERE " + alive;
    table.merge(insert(2), delete(2));
    table.merge(
        change("insert", 1, BAD + ", 'note': 'lost'"),
        change("upsert", 2, BAD + ", 'note': 'lost'"),
        change("insert", 3, BAD + ", 'note': 'lost'"),
        change("upsert", 5, BAD + ", 'note': 'lost'"));
    table.merge(update(1, "behind"), "{'op': 'update', 'before': {'id': 3}, 'after': {'id': 4}}");

    discardAll(table);
    retryAll(table);
    table.merge(update(2, "later"), change("upsert", 5, "'place': 'POINT(1 2)', 'note': 'fixed'"));

    assertThat(bigQuery.lines(live)).containsExactly("5|null|fixed");
    assertThat(entries(table)).containsExactly("1 rejected", "4 rejected", "2 rejected");
    assertThat(listing(table).at("/items/0/reason").asString()).contains("discarded", "note");

    discardAll(table);
    table.merge(insert(1));
    table.merge(update(1, "paid"));
    assertThat(bigQuery.lines(live)).containsExactlyInAnyOrder("1|paid|null", "5|null|fixed");
  }

  @Test
  void aSoftTruncateKeepsTheLastValuesOfARowWhoseChangesWereQuarantined() {
    TestTable table = places().with("'onTruncate': 'APPLY', 'deletes': 'SOFT'").save();
    String first = "'status': 'first', 'note': 'first'";
    table.merge(change("insert", 1, first), change("insert", 2, first), change("insert", 3, first));
    table.merge(delete(2), change("update", 3, BAD));
    table.merge(change("insert", 2, BAD));
    table.merge(
        update(1, "last"),
        change("update", 1, BAD),
        delete(2),
        update(2, "last"),
        update(3, "last"),
        "{'op': 'update', 'before': {'id': 3}, 'after': {'id': 4}}",
        "{'op': 't'}");

    discardAll(table);

    assertThat(table.rows("id, status, note, _lopper_deleted_at IS NULL"))
        .containsExactly(
            "1|last|first|false", "2|last|null|false", "3|last|first|false", "4|last|first|false");
  }

  @Test
  void aViewerGetsCountsAndCausesButNoRowData() {
    TestTable table = places().save();
    table.merge(change("insert", 987_654_321, BAD + ", 'note': 'secret'"));
    table.merge(update(987_654_321, "secret"));
    Api viewer = api.withNewToken("VIEWER");
    String route = table.route() + "/quarantine";

    assertThat(viewer.get(route).expect(200).text())
        .contains("REJECTED_BY_BIGQUERY", "WAITING")
        .doesNotContain("secret", "NOWHERE", "987654321");
    assertThat(viewer.get(route + "/summary").expect(200).json().findValuesAsString("changes"))
        .containsExactly("1", "1");
    viewer.get(route + "/download").expect(403);
    assertThat(api.withNewToken("EDITOR").get(route).expect(200).text()).contains("secret");
  }

  private static String insert(int id) {
    return change("insert", id, "'status': 'new'");
  }
}
