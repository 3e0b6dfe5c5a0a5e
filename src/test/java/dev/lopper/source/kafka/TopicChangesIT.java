package dev.lopper.source.kafka;

import static dev.lopper.source.kafka.KafkaSource.awaitRows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.source.Positions;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;

/** How far a topic's table is complete, and what happens when its columns or its log change. */
@Slow
class TopicChangesIT extends LopperIT {
  private final TestKafka kafka = TestKafka.shared();
  private final String topic = kafka.createTopic(2);
  @Autowired private Tables tables;
  @Autowired private Positions positions;
  @Autowired private TransactionTemplate transaction;
  private KafkaSource source;
  private TestTable table;

  @BeforeEach
  void addSource() {
    source = new KafkaSource(api);
    table = new TestTable(api, bigQuery).with("'newColumns': 'ADD', 'excludedColumns': ['ssn']");
  }

  @AfterEach
  void removeSource() {
    source.close();
  }

  @Test
  void syncedThroughPassesAnIdleTopicButNoPendingOrQuarantinedMessage() {
    source.feed(table, topic);
    awaitSyncedPast(Instant.now());

    Instant committed = Instant.now().minusSeconds(600).truncatedTo(ChronoUnit.MILLIS);
    send("{'op':'c','after':{'id':1},'source':{'ts_ms':%d}}".formatted(committed.toEpochMilli()));
    assertThat(syncedThrough(table.awaitStatus(s -> s.get("pendingChanges").asInt() == 1)))
        .isBetween(committed.minusSeconds(1), committed.minusNanos(1));
    send("broken");
    Instant sent = Instant.now();
    table.awaitStatus(s -> s.get("quarantinedChanges").asInt() == 1);
    awaitRows(table, "id", List.of("1"));
    assertThat(syncedThrough(table.status())).isBetween(sent.minusSeconds(60), sent);

    api.delete(table.route() + "/quarantine").expect(200);
    awaitSyncedPast(sent);
  }

  @Test
  void aColumnThatMayBeAnExcludedOneRenamedIsExcludedToo() {
    source.feed(table, topic);
    send("{'op':'c','after':{'id':1,'ssn':'secret','status':'a'}}");
    send("{'op':'c','after':{'id':2,'ssn':'secret','status':'b','tier':'gold'}}");
    awaitRows(table, "id", List.of("1", "2"));

    send("{'op':'c','after':{'id':'bad','tax_id':'secret','status':'kept','tier':null}}");
    send("{'op':'c','after':{'id':3,'tax_id':'secret','status':'c','tier':null}}");
    send("{'op':'c','after':{'id':4,'tax_id':'secret',");
    send("{'id':4,'sin':'secret'}");
    send("{'op':'c','after':{'id':5,'tax_id':'secret','status':'e','tier':null,'zip':'z'}}");
    send("{'op':'c','after':{'id':6,'status':'secret','tax_id':'f','tier':null,'zip':'z'}}");
    awaitRows(table, "id", List.of("1", "2", "3", "5", "6"));

    assertThat(table.rows("*").toString()).contains("gold", "z").doesNotContain("secret");
    assertThat(api.get(table.route() + "/quarantine").text())
        .contains("offset 2", "bad", "offset 4", "offset 5")
        .doesNotContain("secret");
    assertThat(tables.get(table.name).settings().excludedColumns())
        .containsExactly("ssn", "tax_id", "status");
    assertThat(table.alerts()).contains("SCHEMA_CHANGED");
  }

  @Test
  void aRenamedColumnInPushedEnvelopesIsExcludedToo() {
    String envelope = "{'op':'c','after':{'id':%d,'%s':'secret'},'source':{'connector':'mysql'}}";
    table.save().push(envelope.formatted(1, "ssn"));
    table.merge(envelope.formatted(2, "tax_id"), "{'op':'c','after':{'id':3,'tier':'gold'}}");

    assertThat(table.rows("*").toString()).contains("gold").doesNotContain("secret");
    assertThat(tables.get(table.name).settings().excludedColumns())
        .containsExactly("ssn", "tax_id");
  }

  @Test
  void aTopicThatHoldsAnotherMessageAtTheLastOffsetThatWasReadHasAGap() {
    source.feed(table, topic);
    send("{'op':'c','after':{'id':1}}");
    awaitRows(table, "id", List.of("1"));
    reconnect("PREFER");
    send("{'op':'c','after':{'id':2}}");
    awaitRows(table, "id", List.of("1", "2"));

    // As if the brokers had been restored, and the offset had been used again.
    long id = tables.get(table.name).id();
    String other = positions.of(id).get(0).replaceFirst("\"timestamp\":\\d+", "\"timestamp\":1");
    transaction.executeWithoutResult(status -> positions.save(id, 0, other));
    reconnect("DISABLE");

    assertThat(table.held()).contains("replaced messages");
    source.awaitState("NEEDS_RESYNC");
    assertThat(api.get(source.route() + "/status").text()).contains("\"lagMessages\":null");
  }

  private void reconnect(String tls) {
    String settings = "{'type': 'KAFKA', 'bootstrapServers': '%s', 'tls': '%s'}";
    api.put(source.route(), TestTable.json(settings.formatted(kafka.address(), tls)).toString())
        .expect(200);
  }

  private void send(String message) {
    kafka.send(new ProducerRecord<>(topic, 0, null, message.replace('\'', '"').getBytes(UTF_8)));
  }

  private static Instant syncedThrough(JsonNode status) {
    JsonNode time = status.required("syncedThrough");
    return time.isNull() ? Instant.MIN : Instant.parse(time.asString());
  }

  private void awaitSyncedPast(Instant time) {
    table.awaitStatus(status -> syncedThrough(status).isAfter(time));
  }

  @Test
  void aHashedKeyThatIsRenamedAtTheStartOfABatchIsNotQuarantinedPlain() {
    source.feed(
        table.with("'hashing': {'columns': ['id'], 'secret': 'pepper-of-the-topic'}"), topic);
    send("{'op':'c','after':{'id':'a@private','status':'a'}}");
    awaitRows(table, "status", List.of("a"));

    kafka.send(
        new ProducerRecord<>(
            topic,
            0,
            "{\"mail\":\"b@private\"}".getBytes(UTF_8),
            "{\"op\":\"c\",\"after\":{\"mail\":\"b@private\",\"status\":\"kept\"}}"
                .getBytes(UTF_8)));
    table.awaitStatus(s -> s.get("quarantinedChanges").asInt() == 1);
    assertThat(api.get(table.route() + "/quarantine").text())
        .contains("primaryKey lacks", "kept")
        .doesNotContain("private");
  }
}
