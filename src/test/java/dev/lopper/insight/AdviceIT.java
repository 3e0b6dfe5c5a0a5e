package dev.lopper.insight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Follows each tip on a real table, and compares the bill with what the tip said. */
@Slow
class AdviceIT extends LopperIT {
  private static final int MERGES_A_DAY = 24;
  private static final String DAILY = "'mergePredicate': {'enabled': true, 'column': 'created_at'}";

  private TestTable table;
  private int newKey = 100_000;

  private void fill(String settings) {
    table = new TestTable(api, bigQuery).with(settings).save();
    Filled.fill(bigQuery, table.target());
  }

  private JsonNode advice() {
    return api.get(table.route() + "/advice").expect(200).json();
  }

  private long billOfADay(Supplier<String[]> changes) {
    return (table.merge(changes.get()).get("bytesBilled").asLong()
            + table.merge(changes.get()).get("bytesBilled").asLong())
        * MERGES_A_DAY
        / 2;
  }

  /** Checks that the advice knows the bill, and gives its tip's saving. */
  private JsonNode saving(String code, long bill) {
    JsonNode advice = advice();
    assertThat(advice.get("measured").asBoolean()).isTrue();
    assertThat(advice.at("/now/mostBytes").asLong()).isCloseTo(bill, withinPercentage(1));
    assertThat(advice.get("items").findValuesAsString("code")).contains(code);
    JsonNode saving =
        advice
            .get("items")
            .valueStream()
            .filter(tip -> tip.get("code").asString().equals(code))
            .findFirst()
            .orElseThrow()
            .get("saving");
    assertThat(advice.get("comparison").findValues("saving")).contains(saving);
    return saving;
  }

  private void assertSaved(JsonNode said, long before, long after) {
    assertThat(before - after)
        .isPositive()
        .isBetween(
            said.get("leastBytes").asLong() - before / 20,
            said.get("mostBytes").asLong() + before / 20);
  }

  /** Gives the part of the most that the tip said which was really saved. */
  private double follow(String code, Supplier<String[]> changes, Runnable action) {
    long before = billOfADay(changes);
    JsonNode said = saving(code, before);
    action.run();
    long after = billOfADay(changes);
    assertSaved(said, before, after);
    assertThat(advice().at("/now/mostBytes").asLong()).isCloseTo(after, withinPercentage(1));
    assertThat(advice().get("items").findValuesAsString("code")).doesNotContain(code);
    return (before - after) / said.get("mostBytes").asDouble();
  }

  /** One update in each of the last so many days. */
  private static Supplier<String[]> updatesOver(int days) {
    return () ->
        IntStream.range(0, days)
            .mapToObj(day -> Filled.update(day * Filled.ROWS_A_DAY))
            .toArray(String[]::new);
  }

  private String[] newUpsert() {
    return new String[] {
      Filled.update(1),
      "{'op': 'upsert', 'after': {'id': %s, 'created_at': '%s'}}"
          .formatted(newKey++, Filled.daysAgo(0))
    };
  }

  private void repartition(String request) {
    long id =
        api.post(table.route() + "/repartition", TestTable.json(request).toString())
            .expect(202)
            .json()
            .get("id")
            .asLong();
    await()
        .until(
            () ->
                api.get(table.route() + "/operations/" + id)
                    .json()
                    .get("state")
                    .asString()
                    .equals("DONE"));
  }

  @Test
  void turningThePredicateOn() {
    fill("'mergePredicate': {'enabled': false, 'column': 'created_at'}");
    follow(
        "PREDICATE_OFF",
        updatesOver(15),
        () -> {
          table.with(DAILY).save();
          assertThat(advice().get("measured").asBoolean()).isFalse();
        });
  }

  @Test
  void turningThePredicateOffOnASmallTable() {
    table = new TestTable(api, bigQuery).with("'keyIndex': false").save();
    bigQuery.execute(
        "INSERT INTO %s (id, created_at) VALUES (1, '2026-01-01')".formatted(table.target()));
    follow(
        "PREDICATE_COSTS_MORE",
        () -> new String[] {Filled.update(1), Filled.update(newKey++ % 1000 + 60)},
        () -> table.with("'mergePredicate': {'enabled': false, 'column': 'created_at'}").save());
  }

  @Test
  void turningTheKeyIndexOn() {
    fill("'keyIndex': false");
    follow("KEY_INDEX", this::newUpsert, () -> table.with("'keyIndex': true").save());
  }

  @Test
  void declaringTheColumnStable() {
    fill("'keyIndex': false");
    follow(
        "STABLE",
        this::newUpsert,
        () ->
            table
                .with("'mergePredicate': {'enabled': true, 'column': 'created_at', 'stable': true}")
                .save());
  }

  @Test
  void sendingThePartitionColumn() {
    fill("'keyIndex': false");
    long before = billOfADay(() -> new String[] {Filled.update(1), Filled.blindUpdate(2000)});
    JsonNode said = saving("REPLICA_IDENTITY", before);
    assertSaved(
        said, before, billOfADay(() -> new String[] {Filled.update(1), Filled.update(2000)}));
  }

  @Test
  void repartitioningMoreFinely() {
    fill("'mergePredicate': {'enabled': true, 'column': 'created_at', 'granularity': 'MONTHLY'}");
    double reached =
        follow(
            "FINER_PARTITIONS",
            () -> new String[] {Filled.update(1500)},
            () -> repartition("{'granularity': 'DAILY'}"));
    assertThat(reached).isGreaterThan(0.9);
  }

  @Test
  void partitioning() {
    fill("'mergePredicate': {'enabled': false}");
    follow("NOT_PARTITIONED", updatesOver(2), () -> repartition("{'column': 'created_at'}"));
  }

  @Test
  void leavingAColumnThatMoves() {
    table =
        new TestTable(api, bigQuery)
            .columns(
                "id INT64",
                "created_at TIMESTAMP",
                "status STRING",
                "note STRING",
                "seen_at TIMESTAMP")
            .with("'mergePredicate': {'enabled': true, 'column': 'seen_at'}")
            .save();
    Filled.fill(
        bigQuery,
        table.target(),
        ", seen_at",
        ", TIMESTAMP_SUB(TIMESTAMP '%s', INTERVAL IF(MOD(n, 2) = 0, 0, DIV(n, 50)) DAY)"
            .formatted(Filled.daysAgo(0)));
    follow(
        "MOVING_COLUMN",
        () ->
            new String[] {
              "{'op': 'update', 'after': {'id': %s, 'seen_at': '%s'}}"
                  .formatted(newKey++ % 1000 * 100 + 101, Filled.daysAgo(0))
            },
        () -> repartition("{'column': 'created_at'}"));
  }

  @Test
  void flushingLessOftenUnderPhysicalStorageBilling() {
    fill("'flushInterval': 'PT12H'");
    assertThat(advice().hasNonNull("physicalStorage")).isFalse();
    bigQuery.google().getDataset(table.name).toBuilder()
        .setStorageBillingModel("PHYSICAL")
        .setMaxTimeTravelHours(48L)
        .build()
        .update();
    JsonNode merge = table.merge(updatesOver(20).get());
    long before =
        merge.get("bytesBilled").asLong()
            + table.merge(updatesOver(20).get()).get("bytesBilled").asLong();
    JsonNode said = saving("LONGER_INTERVAL", before);

    assertThat(advice().at("/physicalStorage/retentionDays").asInt()).isEqualTo(9);
    assertThat(advice().at("/now/storageDollars").asDouble())
        .isCloseTo(
            2 * merge.get("bytesProcessed").asDouble() / (1 << 30) * 9 * 0.04 / 30,
            withinPercentage(2));
    browser.open("/tables/" + table.name + "/advice");
    browser.screenshot("advice-physical");
    Looks.check(browser, "advice");
    table.with("'flushInterval': 'P1D'").save().push(updatesOver(20).get());
    assertSaved(said, before, table.merge(updatesOver(20).get()).get("bytesBilled").asLong());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void turningTheLiveViewOn(boolean wholeRows) {
    fill("");
    // Six hourly flushes, each of new keys in the same 40 days.
    IntFunction<String[]> hour =
        n ->
            IntStream.range(0, 40)
                .mapToObj(day -> Filled.update(day * Filled.ROWS_A_DAY + n))
                .map(
                    change ->
                        wholeRows
                            ? change.replace(
                                "'paid'", "'paid', 'note': '" + "y".repeat(40_000) + "'")
                            : change)
                .toArray(String[]::new);
    long before =
        4
            * IntStream.range(0, 6)
                .mapToLong(n -> table.merge(hour.apply(n)).get("bytesBilled").asLong())
                .sum();
    JsonNode said = saving("LIVE_VIEW", before);
    JsonNode price = advice().get("liveView");
    assertThat(browser.open("/tables/" + table.name + "/advice").locator("#live-view").innerText())
        .contains("stops paying at", "10 MiB");
    browser.screenshot("advice-live-view");

    long billedSoFar = totalBilled();
    table.with("'liveView': {'mergeInterval': 'PT6H'}").save();
    long extra = 0;
    for (int n = 6; n < 12; n++) {
      table
          .push(hour.apply(n))
          .ask("live-view/refresh")
          .awaitStatus(status -> status.at("/liveView/changesNotVisible").asLong() == 0);
      if (n == 8) {
        extra = queryOfToday(table.target() + "__live") - queryOfToday(table.target());
      }
    }
    table.ask("flush").drained();
    long after = 4 * (totalBilled() - billedSoFar);

    assertSaved(said, before, after);
    assertThat(extra).isEqualTo(price.get("extraBytesPerQuery").asLong());
    JsonNode advice = advice();
    assertThat(advice.at("/now/mostBytes").asLong()).isCloseTo(after, withinPercentage(1));
    for (JsonNode view : List.of(price, advice.get("liveView"))) {
      assertThat((before - after) / extra)
          .isBetween(
              view.get("leastBreakEvenQueries").asLong() - 10,
              view.get("mostBreakEvenQueries").asLong() + 10);
    }
    assertThat(advice.get("items").findValuesAsString("code")).doesNotContain("LIVE_VIEW");
  }

  private long totalBilled() {
    return api.get(table.route() + "/cost").json().at("/total/bytesBilled").asLong();
  }

  private long queryOfToday(String from) {
    String sql =
        "SELECT id, note FROM %s WHERE created_at = '%s'".formatted(from, Filled.daysAgo(0));
    bigQuery.execute(sql);
    return bigQuery.totalBytesBilled(sql);
  }
}
