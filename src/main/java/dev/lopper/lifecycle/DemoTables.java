package dev.lopper.lifecycle;

import dev.lopper.table.ReplicatedTable;
import org.jspecify.annotations.Nullable;

/** Local mode's examples, whose changes are made up. */
public interface DemoTables {
  /** An example that is given another target is its user's, and must get no made-up rows. */
  void handOver(@Nullable ReplicatedTable before, ReplicatedTable table);
}
