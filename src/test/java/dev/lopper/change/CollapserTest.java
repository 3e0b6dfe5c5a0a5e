package dev.lopper.change;

import static dev.lopper.change.Rows.COLUMNS;
import static dev.lopper.change.Rows.KEY;
import static dev.lopper.change.Rows.key;
import static dev.lopper.change.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.schema.Value;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CollapserTest {
  private static CollapsedBatch collapse(Deletes deletes, Map<Key, Row> stored, Change... changes) {
    Collapser collapser = new Collapser(COLUMNS, KEY, "day", deletes, stored);
    List.of(changes).forEach(collapser::add);
    return collapser.result();
  }

  private static CollapsedBatch collapse(Change... changes) {
    return collapse(Deletes.HARD, Map.of(), changes);
  }

  private static NetChange only(CollapsedBatch batch) {
    assertThat(batch.changes()).hasSize(1);
    return batch.changes().get(0);
  }

  @ParameterizedTest
  @CsvSource({
    "a, b, b",
    "a, NULL, NULL",
    "a, -, a",
    "a, TOAST, a",
    "-, -, -",
    "-, TOAST, TOAST",
    "TOAST, -, TOAST"
  })
  void theLastValueThatWasSentWins(String first, String second, String result) {
    CollapsedBatch batch =
        collapse(Change.upsert(row("1 mon " + first)), Change.upsert(row("1 mon " + second)));
    assertThat(only(batch).row()).isEqualTo(row("1 mon " + result));
  }

  @Test
  void aWriteAfterADeleteStartsTheRowAnew() {
    NetChange net =
        only(
            collapse(
                Change.upsert(row("1 mon a")),
                Change.delete(row("1 - -")),
                Change.upsert(row("1 tue -"))));
    assertThat(net.row()).isEqualTo(row("1 tue NULL"));
    assertThat(net.replaces()).isTrue();
    assertThat(net.everDeleted()).isTrue();
    assertThat(net.deleted()).isFalse();
  }

  @Test
  void theEarliestImageSaysWhichPartitionTheRowWasIn() {
    NetChange net =
        only(
            collapse(
                new Change(Op.UPDATE, row("1 sun -"), row("1 mon a")),
                Change.upsert(row("1 tue a"))));
    assertThat(net.origin()).isEqualTo(new Value.Scalar("sun"));
    assertThat(net.firstWritten()).isEqualTo(new Value.Scalar("mon"));
    assertThat(net.originSeen()).isTrue();
    assertThat(only(collapse(Change.delete(row("1 sun -")))).originSeen()).isFalse();
  }

  @Test
  void anInsertOfAKeyThatTheBatchShowsToExistIsReported() {
    Change insert = Change.insert(row("1 mon a"));
    assertThat(collapse(insert, insert).insertedLiveKey()).isTrue();
    assertThat(collapse(insert, Change.delete(row("1 - -")), insert).insertedLiveKey()).isFalse();
  }

  @Test
  void aTruncateDropsEarlierChangesUnlessDeletesAreSoft() {
    Change[] changes = {Change.insert(row("1 mon a")), Change.TRUNCATE};
    assertThat(collapse(changes).truncates()).isTrue();
    assertThat(collapse(changes).changes()).isEmpty();

    NetChange kept = only(collapse(Deletes.SOFT, Map.of(), changes));
    assertThat(kept.row()).isEqualTo(row("1 mon a"));
    assertThat(kept.deleted()).isTrue();
  }

  @Test
  void aPrimaryKeyUpdateAsksForTheStoredValuesThatItLacks() {
    Change move = new Change(Op.UPDATE, row("1 - -"), row("2 mon TOAST"));
    assertThat(collapse(move).wanted()).containsExactly(row("1 mon -"));
    assertThat(collapse(move).wantedColumns()).containsExactly("note");

    List<NetChange> changes =
        collapse(Deletes.HARD, Map.of(key("1"), row("1 mon long")), move).changes();
    assertThat(changes).map(NetChange::key).containsExactly(key("1"), key("2"));
    assertThat(changes.get(0).deleted()).isTrue();
    assertThat(changes.get(1).row()).isEqualTo(row("2 mon long"));
  }
}
