package dev.lopper.insight.details;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import dev.lopper.run.RequestQueries;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class SizeTasks {
  @Bean
  RecurringTask<Void> closeAbandonedReadings(RequestQueries queries) {
    return Tasks.recurring("close-abandoned-readings", FixedDelay.ofMinutes(10))
        .execute((instance, context) -> queries.closeAbandoned());
  }
}
