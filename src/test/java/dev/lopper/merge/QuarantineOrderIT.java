package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.change.Change;
import dev.lopper.change.Row;
import dev.lopper.inbox.Segment;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** A quarantined change never overwrites a newer one, whatever the key has been meanwhile. */
@Slow
class QuarantineOrderIT extends QuarantineTesting {
  private static final String ROWS = "id, status, created_at";

  private static void setKey(TestTable table, String columns) {
    table.with("'primaryKey': [" + columns + "]").save();
  }

  private TestTable withTwoRows(String settings) {
    TestTable table = places().with(settings).save();
    table.merge(
        change("insert", 1, "'status': 'first', 'note': 'a'"),
        change("insert", 2, "'status': 'first', 'note': 'b'"));
    return table;
  }

  @Test
  void changesThatLackedTheNewKeyDoNotOverwriteThoseMergedUnderIt() {
    TestTable table = withTwoRows("");
    table.push(
        update(1, "old"),
        change("update", 2, "'status': 'old', 'created_at': '2025-01-05'"),
        change("insert", 3, "'status': 'untouched'"));
    setKey(table, "'id', 'note'");
    table.ask("flush").drained();

    table.merge(
        change("update", 1, "'status': 'new', 'note': 'a'"),
        change("update", 2, "'status': 'new', 'note': 'b'"));
    // The second leaves a value of the old change standing, so it has to come after that.
    assertThat(table.rows(ROWS)).containsExactly("1|new|null", "2|first|null");
    setKey(table, "'id'");
    retryAll(table);

    assertThat(table.rows(ROWS))
        .containsExactly("1|new|null", "2|new|2025-01-05", "3|untouched|null");
    assertThat(entries(table)).isEmpty();
  }

  @Test
  void aChangeThatMayBeForTheSameRowWaitsAndSoDoesATruncate() {
    TestTable table = withTwoRows("'onTruncate': 'APPLY', 'deletes': 'SOFT'");
    table.push(update(1, "old"), change("insert", 3, "'status': 'truncated'"));
    setKey(table, "'note'");
    table.merge("{'op': 't'}", change("insert", 3, "'status': 'new', 'note': 'c'"));
    table.merge("{'op': 'upsert', 'after': {'note': 'c', 'status': 'newest'}}");
    assertThat(entries(table)).endsWith("c waiting", "c waiting");

    setKey(table, "'id'");
    retryAll(table);

    assertThat(table.rows("id, status, _lopper_deleted_at IS NULL"))
        .containsExactly("1|old|false", "2|first|false", "3|new|true");
    assertThat(entries(table)).containsExactly("none rejected");
  }

  @Test
  void aRejectedChangeKeepsItsRowBlockedUnderAnotherKey() {
    TestTable table = withTwoRows("");
    table.merge(change("update", 1, BAD));
    table.merge(update(1, "old"));
    setKey(table, "'note'");
    table.merge(change("update", 1, "'status': 'new', 'note': 'a'"));
    setKey(table, "'id'");

    discardAll(table);

    assertThat(table.rows("id, status, note")).containsExactly("1|new|a", "2|first|b");
  }

  @Test
  void aQuarantineThatWasStoredWithoutAnIndexKeepsItsOrderAndItsTruncate(
      @Autowired JdbcClient jdbc, @Autowired Tables tables) {
    TestTable table = withTwoRows("'onTruncate': 'APPLY', 'deletes': 'SOFT'");
    table.merge(change("update", 1, BAD), change("update", 2, BAD));
    table.merge(update(1, "last"));
    // As 0.1.0 applied a truncate: it marked the rows, and left a waiting delete for each.
    bigQuery.execute(
        "UPDATE %s SET _lopper_deleted_at = CURRENT_TIMESTAMP() WHERE TRUE"
            .formatted(table.target()));
    for (String id : List.of("1", "2")) {
      Row row = Row.of(Columns.of(List.of(Column.of("id", Type.INT64))), new Value.Scalar(id));
      jdbc.sql(
              "INSERT INTO quarantined_change (table_id, body, cause, waiting, reason, quarantined_at)"
                  + " VALUES (?, ?, 'WAITING', true, '', now())")
          .params(tables.get(table.name).id(), Segment.encode(List.of(Change.delete(row))))
          .update();
    }
    for (String asMigrated :
        List.of(
            "DELETE FROM quarantined_key",
            "DELETE FROM key_note",
            "UPDATE quarantine SET changes = changes + 2, indexed_for = ''")) {
      jdbc.sql(asMigrated + " WHERE table_id = ?").param(tables.get(table.name).id()).update();
    }

    table.merge(change("insert", 2, "'status': 'new'"), change("insert", 3, "'status': 'new'"));
    assertThat(entries(table)).containsExactly("1 rejected", "1 waiting", "none waiting");
    retryAll(table);

    assertThat(entries(table)).isEmpty();
    assertThat(table.rows("id, status, note, _lopper_deleted_at IS NULL"))
        .containsExactly("1|last|a|false", "2|new|null|true", "3|new|null|true");
  }

  @Test
  void aChangeWhoseEarlierKeyIsNotKnownIsNeverWritten(
      @Autowired JdbcClient jdbc, @Autowired Tables tables) {
    TestTable table = withTwoRows("");
    table.push(update(1, "old"));
    setKey(table, "'note'");
    // As if the key had been changed by a release that did not record the one before.
    jdbc.sql("DELETE FROM earlier_key WHERE table_id = ?")
        .param(tables.get(table.name).id())
        .update();
    table.merge(change("update", 1, "'status': 'new', 'note': 'a'"));
    setKey(table, "'id'");

    retryAll(table);

    assertThat(table.rows("id, status")).containsExactly("1|new", "2|first");
    assertThat(listing(table).findValuesAsString("cause")).containsExactly("ORDER_UNKNOWN");
  }

  @Test
  void aFlushReadsOnlyTheQuarantinedChangesThatItMeets(@Autowired JdbcClient jdbc) {
    TestTable table = withTwoRows("");
    table.merge(change("update", 1, BAD), change("update", 2, BAD));
    table.merge(update(2, "waits"), update(2, "second"));
    JsonNode items = listing(table).get("items");
    jdbc.sql("UPDATE quarantined_change SET body = 'cannot be decoded' WHERE id IN (?, ?)")
        .params(items.at("/0/id").asLong(), items.at("/2/id").asLong())
        .update();

    table.merge(update(2, "third"), change("insert", 3, "'status': 'new'"));

    assertThat(table.rows("id, status")).containsExactly("1|first", "2|first", "3|new");
    api.delete(table.route() + "?force=true").expect(204);
  }

  @Test
  void aChangeToAKeyThatDoesNotFitStillBlocksTheKeyThatItLeaves() {
    TestTable table = table().columns("id STRING", "created_at DATE", "status STRING").save();
    table.push("{'op': 'update', 'before': {'id': '1'}, 'after': {'id': 'a'}}");
    String create =
        "CREATE OR REPLACE TABLE %s (id %s, created_at DATE, status STRING) PARTITION BY created_at";
    bigQuery.execute(create.formatted(table.target(), "INT64"));
    table.merge(change("insert", 1, "'status': 'new'"));
    assertThat(entries(table)).containsExactly("none rejected", "1 waiting");

    bigQuery.execute(create.formatted(table.target(), "STRING"));
    retryAll(table);

    assertThat(table.rows("id, status")).containsExactly("1|new", "a|null");
  }
}
