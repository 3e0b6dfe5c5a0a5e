package dev.lopper.operation;

import static dev.lopper.operation.TableOperations.summary;
import static dev.lopper.testing.TestTable.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.TimePartitioning;
import dev.lopper.operation.verify.Schedules;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class DuplicatesIT extends LopperIT {
  @Autowired private JdbcClient jdbc;
  @Autowired private Tables tables;
  @Autowired private Schedules schedules;

  private TestTable table;
  private TableOperations operations;

  @BeforeEach
  void describeTable() {
    table = new TestTable(api, bigQuery);
    operations = new TableOperations(api, table.route());
  }

  private void insert(String columns, String rows) {
    bigQuery.execute("INSERT INTO %s (%s) VALUES %s".formatted(table.target(), columns, rows));
  }

  private String savedRows() {
    return table.name
        + "."
        + bigQuery.tables(table.name).stream()
            .filter(name -> name.contains("_duplicates_"))
            .findAny()
            .orElseThrow();
  }

  @Test
  void duplicatesAreFoundAndRemovedByARuleAndWhatIsRemovedIsKept() {
    table.with("'requirePartitionFilter': true").save();
    insert(
        "id, created_at, status",
        """
        (1, '2025-01-05', 'old'), (1, '2025-08-20', 'new'), (1, NULL, 'none'),
        (2, '2025-01-05', 'twin'), (2, '2025-01-05', 'twin'), (3, '2025-01-05', 'only'),
        (NULL, '2025-01-05', 'x'), (NULL, '2025-01-05', 'y')""");

    JsonNode found = operations.verify("{}").get("duplicates");

    assertThat(found.get("keys").asInt()).isEqualTo(2);
    assertThat(found.get("extraRows").asInt()).isEqualTo(3);
    assertThat(found.at("/listed/0"))
        .isEqualTo(json("{'key': ['1'], 'rows': 3, 'partitions': ['__NULL__', '2025-08-20']}"));
    assertThat(table.alerts()).containsExactly("DUPLICATE_KEYS");

    JsonNode price = api.get(table.route() + "/repair/price").expect(200).json();
    JsonNode done = operations.run("repair", "{'keep': 'HIGHEST', 'column': 'created_at'}");

    assertThat(table.rows("id, status"))
        .containsExactly("1|new", "2|twin", "3|only", "null|x", "null|y");
    assertThat(summary(done)).contains("Removed 3 duplicate rows", savedRows());
    assertThat(bigQuery.lines("SELECT status FROM " + savedRows() + " WHERE _lopper_rank > 1"))
        .containsExactlyInAnyOrder("old", "none", "twin");
    assertThat(done.get("bytesBilled")).isEqualTo(price.get("estimatedBytes"));
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void theRowThatStaysKeepsItsIngestionTime() {
    bigQuery.createTable(
        table.name, "orders", "id FLOAT64, T INT64, doc JSON", null, TimePartitioning.Type.DAY);
    insert(
        "_PARTITIONTIME, id, T, doc",
        "('2025-01-05', 1.5, 1, JSON '{\"a\":1}'), ('2025-01-06', 1.5, 2, NULL)");
    insert("id", "(CAST('NaN' AS FLOAT64)), (CAST('NaN' AS FLOAT64))");
    table.with("'columns': [], 'mergePredicate': {}").save();

    operations.run("repair", "{'keep': 'lowest', 'column': 't'}");

    assertThat(table.rows("COUNTIF(IS_NAN(id))")).as("NaN is no key").containsExactly("2");
    assertThat(
            bigQuery.lines(
                "SELECT _PARTITIONTIME AS p, T, doc FROM " + table.target() + " WHERE id = 1.5"))
        .containsExactly("2025-01-05T00:00:00Z|1|{\"a\":1}");
  }

  @Test
  void copiesInMorePartitionsThanOneJobMayModifyAreAllRemoved() {
    table.save();
    for (int offset : new int[] {0, 2150}) {
      bigQuery.execute(
          """
          INSERT INTO %s (id, created_at)
          SELECT n, TIMESTAMP_ADD(TIMESTAMP '2010-01-01', INTERVAL n + %d DAY)
          FROM UNNEST(GENERATE_ARRAY(1, 2150)) AS n"""
              .formatted(table.target(), offset));
    }

    JsonNode done = operations.run("repair", "{'keep': 'HIGHEST', 'column': 'created_at'}");

    assertThat(operations.jobKinds(done))
        .containsExactly("COUNT", "SAVE", "COUNT", "MERGE", "MERGE");
    assertThat(table.rows("COUNT(*), COUNT(DISTINCT id), MIN(created_at)"))
        .containsExactly("2150|2150|2015-11-22T00:00:00Z");
  }

  @Test
  void aScheduleRunsWhenItIsDueAndRaisesAnAlert() {
    table.with("'mergePredicate': {}").save();
    insert("id", "(1), (1)");
    String route = table.route() + "/verify/schedule";
    api.put(route, "{\"every\": \"PT1M\"}").expect(422);
    api.put(route, "{\"every\": \"P1D\", \"repair\": true}").expect(422);
    JsonNode saved = api.put(route, "{\"every\": \"P1D\"}").expect(201).json();
    assertThat(api.put(route, "{\"every\": \"24 hours\"}").expect(200).json()).isEqualTo(saved);
    long tableId = tables.get(table.name).id();
    assertThat(schedules.due()).doesNotContain(tableId);

    jdbc.sql("UPDATE verification_schedule SET next_at = '2000-01-01' WHERE table_id = ?")
        .param(tableId)
        .update();
    schedules.due().forEach(schedules::start);

    assertThat(summary(operations.awaitState(operations.newest(), "DONE")))
        .isEqualTo("Found 1 duplicate key, with 1 row too many.");
    assertThat(table.alerts()).containsExactly("DUPLICATE_KEYS");
    assertThat(schedules.due()).doesNotContain(tableId);
    api.delete(route).expect(204);
    api.get(route).expect(404);
  }

  @Test
  void aPushedTableHasNoSourceToAskAndNeedsARule() {
    table.save();

    api.post(table.route() + "/backfill").expect(409);
    api.post(table.route() + "/verify", "{\"compare\": true}").expect(422);
    api.post(table.route() + "/repair").expect(422);
    api.post(table.route() + "/repair", "{\"keep\": \"HIGHEST\", \"column\": \"id\"}").expect(422);
    assertThat(operations.all()).isEmpty();
  }
}
