package dev.lopper.operation;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An operation as it is stored; its migration explains the fields. */
record Operation(
    long id,
    long tableId,
    OperationKind kind,
    String request,
    String reason,
    String requestedBy,
    Instant requestedAt,
    OperationState state,
    @Nullable Long runId,
    boolean background,
    long holder,
    CancelPolicy stopping,
    @Nullable OperationState ending,
    @Nullable String doing,
    double fraction,
    @Nullable Instant reportedAt,
    @Nullable Instant pacedFrom,
    double pacedFraction,
    @Nullable String error,
    int failures,
    @Nullable Instant startedAt,
    @Nullable Instant endedAt,
    @Nullable String summary) {
  private static final Duration SHORTEST_SAMPLE = Duration.ofSeconds(2);

  boolean cancellable() {
    return !state.over()
        && ending == null
        && (stopping == CancelPolicy.ANY_TIME
            || (stopping == CancelPolicy.WHEN_HELD && state == OperationState.HELD));
  }

  /** The rest at the pace so far; null until there is a pace to go by. */
  @Nullable Duration timeLeft() {
    if (state != OperationState.RUNNING
        || ending != null
        || error != null
        || pacedFrom == null
        || reportedAt == null
        || fraction <= pacedFraction) {
      return null;
    }
    Duration sample = Duration.between(pacedFrom, reportedAt);
    double samplesLeft = (1 - fraction) / (fraction - pacedFraction);
    return sample.compareTo(SHORTEST_SAMPLE) < 0
        ? null
        : Duration.ofSeconds((long) Math.ceil(sample.toMillis() * samplesLeft / 1000));
  }
}
