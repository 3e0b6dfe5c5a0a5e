package dev.lopper.local.demo;

import dev.lopper.change.Change;
import dev.lopper.table.web.TableForm;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;

/** Three years of daily history whose changes are all recent, with the predicate off. */
final class Activity extends Example {
  private static final int DAYS = 3 * 365;
  private static final int ROWS_A_DAY = 250;

  /** Past this many, each new row replaces an earlier new one, so that the table stops growing. */
  private static final int MAX_NEW_ROWS = 500;

  // Few wide rows cost the sandbox less work than many narrow ones of the same total size.
  private static final String DETAIL = "opened the page, added to the basket, paid; ";
  private static final int DETAIL_REPEATS = 30;
  private static final ExampleColumns TABLE_COLUMNS =
      new ExampleColumns(
          "uuid STRING, created_at TIMESTAMP, user_id INT64, status STRING, detail STRING");

  private record Event(UUID uuid, Instant createdAt) {}

  private final List<Event> recent = new ArrayList<>();
  private final Random random = new Random();

  Activity() {
    super("activity", Duration.ofSeconds(2));
  }

  @Override
  void setUp(DemoActions actions, Instant beganAt) {
    if (actions.add(name, TABLE_COLUMNS.settings("10s").with(TableForm.COLUMN, "created_at"))) {
      actions.seed(
          name,
          beganAt,
          """
          INSERT INTO demo.activity (uuid, created_at, user_id, status, detail)
          SELECT TO_HEX(MD5(CAST(n AS STRING))), TIMESTAMP_SECONDS(%d - DIV(n * 86400, %d)),
                 MOD(n * 7919, 50000), IF(MOD(n, 9) = 0, 'abandoned', 'done'), REPEAT('%s', %d)
          FROM UNNEST(GENERATE_ARRAY(1, %d)) AS n"""
              .formatted(
                  beganAt.getEpochSecond(), ROWS_A_DAY, DETAIL, DETAIL_REPEATS, DAYS * ROWS_A_DAY));
    }
  }

  @Override
  void generateTraffic(DemoActions actions, Instant now) {
    actions.send(name, () -> changes(now));
  }

  private List<Change> changes(Instant now) {
    List<Change> changes = new ArrayList<>();
    for (int i = 2 + random.nextInt(5); i > 0; i--) {
      Event event = new Event(UUID.randomUUID(), now);
      recent.add(event);
      changes.add(
          TABLE_COLUMNS.insert(
              Map.of(
                  "uuid", event.uuid(),
                  "created_at", now,
                  "user_id", random.nextInt(50_000),
                  "status", "new",
                  "detail", DETAIL.repeat(DETAIL_REPEATS))));
    }
    for (int i = 0; i < 3; i++) {
      Event event = recent.get(random.nextInt(recent.size()));
      changes.add(
          TABLE_COLUMNS.update(
              Map.of("uuid", event.uuid(), "created_at", event.createdAt(), "status", "done")));
    }
    while (recent.size() > MAX_NEW_ROWS) {
      Event event = recent.remove(0);
      changes.add(
          TABLE_COLUMNS.delete(Map.of("uuid", event.uuid(), "created_at", event.createdAt())));
    }
    return changes;
  }
}
