package dev.lopper.resilience;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import dev.lopper.testing.Timeouts;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/** Random faults under random traffic. docs/resilience.md has the command for a long run. */
@Slow
class FaultCampaignIT extends LopperIT {
  private static final int FAULTS = Integer.getInteger("faults", 40);
  private static final long SEED = Long.getLong("seed", 1);
  private static final int MAX_AT_ONCE = Math.min(16, Math.max(4, FAULTS / 10));
  private static final int MAX_ROUNDS = 3 * FAULTS;

  private final List<FaultCase> cases =
      FaultCase.all(System.getProperty("lopper.first-lookup-size") != null);
  private final Campaign campaign = new Campaign(cases, FAULTS, new Random(SEED));
  private final AtomicInteger rounds = new AtomicInteger();
  private final AtomicInteger holds = new AtomicInteger();
  private final List<Api> replicas = new ArrayList<>();
  private final List<LopperProcess> processes = new ArrayList<>();

  /** With -Dreplicas, further processes share this Lopper's database and sandbox. */
  @BeforeEach
  void startReplicas(@Autowired DataSource dataSource) throws SQLException {
    HikariDataSource pool = dataSource.unwrap(HikariDataSource.class);
    replicas.add(api);
    while (replicas.size() < Integer.getInteger("replicas", 1)) {
      LopperProcess replica =
          new LopperProcess()
              .with("SPRING_DATASOURCE_URL", pool.getJdbcUrl())
              .with("SPRING_DATASOURCE_USERNAME", Objects.toString(pool.getUsername(), ""))
              .with("SPRING_DATASOURCE_PASSWORD", Objects.toString(pool.getPassword(), ""))
              .with("LOPPER_ENCRYPTION_KEY", ENCRYPTION_KEY)
              .with("LOPPER_SANDBOX_URL", sandbox.url().toString())
              .with(
                  "LOPPER_FIRST_LOOKUP_SIZE",
                  System.getProperty("lopper.first-lookup-size", "10MB"));
      processes.add(replica);
      replicas.add(replica.start().api());
    }
  }

  @AfterEach
  void stopReplicas() {
    processes.forEach(LopperProcess::close);
  }

  @Test
  void noRowIsLostOrDuplicatedAndNoStagingTableLeaks() {
    Instant start = Instant.now();
    String monthly = "{'enabled': true, 'column': 'created_at', 'granularity': 'MONTHLY'}";
    List<TableUnderTest> tables =
        List.of(
            new TableUnderTest(1, "'deletes': 'HARD'"),
            new TableUnderTest(2, "'deletes': 'SOFT'"),
            new TableUnderTest(3, "'keyIndex': false, 'mergePredicate': " + monthly),
            new TableUnderTest(4, "'mergePredicate': {'enabled': false, 'column': 'created_at'}"),
            new TableUnderTest(5, "'liveView': {}"));
    CompletableFuture.allOf(
            tables.stream()
                .map(
                    each ->
                        CompletableFuture.runAsync(each::runRounds, run -> new Thread(run).start()))
                .toArray(CompletableFuture[]::new))
        .join();

    assertThat(campaign.fired()).hasSizeGreaterThanOrEqualTo(FAULTS);
    assertThat(campaign.fired())
        .map(FaultCase::kind)
        .containsAll(cases.stream().map(FaultCase::kind).toList());
    long byIndex =
        tables.stream()
            .flatMap(each -> each.table.merges().valueStream())
            .filter(merge -> merge.at("/placement/index").isObject())
            .count();
    assertThat(byIndex).as("Recent merges that the key index placed").isPositive();
    Writes writes = new Writes(bigQuery, start);
    System.out.printf(
        "%s%n%nSeed %d: %d faults in %d rounds, %d changes, %d statements that wrote, %d holds.%n",
        campaign.counts(),
        SEED,
        campaign.fired().size(),
        rounds.get(),
        tables.stream().mapToLong(each -> each.traffic.changes()).sum(),
        tables.stream().mapToInt(each -> writes.assertOnceAndInOrder(api, each.table)).sum(),
        holds.get());
  }

  /** One table, with its traffic, on a thread of its own. */
  private final class TableUnderTest {
    private final TestTable table;
    private final Traffic traffic;
    private final Random random;
    private final boolean looksUp;
    private final boolean live;

    TableUnderTest(int number, String settings) {
      table = new TestTable(api, bigQuery).with(settings).save();
      looksUp = !settings.contains("'enabled': false");
      live = settings.contains("liveView");
      random = new Random(SEED * 100 + number);
      traffic = new Traffic(random.nextLong(), settings.contains("SOFT"));
    }

    void runRounds() {
      try {
        table.push(traffic.inserts(200));
        List<FaultCase> chosen = List.of();
        do {
          assertThat(rounds.incrementAndGet())
              .as("Rounds, arming %s", chosen)
              .isLessThan(MAX_ROUNDS);
          round(chosen);
          chosen = campaign.take(1 + random.nextInt(MAX_AT_ONCE), looksUp);
        } while (!chosen.isEmpty());
      } catch (RuntimeException | AssertionError failure) {
        campaign.abandon();
        throw failure;
      }
    }

    private void round(List<FaultCase> chosen) {
      String what = "Seed " + SEED + ", " + table.settings() + ", " + chosen;
      if (live) {
        // The merge under faults then meets a view that shows a part of its changes.
        table.save().show(traffic.mixed(10));
        assertThat(table.liveRows(traffic.columns()))
            .as(what)
            .containsExactlyElementsOf(traffic.rows());
      }
      List<InjectedFault> injected = new ArrayList<>();
      if (chosen.stream().anyMatch(faultCase -> faultCase.site().ofLookUps())) {
        // With a key index, only a catch-up runs queries.
        bigQuery.execute("UPDATE " + table.target() + " SET note = note WHERE MOD(id, 9) = 0");
      }
      try {
        chosen.forEach(
            faultCase ->
                injected.add(
                    new InjectedFault(faultCase, table, bigQuery, sandbox.faults(), random)));
        table.push(random.nextInt(8) == 0 ? traffic.inserts(20) : traffic.mixed(30));
        flush();
        await(what)
            .atMost(Timeouts.WAIT.multipliedBy(chosen.size() + 1L))
            .pollInSameThread()
            .pollInterval(Duration.ofMillis(100))
            .until(() -> recovered(injected, what));
      } finally {
        injected.forEach(InjectedFault::close);
      }
      injected.forEach(campaign::recordOutcome);
      assertThat(table.rows(traffic.columns())).as(what).containsExactlyElementsOf(traffic.rows());
      if (live) {
        assertThat(table.liveRows(traffic.columns()))
            .as(what)
            .containsExactlyElementsOf(traffic.rows());
      }
    }

    /** Does what an operator would, so that no back-off has to be waited out. */
    private boolean recovered(List<InjectedFault> injected, String what) {
      injected.forEach(InjectedFault::releaseStalledJob);
      JsonNode status = table.status();
      assertThat(status.get("quarantinedChanges").asLong()).as(what).isZero();
      if (status.get("state").asString().equals("HELD")) {
        assertThat(injected)
            .as("%s: %s", what, status)
            .anyMatch(fault -> fault.fired() && fault.faultCase().permanent());
        holds.incrementAndGet();
        pushMoreAtTimes();
        table.ask("resume");
        return false;
      }
      if (status.hasNonNull("lastError")) {
        pushMoreAtTimes();
        flush();
        return false;
      }
      return status.get("pendingChanges").asLong() == 0
          && (live
              ? String.join(" ", bigQuery.tables(table.name))
                  .matches("(_lopper_recent_\\w+ )?orders orders__live")
              : bigQuery.tables(table.name).equals(List.of("orders")));
    }

    /** The replica that is asked usually takes the flush up. */
    private void flush() {
      replicas.get(random.nextInt(replicas.size())).post(table.route() + "/flush").expect(202);
    }

    private void pushMoreAtTimes() {
      if (random.nextInt(8) == 0) {
        table.push(traffic.mixed(20));
      }
    }
  }
}
