package dev.lopper.merge;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class HoldReviewTask {
  @Bean
  RecurringTask<Void> reviewHolds(HoldReview review) {
    return Tasks.recurring("review-holds", FixedDelay.ofSeconds(30))
        .execute((instance, context) -> review.reviewAll());
  }
}
