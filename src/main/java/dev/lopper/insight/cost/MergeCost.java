package dev.lopper.insight.cost;

import dev.lopper.run.RunState;
import java.time.Instant;

/** What one flush cost. Its {@code id} is that in the history of merges. */
public record MergeCost(long id, Instant startedAt, RunState state, long changes, Cost cost) {}
