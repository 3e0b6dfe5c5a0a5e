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
final class Invoices extends Example {
  private static final int ROWS = 20_000;
  private static final int DUPLICATE_KEYS = 12;
  private static final ExampleColumns TABLE_COLUMNS =
      new ExampleColumns(
          "number INT64, issued_on DATE, customer_id INT64, cents INT64, status STRING");

  private final Random random = new Random();

  Invoices() {
    super("invoices", Duration.ofMinutes(2));
  }

  @Override
  void setUp(DemoActions actions, Instant beganAt) {
    TableForm settings =
        TABLE_COLUMNS
            .settings("5m")
            .with(TableForm.COLUMN, "issued_on")
            .with(TableForm.GRANULARITY, "MONTHLY")
            .with(TableForm.ENABLED, true);
    if (actions.add(name, settings)) {
      LocalDate today = LocalDate.ofInstant(beganAt, ZoneOffset.UTC);
      actions.seed(
          name,
          beganAt,
          """
          INSERT INTO demo.invoices (number, issued_on, customer_id, cents, status)
          SELECT MOD(n, %1$d), DATE_FROM_UNIX_DATE(%2$d - DIV(MOD(n, %1$d), 28)), MOD(n * 31, 5000),
                 500 + MOD(n * 7919, 90000), IF(n < %1$d, 'sent', 'paid')
          FROM UNNEST(GENERATE_ARRAY(0, %3$d)) AS n"""
              .formatted(ROWS, today.toEpochDay(), ROWS + DUPLICATE_KEYS - 1));
      // Lopper notices duplicates only when a change touches one of them.
      actions.send(
          name,
          () ->
              List.of(
                  TABLE_COLUMNS.update(Map.of("number", 1, "issued_on", today, "status", "paid"))));
    }
  }

  @Override
  void generateTraffic(DemoActions actions, Instant now) {
    int number = DUPLICATE_KEYS + random.nextInt(28 - DUPLICATE_KEYS);
    String status = random.nextBoolean() ? "paid" : "reminded";
    actions.send(
        name, () -> List.of(TABLE_COLUMNS.update(Map.of("number", number, "status", status))));
  }
}
