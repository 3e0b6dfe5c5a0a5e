package dev.lopper.merge.prune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.bigquery.sql.MergeSql;
import dev.lopper.bigquery.sql.StagedJoin;
import dev.lopper.bigquery.sql.Staging;
import dev.lopper.change.CollapsedBatch;
import dev.lopper.inbox.Inbox;
import dev.lopper.merge.batch.Batch;
import dev.lopper.merge.batch.QuarantineSlice;
import dev.lopper.run.Runs;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Scalars;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.TestTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.RandomGenerator;
import net.jqwik.api.sessions.JqwikSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;

/** The guarantee as a property: through the real worker, the predicate never changes the result. */
class GuaranteeIT extends LopperIT {
  private static final String WINDOW = "firstWindowBytes";
  private static final long SEED = 20261;
  private static final int SCENARIOS = 39;

  @Autowired Tables tables;
  @Autowired TableStates states;
  @Autowired Inbox inbox;
  @Autowired Runs runs;
  @Autowired JdbcClient jdbc;
  @Autowired TransactionTemplate transaction;

  @Autowired
  @Qualifier("flusher")
  Object flusher;

  private Object usualWindow;
  private final Random habits = new Random(1);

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

  /** jqwik only makes them: it would run them after all other tests, on one processor. */
  private static List<Scenario> sample(Supplier<Arbitrary<Scenario>> scenarios, int count) {
    List<Scenario> sample = new ArrayList<>();
    JqwikSession.run(
        () -> {
          Random random = new Random(SEED);
          RandomGenerator<Scenario> generator = scenarios.get().generator(count, false);
          for (int i = 0; i < count; i++) {
            sample.add(generator.next(random).value());
          }
        });
    return sample;
  }

  /** The layouts take turns, so that a short run still meets each of them. */
  private static Arbitrary<Scenario> ofEveryLayout() {
    List<Scenario.Layout> layouts = List.of(Scenario.Layout.values());
    AtomicInteger made = new AtomicInteger();
    return Scenario.of(
        Arbitraries.create(() -> layouts.get(made.getAndIncrement() % layouts.size())));
  }

  @Test
  void anyHistoryInAnyBatchesLeavesTheTargetEqualToTheModel() {
    List<Scenario> scenarios = sample(GuaranteeIT::ofEveryLayout, SCENARIOS);
    assertThat(scenarios).map(Scenario::layout).contains(Scenario.Layout.values());
    assertThat(scenarios).map(Scenario::promises).contains(Scenario.Promises.values());
    for (Scenario scenario : scenarios) {
      check(
          scenario,
          table -> {
            plantAnyHabit(table, scenario.layout());
            JsonNode merge = table.ask("flush").drained();
            assertThat(merge.get("pruned").asBoolean()).isTrue();
          });
    }
  }

  /** Histories this short form no habit of their own. A habit is only a hint, so any must do. */
  private void plantAnyHabit(TestTable pushed, Scenario.Layout layout) {
    long id = tables.get(pushed.name).id();
    Partitioning partitioning = states.lastSeen(id).orElseThrow().definition().partitioning();
    String place = layout.places().get(habits.nextInt(layout.places().size()));
    Partition partition =
        partitioning.byIngestionTime()
            ? partitioning.partitionAt(Instant.now())
            : partitioning.partitionOf(Scalars.parse(partitioning.asColumn(), place));
    if (habits.nextBoolean() && partition.ordinary()) {
      jdbc.sql("UPDATE flush SET habit = ? FROM run WHERE id = run_id AND table_id = ?")
          .params(StoredJson.write(new LearnedPartition(partitioning, partition, 3, 1, 1)), id)
          .update();
    }
  }

  @Test
  void thePropertyFailsWhenPlacementIsNaive() {
    List<Scenario> scenarios =
        sample(
            () ->
                Scenario.of(Arbitraries.just(Scenario.Layout.TIMESTAMP_DAILY))
                    .filter(s -> s.promises() == Scenario.Promises.INSERTS_ARE_NEW && !s.soft())
                    .map(GuaranteeIT::withoutChangesOfKey),
            20);
    assertThatThrownBy(
            () -> scenarios.forEach(scenario -> check(scenario, table -> mergeOnce(table, true))))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("The target against the model");
    // The same code without its predicate passes, so the predicate is what made it wrong.
    scenarios.stream()
        .limit(2)
        .forEach(scenario -> check(scenario, table -> mergeOnce(table, false)));
  }

  private static Scenario withoutChangesOfKey(Scenario scenario) {
    return new Scenario(
        scenario.layout(),
        scenario.promises(),
        false,
        false,
        scenario.steps().stream().filter(step -> step.kind() != Scenario.Kind.CHANGE_KEY).toList());
  }

  private void check(Scenario scenario, Consumer<TestTable> flush) {
    TestTable table =
        new TestTable(api, bigQuery)
            .columns("id INT64", "p " + scenario.layout().type(), "a STRING", "b STRING")
            .with(scenario.settings())
            .save();
    Story story = new Story(scenario);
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
        flush.accept(table);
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

  /** What other tools do: one MERGE on the partitions that the batch names, and no count. */
  private void mergeOnce(TestTable pushed, boolean withPredicate) {
    ReplicatedTable table = tables.get(pushed.name);
    FlushPlan plan =
        new FlushPlan(
            table.settings(),
            0,
            states.lastSeen(table.id()).orElseThrow(),
            true,
            false,
            false,
            false,
            null,
            Instant.now(),
            Instant.now());
    CollapsedBatch batch =
        new Batch(
                plan.settings(),
                plan.target(),
                QuarantineSlice.NOTHING,
                inbox.readThrough(table.id(), Long.MAX_VALUE))
            .collapse();
    MergeReport report = new MergeReport(plan);
    List<KeyPlacement> guesses = new KeyPlacements(plan, report).guess(batch);
    if (!guesses.isEmpty()) {
      long run = runs.start(table, "NAIVE");
      Steps steps = new Steps(plan, runs.journal(run), report);
      StagedJoin join =
          steps.stage(
              new Staging(plan.columns(), guesses.stream().map(KeyPlacement::staged).toList()));
      PartitionSet named = BatchPart.split(guesses, plan.pruning()).get(0).named();
      String sql =
          new MergeSql(join, plan.settings().deletes(), plan.batchTime())
              .merge(
                  join.staging().all(),
                  withPredicate && !named.empty() ? named : null,
                  MergeSql.Inserting.ALL);
      steps.write("MERGE", sql, null, 0);
      runs.end(run, null);
      runs.close(run);
    }
    transaction.executeWithoutResult(status -> inbox.removeThrough(table.id(), Long.MAX_VALUE));
  }
}
