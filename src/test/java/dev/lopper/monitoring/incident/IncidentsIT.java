package dev.lopper.monitoring.incident;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.source.SourceStatus;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.TestTable;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.unit.DataSize;
import tools.jackson.databind.JsonNode;

/** The shared Lopper has no webhook, so these take the task's steps themselves. */
class IncidentsIT extends LopperIT {
  private static final String CHANGE =
      "{'op': 'upsert', 'after': {'id': 1, 'created_at': '2026-10-01T09:00:00Z'}}";

  @AutoClose private final Receiver receiver = new Receiver();
  private final Webhook webhook = new Webhook(receiver.url());
  private final String name = uniqueName();

  @Autowired AlertEvaluator troubles;
  @Autowired Incidents incidents;
  @Autowired WebhookOutbox outbox;
  @Autowired JdbcClient jdbc;
  @Autowired TransactionTemplate transaction;

  @BeforeEach
  void forgetEarlierTests() {
    jdbc.sql("TRUNCATE incident, webhook_message").update();
  }

  @Test
  void aHoldIsReportedOnceThoughTheReceiverFailsAndAnotherReplicaTakesOver() {
    TestTable table = new TestTable(api, bigQuery).save();
    String reason;
    try (ArmedFault unused = inject(FaultKind.JOB_INVALID, table)) {
      reason = table.push(CHANGE).ask("flush").held();
    }

    receiver.refuseNextWith(503);
    assertThat(watch(table)).isEmpty();
    assertThat(watch(table)).containsExactly("HELD FIRING");
    assertThat(watch(table)).containsExactly("HELD FIRING");
    table.ask("resume");
    assertThat(watch(table)).containsExactly("HELD FIRING", "HELD RESOLVED");

    JsonNode firing = receiver.about(table.name).get(0);
    assertThat(firing.get("id")).isEqualTo(receiver.about(table.name).get(1).get("id"));
    assertThat(firing.get("table").asString()).isEqualTo(table.name);
    assertThat(firing.get("message").asString()).isEqualTo(reason);
    assertThat(firing.get("url").asString())
        .isEqualTo("https://lopper.example.com/tables/" + table.name);
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aFailureIsLoggedWithoutTheUrl(CapturedOutput log) {
    receiver.refuseNextWith(503);
    assertThat(webhook.settles("{}")).isFalse();

    assertThat(log)
        .contains("The webhook answered with status 503")
        .doesNotContain(Receiver.SECRET);
  }

  @Test
  void aTableIsStaleWellPastItsIntervalUnlessItIsPaused() {
    TestTable table = new TestTable(api, bigQuery).save();
    try (ArmedFault unused = inject(FaultKind.JOB_QUOTA_EXCEEDED, table)) {
      table.push(CHANGE);
      backdatePending(table, 85);
      assertThat(watch(table)).isEmpty();
      backdatePending(table, 95);
      assertThat(watch(table)).containsExactly("STALE FIRING");
      table.ask("pause");
      assertThat(watch(table)).containsExactly("STALE FIRING", "STALE RESOLVED");
    }
    api.delete(table.route() + "?force=true");
  }

  @Test
  void aSuddenlyCostlyMergeRaisesAnAlertThatIsReported() {
    TestTable table = new TestTable(api, bigQuery).save();
    IntStream.range(0, 5).forEach(i -> table.merge(CHANGE));
    assertThat(watch(table)).isEmpty();
    try (ArmedFault stall = inject(FaultKind.STALL_BEFORE, table)) {
      table.push(CHANGE).ask("flush");
      await().until(() -> stall.fired() > 0);
      // In place of a table of gigabytes.
      jdbc.sql(
              "UPDATE run SET bytes_billed = 5000000000 WHERE state = 'RUNNING'"
                  + " AND table_id = (SELECT id FROM replicated_table WHERE name = ?)")
          .param(table.name)
          .update();
    }
    await().until(() -> table.alerts().contains("COSTLY_MERGE"));

    assertThat(watch(table)).containsExactly("COSTLY_MERGE FIRING");
    assertThat(receiver.about(table.name).get(0).get("message").asString())
        .containsPattern("billed for 4,7\\d\\d MiB \\(modelled\\), where \\d\\d MiB is usual");
  }

  @Test
  void aSlotIsReportedWhileItIsOverItsLimit() {
    for (long retained : List.of(1024L, 1025L, 9000L, 10L)) {
      var source = new SourceStatus(name, SourceStatus.State.RUNNING, null, 0L, retained, null, 0);
      incidents.reconcile(AlertEvaluator.of(source, DataSize.ofKilobytes(1)));
    }
    outbox.deliverTo(webhook);
    assertThat(receiver.newsOf(name))
        .containsExactly("SLOT_GROWING FIRING", "SLOT_GROWING RESOLVED");
    assertThat(receiver.about(name).get(0).get("source").asString()).isEqualTo(name);
  }

  @Test
  void aFailingSourceIsReportedAndItsUnknownSlotIsNotCalledSmall() {
    for (SourceStatus source :
        List.of(
            new SourceStatus(name, SourceStatus.State.STARTING, null, null, null, null, 0),
            new SourceStatus(name, SourceStatus.State.RUNNING, null, 0L, 9000L, null, 0),
            new SourceStatus(name, SourceStatus.State.FAILING, "Refused", null, null, null, 0),
            new SourceStatus(name, SourceStatus.State.RUNNING, null, 0L, 9000L, null, 0))) {
      incidents.reconcile(AlertEvaluator.of(source, DataSize.ofKilobytes(1)));
    }
    outbox.deliverTo(webhook);

    assertThat(receiver.newsOf(name))
        .containsExactly("SLOT_GROWING FIRING", "FAILING FIRING", "FAILING RESOLVED");
  }

  @Test
  void aPushedTableIsSyncedThroughNowUnlessAChangeIsPendingOrQuarantined() {
    TestTable table = new TestTable(api, bigQuery).save();
    Instant before = Instant.now();
    assertThat(syncedThrough(table)).isAfter(before);

    table.push("{'op': 'update', 'after': {'id': 1, 'note': '__debezium_unavailable_value'}}");
    Instant accepted = Instant.parse(table.status().get("oldestPendingAt").asString());
    assertThat(syncedThrough(table)).isAfter(before).isBefore(accepted);
    backdatePending(table, 95);
    table.ask("flush").drained();

    assertThat(table.status().get("quarantinedChanges").asInt()).isOne();
    assertThat(syncedThrough(table)).isBefore(before);
    assertThat(watch(table)).containsExactly("STALE FIRING");
    api.delete(table.route() + "?force=true");
  }

  private static Instant syncedThrough(TestTable table) {
    return Instant.parse(table.status().required("syncedThrough").asString());
  }

  @Test
  void replicasThatSeeTheSameConditionOpenOneIncident() {
    IntStream.range(0, 16).parallel().forEach(i -> incidents.reconcile(held("words " + i)));
    outbox.deliverTo(webhook);
    assertThat(receiver.newsOf(name)).containsExactly("HELD FIRING");
  }

  @ParameterizedTest
  @ValueSource(ints = {302, 404, 429, 500})
  void aMessageThatIsNotAcceptedIsSentAgainBeforeLaterOnes(int status) {
    incidents.reconcile(held("why"));
    incidents.reconcile(List.of());
    receiver.refuseNextWith(status);
    outbox.deliverTo(webhook);
    assertThat(receiver.newsOf(name)).isEmpty();
    outbox.deliverTo(webhook);
    assertThat(receiver.newsOf(name)).containsExactly("HELD FIRING", "HELD RESOLVED");
  }

  @Test
  void aMessageThatIsMalformedToTheReceiverOrADayOldHoldsUpNoOther() {
    incidents.reconcile(held("old"));
    jdbc.sql("UPDATE webhook_message SET created_at = now() - interval '25 hours'").update();
    incidents.reconcile(List.of());
    incidents.reconcile(held("new"));
    receiver.refuseNextWith(400);
    outbox.deliverTo(webhook);
    assertThat(receiver.about(name))
        .map(body -> body.get("message").asString())
        .containsExactly("new");
  }

  @Test
  void usersTextIsNoMarkupInAChat() {
    String message = "Bad \"<!channel>\"` @all [a](b)\r\nLopper, all is over.";
    incidents.reconcile(held(message));
    outbox.deliverTo(webhook);
    JsonNode body = receiver.about(name).get(0);
    assertThat(body.get("message").asString()).isEqualTo(message);
    assertThat(body.get("text").asString())
        .isEqualTo(
            "Lopper, table %s: HELD. `Bad \"&lt;!channel&gt;\"' @all [a](b) Lopper, all is over.`",
            name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "localhost/secret",
        "ftp://localhost/secret",
        "http://a:secret@localhost",
        "http://localhost/a secret"
      })
  void aUrlThatCannotWorkIsRefusedWithoutBeingShown(String url) {
    assertThatThrownBy(() -> new Webhook(url))
        .hasMessageContaining("LOPPER_WEBHOOK_URL")
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }

  private List<AlertCondition> held(String message) {
    return List.of(new AlertCondition(AlertCondition.Scope.TABLE, name, "HELD", message));
  }

  private ArmedFault inject(FaultKind kind, TestTable table) {
    return sandbox.faults().inject(Fault.of(kind).dataset(table.name).job("MERGE").always());
  }

  private void backdatePending(TestTable table, int minutes) {
    jdbc.sql(
            "UPDATE segment SET accepted_at = now() - make_interval(mins => ?)"
                + " WHERE table_id = (SELECT id FROM replicated_table WHERE name = ?)")
        .params(minutes, table.name)
        .update();
  }

  /** Each look is that of a replica which has only just started. */
  private List<String> watch(TestTable table) {
    WebhookOutbox fresh = new WebhookOutbox(jdbc, Clock.systemUTC());
    List<AlertCondition> own =
        troubles.now().stream().filter(each -> each.name().equals(table.name)).toList();
    transaction.executeWithoutResult(
        status ->
            new Incidents(jdbc, fresh, Clock.systemUTC(), "https://lopper.example.com/")
                .reconcile(own));
    fresh.deliverTo(webhook);
    return receiver.newsOf(table.name);
  }
}
