package dev.lopper.monitoring.incident;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** The open incidents. One opens or ends in the same transaction that queues its message. */
@Repository
class Incidents {
  private final JdbcClient jdbc;
  private final WebhookOutbox webhookOutbox;
  private final Clock clock;
  private final String baseUrl;

  Incidents(
      JdbcClient jdbc,
      WebhookOutbox webhookOutbox,
      Clock clock,
      @Value("${lopper.base-url:}") String baseUrl) {
    this.jdbc = jdbc;
    this.webhookOutbox = webhookOutbox;
    this.clock = clock;
    this.baseUrl = baseUrl.strip();
  }

  /** Opens an incident for each condition that has none, and ends those whose condition is gone. */
  @Transactional
  public void reconcile(List<AlertCondition> conditions) {
    jdbc.sql("LOCK TABLE incident IN EXCLUSIVE MODE").update();
    Map<String, Incident> unmatched = new HashMap<>();
    for (Incident open : jdbc.sql("TABLE incident").query((row, index) -> read(row)).list()) {
      unmatched.put(open.condition().key(), open);
    }
    for (AlertCondition condition : conditions) {
      if (unmatched.remove(condition.key()) == null && condition.confirmed()) {
        open(new Incident(UUID.randomUUID(), condition, clock.instant()));
      }
    }
    unmatched.values().forEach(this::end);
  }

  private void open(Incident incident) {
    AlertCondition condition = incident.condition();
    jdbc.sql("INSERT INTO incident VALUES (?, ?, ?, ?, ?, ?)")
        .params(incident.id(), condition.scope().name(), condition.name(), condition.kind())
        .params(condition.message(), Timestamp.from(incident.since()))
        .update();
    webhookOutbox.add(incident.toJson(Incident.Status.FIRING, baseUrl));
  }

  private void end(Incident incident) {
    jdbc.sql("DELETE FROM incident WHERE id = ?").param(incident.id()).update();
    webhookOutbox.add(incident.toJson(Incident.Status.RESOLVED, baseUrl));
  }

  private static Incident read(ResultSet row) throws SQLException {
    return new Incident(
        row.getObject("id", UUID.class),
        new AlertCondition(
            AlertCondition.Scope.valueOf(row.getString("scope")),
            row.getString("name"),
            row.getString("kind"),
            row.getString("message")),
        row.getTimestamp("since").toInstant());
  }
}
