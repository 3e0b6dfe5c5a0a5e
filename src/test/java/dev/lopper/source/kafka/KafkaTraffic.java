package dev.lopper.source.kafka;

import static dev.lopper.source.kafka.KafkaSource.awaitRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.KillScenario;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.Random;

/** Random writes that reach a table through Debezium and Kafka. */
public final class KafkaTraffic implements KillScenario {
  private final LopperProcess lopper;
  private final DebeziumRelay debezium = new DebeziumRelay(3, true);
  private final Random random = new Random(1);
  private int nextId = 300;
  private KafkaSource source;
  private TestTable table;

  /** Fills the topic with a snapshot. */
  public KafkaTraffic(LopperProcess lopper) {
    this.lopper = lopper;
    debezium.sql(
        DebeziumTopicIT.ORDERS
            + "INSERT INTO orders SELECT id, timestamptz '2026-01-01Z' + id * interval '9 hours',"
            + " 'copied', repeat('n', 2500 + id) FROM generate_series(0, 299) id");
    debezium.start();
  }

  @Override
  public void begin(int kill) {
    if (kill == 0) {
      source = new KafkaSource(lopper.api());
      table = source.feed(new TestTable(lopper.api(), lopper.bigQuery()), debezium.topic);
    }
  }

  /** Returns with a flush under way, and with more changes on their way to the inbox. */
  @Override
  public void awaitKillPoint(int kill) {
    debezium.stopAcknowledging();
    write(100);
    String before = lastChange();
    await()
        .until(
            () -> {
              write(5);
              return !lastChange().equals(before);
            });
    table.ask("flush");
    write(10 + random.nextInt(40));
  }

  private String lastChange() {
    return table.status().path("lastChangeAt").toString();
  }

  /** Has Debezium send all that again, as after a crash of its own, and then some more. */
  @Override
  public void whileDown(int kill) {
    debezium.restart();
    write(50);
  }

  @Override
  public void assertNothingLostOrDuplicated() {
    debezium.awaitSent();
    List<String> rows =
        debezium
            .jdbc
            .sql(
                "SELECT concat_ws('|', id, (created_at AT TIME ZONE 'UTC')::date, status,"
                    + " coalesce(length(note), -1)) FROM orders")
            .query(String.class)
            .list();
    awaitRows(table, "id, DATE(created_at), status, IFNULL(LENGTH(note), -1)", rows);
    assertThat(table.status().get("quarantinedChanges").asInt()).isZero();
  }

  @Override
  public void close() {
    debezium.close();
    if (source != null) {
      source.close();
    }
  }

  private void write(int transactions) {
    for (int i = 0; i < transactions; i++) {
      StringBuilder statements = new StringBuilder();
      for (int more = random.nextInt(3); more >= 0; more--) {
        statements.append(statement()).append(';');
      }
      debezium.sql(statements.toString());
    }
  }

  private String statement() {
    int id = random.nextInt(nextId);
    String day = "timestamptz '2026-01-01Z' + interval '" + random.nextInt(120) + " days'";
    String note = "repeat('n', " + (2500 + random.nextInt(1000)) + ")";
    return switch (random.nextInt(8)) {
      case 0, 1 ->
          "INSERT INTO orders VALUES (%d, %s, 'new', %s) ON CONFLICT DO NOTHING"
              .formatted(random.nextBoolean() ? id : nextId++, day, note);
      case 2 -> "DELETE FROM orders WHERE id = " + id;
      case 3 -> "UPDATE orders SET created_at = " + day + " WHERE id = " + id;
      case 4 -> "UPDATE orders SET id = " + nextId++ + " WHERE id = " + id;
      case 5 ->
          "UPDATE orders SET note = "
              + (random.nextBoolean() ? "NULL" : note)
              + " WHERE id = "
              + id;
      default -> "UPDATE orders SET status = 's" + random.nextInt(1000) + "' WHERE id = " + id;
    };
  }
}
