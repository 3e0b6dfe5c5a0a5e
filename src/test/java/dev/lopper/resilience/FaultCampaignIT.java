package dev.lopper.resilience;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.LopperIT;
import dev.lopper.testing.TestTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Random faults under random traffic. docs/resilience.md has the command for a long run. */
class FaultCampaignIT extends LopperIT {
  private static final int FAULTS = Integer.getInteger("faults", 40);
  private static final long SEED = Long.getLong("seed", 1);
  private static final int MAX_AT_ONCE = Math.min(16, Math.max(4, FAULTS / 10));
  private static final Duration TIMEOUT_FOR_A_FAULT = Duration.ofMinutes(1);
  private static final int MAX_ROUNDS = 3 * FAULTS;

  private final List<Trouble> deck =
      Trouble.all(System.getProperty("lopper.first-lookup-size") != null);
  private final Campaign campaign = new Campaign(deck, FAULTS, new Random(SEED));
  private final AtomicInteger rounds = new AtomicInteger();
  private final AtomicInteger holds = new AtomicInteger();

  @Test
  void noRowIsLostOrDoubledAndNoStagingTableLeaks() {
    Instant start = Instant.now();
    String monthly = "{'enabled': true, 'column': 'created_at', 'granularity': 'MONTHLY'}";
    List<Front> fronts =
        List.of(
            new Front(1, "'deletes': 'HARD'"),
            new Front(2, "'deletes': 'SOFT'"),
            new Front(3, "'trustInserts': false, 'mergePredicate': " + monthly),
            new Front(4, "'mergePredicate': {'enabled': false, 'column': 'created_at'}"));
    CompletableFuture.allOf(
            fronts.stream()
                .map(
                    front ->
                        CompletableFuture.runAsync(front::fight, run -> new Thread(run).start()))
                .toArray(CompletableFuture[]::new))
        .join();

    assertThat(campaign.struck()).hasSizeGreaterThanOrEqualTo(FAULTS);
    assertThat(campaign.struck())
        .map(Trouble::kind)
        .containsAll(deck.stream().map(Trouble::kind).toList());
    Writes writes = new Writes(bigQuery, start);
    System.out.printf(
        "%s%n%nSeed %d: %d faults in %d rounds, %d changes, %d statements that wrote, %d holds.%n",
        campaign.counts(),
        SEED,
        campaign.struck().size(),
        rounds.get(),
        fronts.stream().mapToLong(front -> front.traffic.changes()).sum(),
        fronts.stream().mapToInt(front -> writes.assertOnceAndInOrder(api, front.table)).sum(),
        holds.get());
  }

  /** One table, with its traffic, on a thread of its own. */
  private final class Front {
    private final TestTable table;
    private final Traffic traffic;
    private final Random random;
    private final boolean looksUp;

    Front(int number, String settings) {
      table = new TestTable(api, bigQuery).with(settings).save();
      looksUp = !settings.contains("'enabled': false");
      random = new Random(SEED * 100 + number);
      traffic = new Traffic(random.nextLong(), settings.contains("SOFT"));
    }

    void fight() {
      try {
        table.push(traffic.inserts(200));
        List<Trouble> hand = List.of();
        do {
          assertThat(rounds.incrementAndGet()).as("Rounds, arming %s", hand).isLessThan(MAX_ROUNDS);
          round(hand);
          hand = campaign.deal(1 + random.nextInt(MAX_AT_ONCE), looksUp);
        } while (!hand.isEmpty());
      } catch (RuntimeException | AssertionError failure) {
        campaign.abandon();
        throw failure;
      }
    }

    private void round(List<Trouble> hand) {
      String what = "Seed " + SEED + ", " + table.settings() + ", " + hand;
      List<Ambush> ambushes = new ArrayList<>();
      try {
        hand.forEach(
            trouble ->
                ambushes.add(new Ambush(trouble, table, bigQuery, sandbox.faults(), random)));
        table.push(random.nextInt(8) == 0 ? traffic.inserts(20) : traffic.mixed(30)).ask("flush");
        await(what)
            .atMost(TIMEOUT_FOR_A_FAULT.multipliedBy(hand.size() + 1L))
            .pollInSameThread()
            .pollInterval(Duration.ofMillis(100))
            .until(() -> recovered(ambushes, what));
      } finally {
        ambushes.forEach(Ambush::close);
      }
      ambushes.forEach(campaign::settle);
      assertThat(table.rows(traffic.columns())).as(what).containsExactlyElementsOf(traffic.rows());
    }

    /** Does what an operator would, so that no back-off has to be waited out. */
    private boolean recovered(List<Ambush> ambushes, String what) {
      ambushes.forEach(Ambush::tend);
      JsonNode status = table.status();
      assertThat(status.get("quarantinedChanges").asLong()).as(what).isZero();
      if (status.get("state").asString().equals("HELD")) {
        assertThat(ambushes)
            .as("%s: %s", what, status)
            .anyMatch(ambush -> ambush.struck() && ambush.trouble().permanent());
        holds.incrementAndGet();
        pushMoreAtTimes();
        table.ask("resume");
        return false;
      }
      if (status.hasNonNull("lastError")) {
        pushMoreAtTimes();
        table.ask("flush");
        return false;
      }
      return status.get("pendingChanges").asLong() == 0
          && bigQuery.tables(table.name).equals(List.of("orders"));
    }

    private void pushMoreAtTimes() {
      if (random.nextInt(8) == 0) {
        table.push(traffic.mixed(20));
      }
    }
  }
}
