package dev.lopper.local.demo;

import dev.lopper.change.Change;
import dev.lopper.table.web.TableForm;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Partitioned on a column that moves, and deleted from by key alone, so only its key index knows
 * where its rows are. One of its changes cannot be written.
 */
final class Devices extends Example {
  private static final int ROWS = 90_000;
  private static final String COLUMNS = "id INT64, last_seen_at TIMESTAMP, firmware STRING, ";
  private static final ExampleColumns TABLE_COLUMNS =
      new ExampleColumns(COLUMNS + "battery INT64, settings STRING");
  private static final ExampleColumns WITH_TEXT_FOR_BATTERY =
      new ExampleColumns(COLUMNS + "battery STRING");
  private static final String SETTINGS = "interval=60;units=metric;";
  private static final int SETTINGS_REPEATS = 40;

  private final Random random = new Random();

  Devices() {
    super("devices", Duration.ofSeconds(20));
  }

  @Override
  void setUp(DemoActions actions, Instant beganAt) {
    TableForm settings =
        TABLE_COLUMNS
            .settings("1m")
            .with(TableForm.COLUMN, "last_seen_at")
            .with(TableForm.ENABLED, true);
    if (actions.add(name, settings)) {
      actions.seed(
          name,
          beganAt,
          """
          INSERT INTO demo.devices (id, last_seen_at, firmware, battery, settings)
          SELECT n, TIMESTAMP_SECONDS(%d - n * 345), '4.1', MOD(n, 101), REPEAT('%s', %d)
          FROM UNNEST(GENERATE_ARRAY(1, %d)) AS n"""
              .formatted(beganAt.getEpochSecond(), SETTINGS, SETTINGS_REPEATS, ROWS));
      actions.send(
          name, () -> List.of(WITH_TEXT_FOR_BATTERY.update(Map.of("id", 0, "battery", "full"))));
    }
  }

  @Override
  void generateTraffic(DemoActions actions, Instant now) {
    actions.send(name, () -> changes(now));
  }

  /** A deleted device comes back when it is next seen, so the number of rows stays level. */
  private List<Change> changes(Instant now) {
    return List.of(
        seen(now), seen(now), seen(now), TABLE_COLUMNS.delete(Map.of("id", anyDevice())));
  }

  private Change seen(Instant now) {
    return TABLE_COLUMNS.update(
        Map.of(
            "id", anyDevice(),
            "last_seen_at", now,
            "firmware", "4.2",
            "battery", random.nextInt(101),
            "settings", SETTINGS.repeat(SETTINGS_REPEATS)));
  }

  private int anyDevice() {
    return 1 + random.nextInt(ROWS / 4);
  }
}
