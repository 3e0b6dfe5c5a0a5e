package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Merges where BigQuery does not count a matched row whose values stay the same. */
class UnchangedRowsIT extends MergeTesting {
  private static final String JAN = "2025-01-05";
  private static final String AUG = "2025-08-20";
  private static final Fault UNCOUNTED = Fault.of(FaultKind.UNCOUNTED_UNCHANGED_ROWS).always();

  private TestTable filled(String settings) {
    TestTable table = table().with(settings).save();
    table.merge(insert(1, JAN, "a"), insert(2, AUG, "a"), insert(3, AUG, "a"), insert(4, AUG, "a"));
    table.merge(delete(4, AUG));
    return table;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'keyIndex': true",
        "'keyIndex': false, 'deletes': 'SOFT', 'requirePartitionFilter': true, 'metadataColumns': {'deleted': 'gone'}",
        "'mergePredicate': {'enabled': false}",
        "'primaryKey': ['id'], 'keyIndex': false, 'mergePredicate': {'enabled': true, 'column': '_PARTITIONTIME'}"
      })
  void unchangedRowsHoldNothingAndOthersAreStillWritten(String settings) {
    TestTable table = filled(settings);
    try (ArmedFault fault = inject(table, UNCOUNTED)) {
      table.merge(
          update(1, "a"),
          upsert(2, AUG, "a"),
          update(3, AUG, "b"),
          delete(4, AUG),
          upsert(5, AUG, "b"));
      JsonNode again = table.merge(upsert(2, AUG, "a"), upsert(5, AUG, "b"));
      assertThat(again.get("updated").asInt()).isZero();
      assertThat(again.at("/placement/nowhere").asInt()).isZero();
      table.merge(update(5, JAN, "c"));
      assertThat(fault.fired()).isPositive();
    }

    boolean soft = settings.contains("SOFT");
    assertThat(
            table.rows("id, status, " + (soft ? "gone" : "FALSE")).stream()
                .filter(row -> row.endsWith("false")))
        .containsExactly("1|a|false", "2|a|false", "3|b|false", "5|c|false");
    assertThat(table.alerts()).isEmpty();
    assertThat(table.status().get("quarantinedChanges").asInt()).isZero();
  }

  @Test
  void aDroppedWriteBesideAnUnchangedRowStillHoldsTheTable() {
    TestTable table = filled("");
    try (ArmedFault uncounted = inject(table, UNCOUNTED);
        ArmedFault dropped = inject(table, Fault.of(FaultKind.DROPPED_WRITES).job("MERGE"))) {
      table.push(upsert(2, AUG, "a"), update(3, AUG, "A")).ask("flush");
      assertThat(table.held()).contains("did not get one: 1.");
      table.ask("resume").drained();
      assertThat(List.of(uncounted.fired(), dropped.fired())).allMatch(fired -> fired > 0);
    }
    assertThat(table.rows("id, status")).containsExactly("1|a", "2|a", "3|A");
  }

  @Test
  void anInsertThatIsSentAgainIsNoticedAndNotDoubled() {
    TestTable table = filled("'keyIndex': false, 'trustInserts': true");
    try (ArmedFault unused = inject(table, UNCOUNTED)) {
      table.merge(insert(2, AUG, "a"), insert(5, AUG, "a"));
    }
    assertThat(table.rows("id")).containsExactly("1", "2", "3", "5");
    assertThat(table.status().toString()).contains("INSERTS_NOT_NEW");
  }

  @Test
  void whereTheyAreCountedOneMergeIsEnough() {
    assertThat(TestTable.kinds(filled("").merge(update(1, "a"), upsert(2, AUG, "a"))))
        .containsExactly("LOAD", "MERGE");
  }
}
