package dev.lopper.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.Slow;
import dev.lopper.testing.TestSync;
import dev.lopper.testing.Timeouts;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** More tables than one scan adds. {@code -Drule.tables=300} gives a longer run. */
@Slow
class ManyTablesIT extends ShopIT {
  private static final int TABLES = Integer.getInteger("rule.tables", 60);

  @Test
  void oneRuleReplicatesAWholeSchema() {
    String app = uniqueName();
    shop.run("CREATE SCHEMA " + app);
    for (int i = 0; i < TABLES; i++) {
      shop.run(
          "CREATE TABLE %1$s.t%2$d %3$s; INSERT INTO %1$s.t%2$d (id) VALUES (%2$d)"
              .formatted(app, i, Shop.ORDERS));
    }
    Instant start = Instant.now();
    shop.replicate("'tables': '" + app + ".*'");
    await()
        .atMost(Timeouts.WAIT.multipliedBy(10))
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> shop.status().at("/rules/checkedAt").isString());
    Duration added = Duration.between(start, Instant.now());
    TestSync sync = new TestSync(api, shop.path());
    await()
        .atMost(Timeouts.WAIT.multipliedBy(10))
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> !sync.read().get("endedAt").isNull());
    sync.awaitDone();
    System.out.printf(
        "%d tables: added in %s, copied in %s%n",
        TABLES, added, Duration.between(start, Instant.now()));

    assertThat(shop.replicated()).hasSize(TABLES);
    for (int i = 0; i < TABLES; i++) {
      assertThat(bigQuery.lines("SELECT id FROM %s.%s__t%d".formatted(shop.name, app, i)))
          .containsExactly(Integer.toString(i));
    }
  }
}
