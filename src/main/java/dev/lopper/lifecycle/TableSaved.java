package dev.lopper.lifecycle;

import dev.lopper.table.ReplicatedTable;

/** Published after a save has committed, for metrics only. */
public record TableSaved(ReplicatedTable table) {}
