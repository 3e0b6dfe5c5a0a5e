package dev.lopper.merge;

import static dev.lopper.testing.TestTable.kinds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** A job that ends well but drops writes holds the table, and a resume merges what was kept. */
@Slow
class RowCountsIT extends MergeTesting {
  private static final String JAN = "2025-01-05";
  private static final String AUG = "2025-08-20";
  private static final String OFF = "'mergePredicate': {'enabled': false, 'column': 'created_at'}";
  private static final String STABLE =
      "'mergePredicate': {'enabled': true, 'column': 'created_at', 'stable': true}";
  private static final String SOFT = "'deletes': 'SOFT', 'trustInserts': false";
  private static final String INDEX = "'keyIndex': true, 'trustInserts': false";
  private static final String TRUNCATES = "'onTruncate': 'APPLY'";
  private static final String TRUNCATE = "{'op': 't'}";
  private static final Fault DROP = Fault.of(FaultKind.DROPPED_WRITES);
  private static final Fault MERGE = DROP.job("MERGE");

  /** Each starts from key 1 in January and keys 2 and 3 in August, whose status is "a". */
  private record Case(
      String name, String settings, Fault fault, String rows, List<String> changes) {
    Case(String name, String settings, Fault fault, String rows, String... changes) {
      this(name, settings, fault, rows, List.of(changes));
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private static String withheld(int id) {
    return "{'op': 'update', 'after': {'id': %d, 'created_at': '%s', 'status': 'b', 'note': '__debezium_unavailable_value'}}"
        .formatted(id, AUG);
  }

  private static Stream<Case> cases() {
    String rekey = "{'op': 'update', 'before': {'id': 2}, 'after': {'id': 7}}";
    return Stream.of(
        new Case("staging load", "", DROP.job("LOAD"), "1a 2b 3a", update(2, AUG, "b")),
        new Case("trusted insert", "", MERGE.always(), "1a 2a 3a 4b", insert(4, AUG, "b")),
        new Case("guessed update", "", MERGE, "1a 2b 3a", update(2, AUG, "b")),
        new Case("guessed delete", "", MERGE, "1a 3a", delete(2, AUG)),
        new Case("sought delete", "", MERGE, "2a 3a", delete(1)),
        new Case("sought update", "", MERGE.after(1), "1b 2a 3a", update(1, AUG, "b")),
        new Case("new key", "", MERGE.after(1), "1a 2a 3a 4b", upsert(4, AUG, "b")),
        new Case("new key, no hint", "", DROP.job("INSERT"), "1a 2a 3a 4b", update(4, "b")),
        new Case("stable column", STABLE, MERGE, "1a 2a 3a 4b", upsert(4, AUG, "b")),
        new Case("partial update", "", MERGE, "1a 2b 3a", withheld(2)),
        new Case("primary-key update", "", MERGE.after(1), "1b 3a 7a", rekey, update(1, "b")),
        new Case("old rows' load", "", DROP.job("LOAD"), "1a 3a 7a", rekey),
        new Case(
            "delete beside a delete of nothing",
            "",
            MERGE.keeping(1),
            "1a",
            delete(2, AUG),
            delete(3, AUG),
            delete(9, AUG)),
        new Case(
            "column in the key",
            "'primaryKey': ['id', 'created_at']",
            MERGE,
            "1a 3a",
            delete(2, AUG)),
        new Case("indexed insert", INDEX, MERGE.always(), "1a 2a 3a 4b", upsert(4, AUG, "b")),
        new Case("indexed move", INDEX, MERGE, "1b 2a 3a", update(1, AUG, "b")),
        new Case("indexed delete", INDEX, MERGE.keeping(1), "3a", delete(1), delete(2), delete(9)),
        new Case("indexed soft delete", INDEX + ", 'deletes': 'SOFT'", MERGE, "1a 3a", delete(2)),
        new Case("soft delete", SOFT, MERGE, "1a 3a", delete(2, AUG)),
        new Case("unpruned insert", OFF, MERGE, "1a 2a 3a 4b", insert(4, AUG, "b")),
        new Case("unpruned delete", OFF, MERGE.keeping(1), "1b 3a", update(1, "b"), delete(2)),
        new Case("unpruned soft delete", OFF + ", " + SOFT, MERGE, "1a 3a", delete(2)),
        new Case(
            "truncate",
            TRUNCATES,
            DROP.job("TRUNCATE_TABLE").keeping(1),
            "4b",
            TRUNCATE,
            insert(4, AUG, "b")),
        new Case(
            "soft truncate",
            TRUNCATES + ", " + SOFT,
            DROP.job("UPDATE").keeping(2),
            "4b",
            TRUNCATE,
            insert(4, AUG, "b")));
  }

  private TestTable filled(String settings) {
    TestTable table = table().withoutIndex().with(settings).save();
    bigQuery.execute(
        "INSERT INTO %s (id, created_at, status) VALUES (1, '%s', 'a'), (2, '%s', 'a'), (3, '%s', 'a')"
            .formatted(table.target(), JAN, AUG + " 09:00:00", AUG));
    return table;
  }

  private static String liveRows(TestTable table) {
    String alive = table.settings().contains("SOFT") ? "_lopper_deleted_at IS NULL" : "TRUE";
    return String.join(
        " ",
        table.rows("id, status, " + alive).stream()
            .filter(row -> row.endsWith("|true"))
            .map(row -> row.replace("|true", "").replace("|", ""))
            .toList());
  }

  /** Gives the hold's message. */
  private String flushInto(Fault fault, TestTable table, String... changes) {
    try (ArmedFault unused = inject(table, fault)) {
      table.push(changes).ask("flush");
      return awaitMismatch(table, changes.length);
    }
  }

  private static String awaitMismatch(TestTable table, int changes) {
    JsonNode status =
        table.awaitStatus(s -> !s.get("holds").isEmpty() || s.get("pendingChanges").asInt() == 0);
    assertThat(status.get("holds").findValuesAsString("cause"))
        .containsExactly("ROW_COUNT_MISMATCH");
    assertThat(status.get("pendingChanges").asInt()).isEqualTo(changes);
    return status.get("lastError").asString();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void droppedWritesHoldTheTableAndAResumeMergesThem(Case given) {
    TestTable table = filled(given.settings());
    flushInto(given.fault(), table, given.changes().toArray(String[]::new));

    table.ask("resume").drained();

    assertThat(liveRows(table)).isEqualTo(given.rows());
    assertThat(table.alerts()).isEmpty();
    assertThat(table.status().get("quarantinedChanges").asInt()).isZero();
  }

  @Test
  void aChangeThatIsQuarantinedDoesNotExplainAnotherThatWasDropped() {
    TestTable table = filled("");

    assertThat(
            flushInto(
                MERGE.keeping(1), table, update(2, AUG, "b"), update(3, AUG, "b"), withheld(9)))
        .contains("Staged 3, inserted 0, updated 1, deleted 0.", "did not get one: 1.");

    table.ask("resume").drained();
    assertThat(liveRows(table)).isEqualTo("1a 2b 3b");
    assertThat(table.status().get("quarantinedChanges").asInt()).isEqualTo(1);
  }

  @Test
  void aRevivedRowThatIsMetTwiceDoesNotHideADroppedWrite() {
    TestTable table = filled(SOFT);
    table.merge(delete(2, AUG));

    try (ArmedFault fault = inject(table, MERGE.keeping(1))) {
      table.merge(
          "{'op': 'update', 'before': %s, 'after': {'id': 2, 'status': 'b'}}"
              .formatted(image(2, AUG, "a")),
          update(3, AUG, "b"));
      assertThat(fault.fired()).isEqualTo(1);
    }

    assertThat(liveRows(table)).isEqualTo("1a 2b 3b");
  }

  @Test
  void aFlushThatIsReplayedFromItsJournalStillNotices() {
    TestTable table = filled("");
    try (ArmedFault dropped = inject(table, MERGE);
        ArmedFault outage = inject(table, Fault.of(FaultKind.JOB_BACKEND_ERROR).job("SELECT"))) {
      awaitMismatch(table.push(delete(2, AUG)).ask("flush"), 1);
      assertThat(List.of(dropped.fired(), outage.fired())).containsOnly(1L);
    }
    assertThat(kinds(table.merges().get(0)))
        .containsExactly("LOAD", "MERGE", "LOOKUP", "LOOKUP", "LOOKUP");
  }

  @Test
  void eachJobOfASplitBatchIsCounted() {
    TestTable table = table().withoutIndex().with(STABLE).save();
    LocalDate first = LocalDate.of(1980, 1, 1);
    String[] changes =
        IntStream.range(0, 4_010)
            .mapToObj(id -> upsert(id, first.plusDays(id).toString(), "a"))
            .toArray(String[]::new);

    assertThat(flushInto(MERGE.after(1).keeping(4), table, changes))
        .contains("Staged 15, inserted 4");

    table.ask("resume").drained();
    assertThat(table.rows("COUNT(*), COUNT(DISTINCT id)")).containsExactly("4010|4010");
  }

  @Test
  void aDeleteOfNothingIsProvedByOneLookUpOfKeys() {
    JsonNode merge = filled(OFF).merge(delete(9), update(1, "b"));

    assertThat(kinds(merge)).containsExactly("LOAD", "MERGE", "LOOKUP");
    assertThat(sql(merge, 2)).doesNotContain("`status`", "`created_at`");
  }

  @Test
  void aRowThatExpiresAtOnceIsNoMismatch() {
    TestTable table = table().with("'partitionExpiry': 'P30D'").save();

    table.merge(insert(1, "2020-01-01", "too old"), upsert(2, "2150-01-01", "kept"));

    assertThat(table.rows("id")).containsExactly("2");
    assertThat(table.alerts()).containsExactly("EXPIRED_PARTITION");
  }
}
