package dev.lopper.source.push;

import dev.lopper.inbox.ChangeSink;
import dev.lopper.merge.FlushEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Takes back the alert about a full inbox once it has drained, though nothing more is sent. */
@Component
class InboxAlertClearer {
  private final ChangeSink sink;

  InboxAlertClearer(ChangeSink sink) {
    this.sink = sink;
  }

  @EventListener
  void checkRoom(FlushEvent.Done done) {
    sink.room(done.table().id());
  }
}
