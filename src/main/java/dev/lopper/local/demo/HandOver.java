package dev.lopper.local.demo;

import dev.lopper.inbox.Inbox;
import dev.lopper.lifecycle.DemoTables;
import dev.lopper.table.ReplicatedTable;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Stops an example whose table is given another target, and drops its pending changes. */
@Component
class HandOver implements DemoTables {
  private final Progress progress;
  private final Inbox inbox;

  HandOver(Progress progress, Inbox inbox) {
    this.progress = progress;
    this.inbox = inbox;
  }

  @Override
  public void handOver(@Nullable ReplicatedTable before, ReplicatedTable table) {
    if (before != null
        && Stage.isInDemo(before)
        && !Stage.isInDemo(table)
        && progress.disown(before.id())) {
      inbox.removeThrough(before.id(), Long.MAX_VALUE);
    }
  }
}
