package dev.lopper.local.demo;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Not partitioned, though it has a column that would do, so it can be repartitioned. */
final class Customers extends Example {
  private static final int ROWS = 50_000;
  private static final ExampleColumns TABLE_COLUMNS =
      new ExampleColumns("id INT64, signed_up_at TIMESTAMP, plan STRING, preferences STRING");

  private final Random random = new Random();

  Customers() {
    super("customers", Duration.ofMinutes(1));
  }

  @Override
  void setUp(DemoActions actions, Instant beganAt) {
    if (actions.add(name, TABLE_COLUMNS.settings("5m"))) {
      actions.seed(
          name,
          beganAt,
          """
          INSERT INTO demo.customers (id, signed_up_at, plan, preferences)
          SELECT n, TIMESTAMP_SECONDS(%d - (%d - n) * 1260), 'free', REPEAT('newsletter=weekly;', 60)
          FROM UNNEST(GENERATE_ARRAY(1, %d)) AS n"""
              .formatted(beganAt.getEpochSecond(), ROWS, ROWS));
    }
  }

  @Override
  void generateTraffic(DemoActions actions, Instant now) {
    String plan = random.nextBoolean() ? "team" : "free";
    actions.send(
        name,
        () ->
            List.of(TABLE_COLUMNS.update(Map.of("id", ROWS - random.nextInt(200), "plan", plan))));
  }
}
