package dev.lopper.insight.cost;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The ledger's upkeep, on one replica at a time. */
@Configuration(proxyBeanMethods = false)
class CostRollupTasks {
  @Bean
  RecurringTask<Void> bookRuns(ScanShares shares, CostRollup ledger) {
    return Tasks.recurring("book-runs", FixedDelay.ofSeconds(15))
        .execute(
            (instance, context) -> {
              shares.update(null);
              ledger.book();
            });
  }

  @Bean
  RecurringTask<Void> rollUpHistory(CostRollup ledger) {
    return Tasks.recurring("roll-up-history", FixedDelay.ofHours(1))
        .execute((instance, context) -> ledger.rollUp());
  }
}
