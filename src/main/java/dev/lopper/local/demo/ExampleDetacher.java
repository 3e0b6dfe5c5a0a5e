package dev.lopper.local.demo;

import dev.lopper.inbox.Inbox;
import dev.lopper.lifecycle.DemoTables;
import dev.lopper.table.ReplicatedTable;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Stops an example whose table is given another target, and drops its pending changes. */
@Component
class ExampleDetacher implements DemoTables {
  private final DemoProgress demoProgress;
  private final Inbox inbox;

  ExampleDetacher(DemoProgress demoProgress, Inbox inbox) {
    this.demoProgress = demoProgress;
    this.inbox = inbox;
  }

  @Override
  public void handOver(@Nullable ReplicatedTable before, ReplicatedTable table) {
    if (before != null
        && DemoActions.isInDemo(before)
        && !DemoActions.isInDemo(table)
        && demoProgress.unlinkTable(before.id())) {
      inbox.removeThrough(before.id(), Long.MAX_VALUE);
    }
  }
}
