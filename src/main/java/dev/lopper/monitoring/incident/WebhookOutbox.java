package dev.lopper.monitoring.incident;

import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Messages that the webhook has yet to accept. Each is sent at least once, and in order. */
@Repository
class WebhookOutbox {
  private static final Logger LOG = LoggerFactory.getLogger(WebhookOutbox.class);
  private static final Duration KEPT_FOR = Duration.ofDays(1);

  private record Message(long number, String body) {}

  private final JdbcClient jdbc;
  private final Clock clock;

  WebhookOutbox(JdbcClient jdbc, Clock clock) {
    this.jdbc = jdbc;
    this.clock = clock;
  }

  public void add(String body) {
    jdbc.sql("INSERT INTO webhook_message (body, created_at) VALUES (?, ?)")
        .params(body, Timestamp.from(clock.instant()))
        .update();
  }

  /** Stops at the first message that must be tried again, so that none overtakes it. */
  public void deliverTo(Webhook webhook) {
    int expired =
        jdbc.sql("DELETE FROM webhook_message WHERE created_at < ?")
            .param(Timestamp.from(clock.instant().minus(KEPT_FOR)))
            .update();
    if (expired > 0) {
      LOG.error("Dropped {} messages that the webhook did not accept within a day", expired);
    }
    List<Message> waiting =
        jdbc.sql("SELECT number, body FROM webhook_message ORDER BY number LIMIT 100")
            .query((row, index) -> new Message(row.getLong(1), row.getString(2)))
            .list();
    for (Message message : waiting) {
      if (!webhook.settles(message.body())) {
        return;
      }
      jdbc.sql("DELETE FROM webhook_message WHERE number = ?").param(message.number()).update();
    }
  }
}
