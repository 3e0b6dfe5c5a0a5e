package dev.lopper.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.KillScenario;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.Scratch;
import dev.lopper.testing.TestSync;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A rule with soft deletes, whose tables are being added, copied and deleted from at each kill. */
final class RuleTraffic implements KillScenario {
  private static final int TABLES_PER_KILL = 4;

  private final LopperProcess lopper;
  private final Shop shop;
  private final String schema = Scratch.uniqueName();
  private final List<String> deletedFrom = new ArrayList<>();
  private int tables;

  RuleTraffic(LopperProcess lopper, Shop shop) {
    this.lopper = lopper;
    this.shop = shop;
    shop.run("CREATE SCHEMA " + schema);
    shop.replicate(
        "'tables': '%s.*', 'settings': {'deletes': 'SOFT', 'flushInterval': 'PT1H'}"
            .formatted(schema));
  }

  @Override
  public void begin(int kill) {}

  /** The first new table is copied, and the kill comes while the others are being added. */
  @Override
  public void awaitKillPoint(int kill) {
    String first = create();
    TestSync before = new TestSync(lopper.api(), shop.path());
    await()
        .until(
            () ->
                before
                    .read()
                    .get("tables")
                    .valueStream()
                    .anyMatch(
                        each ->
                            each.get("name").asString().equals(first.replace(".", "__"))
                                && each.get("state").asString().equals("DONE")));
    shop.run("DELETE FROM " + first + " WHERE id = 1");
    deletedFrom.add(first);
    String next = create();
    while (tables % TABLES_PER_KILL != 0) {
      create();
    }
    new TestSync(lopper.api(), shop.path());
    await()
        .pollInterval(Duration.ofMillis(20))
        .until(() -> lopper.api().get("/api/v1/tables/" + next.replace(".", "__")).status() == 200);
  }

  @Override
  public void whileDown(int kill) {
    shop.run("DELETE FROM " + deletedFrom.get(kill) + " WHERE id = 2");
  }

  private String create() {
    String name = schema + ".t" + (char) ('a' + tables++);
    shop.run(
        "CREATE TABLE %1$s %2$s; INSERT INTO %1$s (id) VALUES (1), (2), (3)"
            .formatted(name, Shop.ORDERS));
    return name;
  }

  @Override
  public void assertNothingLostOrDuplicated() {
    await().until(() -> replicated().size() == tables);
    assertThat(shop.skipped()).isEmpty();
    replicated()
        .forEach(
            (origin, name) -> {
              assertThat(name).isEqualTo(origin.replace(".", "__"));
              new TestSync(lopper.api(), "/api/v1/tables/" + name).awaitDone();
              boolean marked = deletedFrom.contains(origin);
              assertThat(
                      lopper
                          .bigQuery()
                          .lines(
                              "SELECT id, _lopper_deleted_at IS NOT NULL FROM %s.%s ORDER BY id"
                                  .formatted(shop.name, name)))
                  .containsExactly("1|" + marked, "2|" + marked, "3|false");
            });
  }

  private Map<String, String> replicated() {
    Map<String, String> names = shop.replicated();
    names.keySet().removeIf(origin -> !origin.startsWith(schema));
    return names;
  }
}
