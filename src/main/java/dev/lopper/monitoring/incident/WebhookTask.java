package dev.lopper.monitoring.incident;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Evaluates alert conditions and calls the webhook, on one replica at a time. */
@Configuration(proxyBeanMethods = false)
class WebhookTask {
  /**
   * It exists without a webhook too, since db-scheduler warns of a stored task that has no code.
   */
  @Bean
  RecurringTask<Void> watchForIncidents(
      @Value("${lopper.webhook-url:}") String url,
      AlertEvaluator evaluator,
      Incidents incidents,
      WebhookOutbox outbox) {
    Optional<Webhook> webhook = Optional.of(url).filter(set -> !set.isBlank()).map(Webhook::new);
    return Tasks.recurring("watch-for-incidents", FixedDelay.ofSeconds(10))
        .execute(
            (instance, context) ->
                webhook.ifPresent(
                    receiver -> {
                      incidents.reconcile(evaluator.now());
                      outbox.deliverTo(receiver);
                    }));
  }
}
