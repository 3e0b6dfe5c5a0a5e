package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.test.util.ReflectionTestUtils;

/** The guarantee as a property: through the real worker, the predicate never changes the result. */
@Slow
class GuaranteeIT extends LopperIT {
  private static final String WINDOW = "firstWindowBytes";
  private static final long SEED = 20261;
  private static final int SCENARIOS = 39;

  @Autowired
  @Qualifier("flusher")
  Object flusher;

  private Object usualWindow;

  @BeforeEach
  void narrowTheLookUps() {
    // A window of a row or two makes these small tables take several look-ups, and stop early.
    usualWindow = ReflectionTestUtils.getField(flusher, WINDOW);
    ReflectionTestUtils.setField(flusher, WINDOW, 40L);
  }

  @AfterEach
  void leaveItAsItWas() {
    ReflectionTestUtils.setField(flusher, WINDOW, usualWindow);
  }

  @Test
  void anyHistoryInAnyBatchesLeavesTheTargetEqualToTheModel() {
    Random random = new Random(SEED);
    Scenario.Layout[] layouts = Scenario.Layout.values();
    List<Scenario> scenarios =
        IntStream.range(0, SCENARIOS)
            .mapToObj(i -> Scenario.random(random, layouts[i % layouts.length]))
            .toList();
    assertThat(scenarios).map(Scenario::layout).contains(Scenario.Layout.values());
    assertThat(scenarios).map(Scenario::promises).contains(Scenario.Promises.values());
    for (int i = 0; i < scenarios.size(); i++) {
      check(scenarios.get(i), i % 3 > 0);
    }
  }

  private void check(Scenario scenario, boolean keyIndex) {
    TestTable table =
        new TestTable(api, bigQuery)
            .columns("id INT64", "p " + scenario.layout().type(), "a STRING", "b STRING")
            .with(scenario.settings())
            .with("'keyIndex': " + keyIndex)
            .save();
    ScenarioModel story = new ScenarioModel(scenario);
    StringBuilder told = new StringBuilder(table.settings());
    String unsent = "";
    String earlier = null;
    int requests = 0;
    for (int i = 0; i < scenario.steps().size(); i++) {
      Scenario.Step step = scenario.steps().get(i);
      unsent += story.tell(step) + "\n";
      boolean flushes = step.then() == Scenario.Then.FLUSH || i == scenario.steps().size() - 1;
      if (flushes || step.then() == Scenario.Then.REDELIVER) {
        send(table, ++requests, unsent);
        if (earlier != null && !flushes) {
          send(table, requests - 1, earlier);
        }
        told.append('\n').append(unsent);
        earlier = unsent;
        unsent = "";
      }
      if (flushes) {
        assertThat(table.ask("flush").drained().get("pruned").asBoolean()).isTrue();
        told.append("flush");
        assertThat(target(table, scenario))
            .as("The target against the model after %s", told)
            .isEqualTo(story.rows());
      }
    }
    assertThat(table.status().get("quarantinedChanges").asInt()).isZero();
    assertThat(table.alerts()).as("%s", told).isSubsetOf("COLUMN_NOT_STABLE");
  }

  private void send(TestTable table, int request, String changes) {
    api.withHeader("Idempotency-Key", "request-" + request)
        .post(table.route() + "/changes", changes)
        .expect(202);
  }

  private List<String> target(TestTable table, Scenario scenario) {
    return table
        .rows("id, p, a, b, " + (scenario.soft() ? "_lopper_deleted_at IS NOT NULL" : "FALSE"))
        .stream()
        .map(row -> row.replace("T", " ").replace("Z", ""))
        .sorted()
        .toList();
  }
}
