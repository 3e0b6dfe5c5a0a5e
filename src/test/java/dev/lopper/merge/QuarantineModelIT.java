package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.change.Change;
import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.Segment;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/**
 * Random changes with bad values, corrections, retries and discards. {@code -Dseeds=N} runs more of
 * them.
 */
@Slow
class QuarantineModelIT extends QuarantineTesting {
  private static final int ROUNDS = 5;
  private static final int CHANGES_A_ROUND = 90;

  @Autowired Tables tables;
  @Autowired Inbox inbox;

  @ParameterizedTest
  @CsvSource({"HARD, true", "SOFT, true", "SOFT, false"})
  void whenEverAUserRetriesOrDiscardsTheRowsEndAsTheModelHasThem(String deletes, boolean pruned) {
    for (int seed = 0; seed < Integer.getInteger("seeds", 1); seed++) {
      check(deletes, pruned, 2 * seed + (pruned ? 1 : 0));
    }
  }

  private void check(String deletes, boolean pruned, int seed) {
    TestTable table =
        table()
            .columns(
                "id INT64", "created_at DATE", "a STRING", "b STRING", "n INT64", "place GEOGRAPHY")
            .with("'onTruncate': 'APPLY', 'deletes': '" + deletes + "'")
            .with("'mergePredicate': {'column': 'created_at', 'enabled': " + pruned + "}")
            .save();
    Random random = new Random(seed);
    boolean soft = deletes.equals("SOFT");
    QuarantineModel model = new QuarantineModel(random, soft);
    for (int round = 0; round < ROUNDS; round++) {
      List<Change> changes = new ArrayList<>();
      if (round == ROUNDS / 2) {
        discardEverything(table);
        model.emptied();
        changes.add(model.truncate());
      }
      for (int i = 0; i < CHANGES_A_ROUND; i++) {
        changes.add(model.next());
      }
      // While it is paused, what the user asks for meets the new changes in one flush.
      table.ask("pause");
      actAtRandom(table, random);
      merge(table, changes);
    }
    discardEverything(table);
    assertThat(table.rows("id, a, b, n, " + (soft ? "_lopper_deleted_at IS NULL" : "TRUE")))
        .as("With the seed %d", seed)
        .containsExactlyInAnyOrderElementsOf(model.rows());
  }

  @ParameterizedTest
  @ValueSource(strings = {"HARD", "SOFT"})
  void onceTheSourceHasNoBadValueTheTargetEqualsItAndTheQuarantineIsEmpty(String deletes) {
    for (int seed = 0; seed < Integer.getInteger("seeds", 1); seed++) {
      TestTable table =
          table()
              .columns("id INT64", "p DATE REQUIRED", "a GEOGRAPHY", "b STRING")
              .with("'onTruncate': 'APPLY', 'deletes': '" + deletes + "'")
              .with("'mergePredicate': {'column': 'p'}")
              .save();
      CorrectedSource source = new CorrectedSource(new Random(seed), 12);
      for (int round = 0; round < ROUNDS; round++) {
        merge(table, Stream.generate(source::next).limit(30).toList());
      }
      merge(table, source.corrections());

      String alive = deletes.equals("SOFT") ? " WHERE _lopper_deleted_at IS NULL" : "";
      assertThat(entries(table)).as("With the seed %d", seed).isEmpty();
      assertThat(bigQuery.lines("SELECT id, p, a, b FROM " + table.target() + alive))
          .as("With the seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(source.rows());
      assertThat(table.alerts()).isEmpty();
    }
  }

  private void merge(TestTable table, List<Change> changes) {
    inbox.append(tables.get(table.name).id(), Segment.of(changes));
    table.ask("resume").ask("flush").drained();
  }

  private void discardEverything(TestTable table) {
    while (!entries(table).isEmpty()) {
      assertThat(discardAll(table)).as("Something that waits for nothing").isPositive();
    }
  }

  private void actAtRandom(TestTable table, Random random) {
    String route = table.route() + "/quarantine";
    switch (random.nextInt(5)) {
      case 0 -> api.delete(route).expect(200);
      case 1 -> api.post(route + "/retry").expect(202);
      default -> {
        for (JsonNode item : listing(table).get("items")) {
          int choice = random.nextInt(8);
          if (choice == 0) {
            api.post(route + "/" + item.get("id") + "/retry").expect(202);
          } else if (choice < 3 && !item.get("waiting").asBoolean()) {
            api.delete(route + "/" + item.get("id")).expect(200);
          }
        }
      }
    }
  }
}
