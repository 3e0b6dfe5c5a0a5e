package dev.lopper.merge;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/**
 * The live view as a property, in real SQL. It is read after every job, and must equal the model as
 * of the last refresh or the one under way: never a mixture, and never a key twice.
 */
@Slow
class LiveViewPropertyIT extends LopperIT {
  private static final int SCENARIOS = Integer.getInteger("scenarios", 12);

  private final Random random = new Random(Long.getLong("seed", 1));

  @Test
  void afterEveryJobTheViewEqualsTheModel() throws Exception {
    Scenario.Layout[] layouts = Scenario.Layout.values();
    int reads = 0;
    for (int i = 0; i < SCENARIOS; i++) {
      // The last layout is by ingestion time, which can have no live view.
      reads += check(Scenario.random(random, layouts[i % (layouts.length - 1)]), i % 3 > 0);
    }
    assertThat(reads).isGreaterThan(10 * SCENARIOS);
  }

  private int check(Scenario scenario, boolean keyIndex) throws Exception {
    TestTable table =
        new TestTable(api, bigQuery)
            .columns("id INT64", "p " + scenario.layout().type(), "a STRING", "b STRING")
            .with(scenario.settings())
            .with("'keyIndex': " + keyIndex + ", 'liveView': {}")
            .save();
    awaitTaskRuns().until(() -> bigQuery.tables(table.name).contains("orders__live"));
    ScenarioModel model = new ScenarioModel(scenario);
    String columns =
        "id, p, a, b, " + (scenario.soft() ? "_lopper_deleted_at IS NOT NULL" : "FALSE");
    List<List<String>> seen = new CopyOnWriteArrayList<>();
    List<String> told = new ArrayList<>(List.of(table.settings()));
    List<String> batch = new ArrayList<>();
    List<String> before = List.of();
    int reads = 0;
    try (AutoCloseable reader =
        sandbox.afterEachWrite(table.name, () -> seen.add(read(table, columns)))) {
      for (int i = 0; i < scenario.steps().size(); i++) {
        Scenario.Step step = scenario.steps().get(i);
        batch.add(model.tell(step));
        if (step.then() == Scenario.Then.GO_ON && i < scenario.steps().size() - 1) {
          continue;
        }
        String[] changes = batch.toArray(String[]::new);
        told.addAll(batch);
        batch.clear();
        boolean merges = step.then() == Scenario.Then.FLUSH;
        told.add(merges ? "merge" : "refresh");
        if (merges) {
          table.merge(changes);
        } else {
          table.show(changes);
        }
        List<String> now = model.rows();
        assertThat(plain(table.liveRows(columns))).as("The view after %s", told).isEqualTo(now);
        assertThat(seen).as("The view after each job of %s", told).isSubsetOf(List.of(before, now));
        if (merges) {
          assertThat(plain(table.rows(columns))).as("The target after %s", told).isEqualTo(now);
        }
        reads += seen.size();
        seen.clear();
        before = now;
      }
    }
    assertThat(table.status().get("quarantinedChanges").asInt()).isZero();
    return reads;
  }

  private static List<String> read(TestTable table, String columns) {
    try {
      return plain(table.liveRows(columns));
    } catch (RuntimeException failure) {
      return List.of(failure.toString());
    }
  }

  private static List<String> plain(List<String> rows) {
    return rows.stream().map(row -> row.replace("T", " ").replace("Z", "")).sorted().toList();
  }
}
