package dev.lopper.source.push;

import dev.lopper.merge.FlushEvent;
import dev.lopper.source.Backpressure;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Takes back the alert about a full inbox once it has drained, though nothing more is sent. */
@Component
class InboxAlertClearer {
  private final Backpressure backpressure;

  InboxAlertClearer(Backpressure backpressure) {
    this.backpressure = backpressure;
  }

  @EventListener
  void lookAgain(FlushEvent.Done done) {
    backpressure.check(done.table().id());
  }
}
