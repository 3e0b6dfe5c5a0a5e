package dev.lopper.monitoring.incident;

import java.time.Clock;
import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;

/** Takes the webhook task's steps for a shared Lopper, which has no webhook. */
public final class Announcements {
  private Announcements() {}

  /** Tells the receiver what is wrong with one table now. */
  public static void send(ApplicationContext lopper, String table, Receiver receiver) {
    JdbcClient jdbc = lopper.getBean(JdbcClient.class);
    WebhookOutbox outbox = new WebhookOutbox(jdbc, Clock.systemUTC());
    List<AlertCondition> own =
        lopper.getBean(AlertEvaluator.class).now().stream()
            .filter(each -> each.name().equals(table))
            .toList();
    Incidents incidents =
        new Incidents(jdbc, outbox, Clock.systemUTC(), "https://lopper.example.com/");
    lopper
        .getBean(TransactionTemplate.class)
        .executeWithoutResult(status -> incidents.reconcile(own));
    outbox.deliverTo(new Webhook(receiver.url()));
  }
}
