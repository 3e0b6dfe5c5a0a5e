package dev.lopper.merge;

import static dev.lopper.testing.TestTable.kinds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.time.Duration;
import java.time.LocalDate;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** BigQuery's limits on partitions, on a statement's length and on loads. */
@Slow
class LimitsIT extends MergeTesting {
  private static final int DAYS = 4_300;

  @Autowired JdbcClient jdbc;
  @Autowired LoadPacer pacer;

  private static String day(int number) {
    return LocalDate.of(1980, 1, 1).plusDays(number).toString();
  }

  private static String[] each(int count, IntFunction<String> change) {
    return IntStream.range(0, count).mapToObj(change).toArray(String[]::new);
  }

  private String summary(TestTable table) {
    return table
        .rows("COUNT(*), COUNT(DISTINCT id), MIN(DATE(created_at)), MIN(status), MAX(status)")
        .get(0);
  }

  @Test
  void aSoftTruncateOfMorePartitionsThanOneJobMayModifyIsSplit() {
    TestTable table = table().with("'deletes': 'SOFT', 'onTruncate': 'APPLY'").save();
    table.merge(each(DAYS + 1, id -> insert(id, id == DAYS ? null : day(id), "new")));
    table.merge("{'op': 't'}");
    assertThat(table.rows("COUNT(*), COUNT(_lopper_deleted_at)")).containsExactly("4301|4301");
  }

  @Test
  void aBatchOverMorePartitionsThanOneJobMayModifyIsSplitCountingOldAndNew() {
    TestTable table = table().save();
    JsonNode inserted = table.merge(each(DAYS, id -> insert(id, day(id), "new")));
    assertThat(kinds(inserted)).containsExactly("LOAD", "MERGE", "MERGE");
    assertThat(inserted.get("partitions").asInt()).isEqualTo(DAYS);

    // The second part fails once, so the flush is taken up again between its parts.
    try (ArmedFault fault =
        inject(table, Fault.of(FaultKind.JOB_BACKEND_ERROR).job("MERGE").after(1))) {
      JsonNode moved = table.merge(each(2_100, id -> move(id, day(id), day(DAYS + id))));
      assertThat(fault.fired()).isEqualTo(1);
      assertThat(kinds(moved)).containsExactly("LOAD", "MERGE", "MERGE", "MERGE");
      assertThat(moved.get("updated").asInt()).isEqualTo(2_100);
    }
    assertThat(summary(table)).isEqualTo("4300|4300|" + day(2_100) + "|moved|new");

    assertThat(kinds(table.merge(each(DAYS, id -> update(id, "placed")))))
        .containsExactly("LOAD", "MERGE", "MERGE");

    table.withoutIndex().save();
    JsonNode found = table.merge(each(DAYS, id -> update(id, "found")));
    assertThat(kinds(found)).containsExactly("LOAD", "LOOKUP", "MERGE", "MERGE");
    assertThat(found.get("pruned").asBoolean()).isTrue();

    table.with("'mergePredicate': {'enabled': false}").save();
    JsonNode unpruned = table.merge(each(DAYS, id -> update(id, "halved")));
    assertThat(unpruned.get("jobs").findValuesAsString("state"))
        .containsExactly("DONE", "FAILED", "DONE", "DONE");
    assertThat(summary(table)).isEqualTo("4300|4300|" + day(2_100) + "|halved|halved");
  }

  @Test
  void aBatchWhosePredicateWouldBeTooLongIsSplit() {
    String column = "c".repeat(300);
    TestTable table =
        table()
            .columns("id INT64", column + " DATE")
            .with("'mergePredicate': {'enabled': true, 'column': '" + column + "'}")
            .save();
    JsonNode merge =
        table.merge(
            each(
                1_700,
                id ->
                    "{'op': 'insert', 'after': {'id': %d, '%s': '%s'}}"
                        .formatted(id, column, day(2 * id))));
    assertThat(merge.get("jobs").findValuesAsString("sql").stream().mapToInt(String::length).sum())
        .isGreaterThan(1 << 20);
    assertThat(merge.get("pruned").asBoolean()).isTrue();
    assertThat(table.rows("COUNT(*)")).containsExactly("1700");
  }

  @Test
  void aTableIsWarnedOfWellBeforeTenThousandPartitions() {
    TestTable table = table().save();
    for (int first : new int[] {0, 4_000}) {
      bigQuery.execute(
          "INSERT INTO %s (id, created_at) SELECT n, TIMESTAMP_SECONDS(n * 86400) FROM UNNEST(GENERATE_ARRAY(%d, %d)) AS n"
              .formatted(table.target(), first, first + 3_999));
    }
    table.merge(insert(-1, day(0), "new"));
    assertThat(table.alerts()).containsExactly("NEAR_PARTITION_LIMIT");
    assertThat(table.put().json().get("warnings").toString())
        .contains("8,000 of the 10,000 partitions");
  }

  @Test
  void intervalsAreStretchedBeforeTheProjectsLoadsRunOutAndTheTablesSaySo() {
    String project = uniqueName().replace('_', '-');
    var tables =
        IntStream.range(0, 6)
            .mapToObj(i -> table().with("'flushInterval': 'PT5S'").save())
            .toList();
    tables.forEach(table -> table.push(insert(1, day(0), "new")).ask("flush"));
    tables.forEach(TestTable::drained);
    // A project of their own keeps the day's worth of loads below away from other tests.
    api.put(
            "/api/v1/destinations/" + project,
            "{\"project\": \"" + project + "\", \"location\": \"US\"}")
        .expect(201);
    var names = tables.stream().map(table -> table.name).toList();
    jdbc.sql("UPDATE replicated_table SET destination = :to WHERE name IN (:names)")
        .param("to", project)
        .param("names", names)
        .update();
    long run = tables.get(0).merges().get(0).get("id").asLong();
    jdbc.sql("UPDATE run SET job_project = ? WHERE id = ?").params(project, run).update();

    pacer.refresh();
    assertThat(pacer.shortestInterval(project)).isZero();

    jdbc.sql(
            "INSERT INTO job (run_id, step, attempt, job_id, kind, sql, writes, created_at, state)"
                + " SELECT ?, 'x', n, '', 'LOAD', '', true, now(), 'DONE' FROM generate_series(1, 50000) n")
        .param(run)
        .update();
    try {
      pacer.refresh();
      assertThat(pacer.shortestInterval(project)).isEqualTo(Duration.ofSeconds(7));
      assertThat(tables.get(5).status().get("alerts").get(0).get("message").asString())
          .contains("every 7 seconds");
    } finally {
      jdbc.sql("DELETE FROM job WHERE run_id = ? AND step = 'x'").param(run).update();
      pacer.refresh();
      jdbc.sql("UPDATE replicated_table SET destination = 'sandbox' WHERE destination = ?")
          .param(project)
          .update();
    }
    assertThat(tables.get(5).alerts()).isEmpty();
  }
}
