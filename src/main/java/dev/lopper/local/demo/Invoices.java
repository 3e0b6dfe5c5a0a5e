package dev.lopper.local.demo;

import dev.lopper.table.web.TableForm;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Partitioned monthly on a DATE, with a few keys twice, as an earlier tool could leave them. */
final class Invoices implements Example {
  private static final int ROWS = 20_000;
  private static final int DOUBLED = 12;
  private static final ExampleColumns LAYOUT =
      new ExampleColumns(
          "number INT64, issued_on DATE, customer_id INT64, cents INT64, status STRING");

  private final Random random = new Random();

  @Override
  public String name() {
    return "invoices";
  }

  @Override
  public Duration pace() {
    return Duration.ofMinutes(2);
  }

  @Override
  public void setUp(DemoActions stage, Instant beganAt) {
    TableForm settings =
        LAYOUT
            .settings("5m")
            .with(TableForm.COLUMN, "issued_on")
            .with(TableForm.GRANULARITY, "MONTHLY")
            .with(TableForm.ENABLED, true);
    if (stage.add(name(), settings)) {
      LocalDate today = LocalDate.ofInstant(beganAt, ZoneOffset.UTC);
      stage.seed(
          name(),
          beganAt,
          """
          INSERT INTO demo.invoices (number, issued_on, customer_id, cents, status)
          SELECT MOD(n, %1$d), DATE_FROM_UNIX_DATE(%2$d - DIV(MOD(n, %1$d), 28)), MOD(n * 31, 5000),
                 500 + MOD(n * 7919, 90000), IF(n < %1$d, 'sent', 'paid')
          FROM UNNEST(GENERATE_ARRAY(0, %3$d)) AS n"""
              .formatted(ROWS, today.toEpochDay(), ROWS + DOUBLED - 1));
      // Changing a doubled key is what brings the duplicates to light.
      stage.send(
          name(),
          () -> List.of(LAYOUT.update(Map.of("number", 1, "issued_on", today, "status", "paid"))));
    }
  }

  @Override
  public void stir(DemoActions stage, Instant now) {
    int number = DOUBLED + random.nextInt(28 - DOUBLED);
    String status = random.nextBoolean() ? "paid" : "reminded";
    stage.send(name(), () -> List.of(LAYOUT.update(Map.of("number", number, "status", status))));
  }
}
