package dev.lopper.local.demo;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Not partitioned, though it has a column that would do, so it can be repartitioned. */
final class Customers implements Example {
  private static final int ROWS = 50_000;
  private static final ExampleColumns LAYOUT =
      new ExampleColumns("id INT64, signed_up_at TIMESTAMP, plan STRING, preferences STRING");

  private final Random random = new Random();

  @Override
  public String name() {
    return "customers";
  }

  @Override
  public Duration pace() {
    return Duration.ofMinutes(1);
  }

  @Override
  public void setUp(DemoActions stage, Instant beganAt) {
    if (stage.add(name(), LAYOUT.settings("5m"))) {
      stage.seed(
          name(),
          beganAt,
          """
          INSERT INTO demo.customers (id, signed_up_at, plan, preferences)
          SELECT n, TIMESTAMP_SECONDS(%d - (%d - n) * 1260), 'free', REPEAT('newsletter=weekly;', 60)
          FROM UNNEST(GENERATE_ARRAY(1, %d)) AS n"""
              .formatted(beganAt.getEpochSecond(), ROWS, ROWS));
    }
  }

  @Override
  public void stir(DemoActions stage, Instant now) {
    String plan = random.nextBoolean() ? "team" : "free";
    stage.send(
        name(),
        () -> List.of(LAYOUT.update(Map.of("id", ROWS - random.nextInt(200), "plan", plan))));
  }
}
