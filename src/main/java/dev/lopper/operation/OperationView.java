package dev.lopper.operation;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An operation as users see it.
 *
 * @param doing what it is doing or waiting for, until it is over
 * @param error the failure that it is retrying, or is held for
 * @param summary what it did, or why it failed, once it is over
 * @param bytesHidden whether row-level security hides the bytes of any of its jobs
 * @param modelled whether the bytes are the sandbox's, which are modelled and not measured
 */
public record OperationView(
    long id,
    OperationKind kind,
    OperationState state,
    String reason,
    String requestedBy,
    Instant requestedAt,
    @Nullable Instant startedAt,
    @Nullable Instant endedAt,
    @Nullable String doing,
    int percent,
    @Schema(description = "An estimate: the rest of the work at the pace so far.")
        @Nullable Long secondsLeft,
    boolean cancellable,
    @Nullable String error,
    @Nullable String summary,
    long bytesProcessed,
    long bytesBilled,
    boolean bytesHidden,
    long slotMillis,
    boolean modelled) {

  /** The sums over an operation's jobs. */
  record Spent(
      long bytesProcessed,
      long bytesBilled,
      boolean bytesHidden,
      long slotMillis,
      boolean modelled) {
    static final Spent NOTHING = new Spent(0, 0, false, 0, false);
  }

  static OperationView of(Operation operation, Spent spent) {
    Duration left = operation.timeLeft();
    return new OperationView(
        operation.id(),
        operation.kind(),
        operation.state(),
        operation.reason(),
        operation.requestedBy(),
        operation.requestedAt(),
        operation.startedAt(),
        operation.endedAt(),
        operation.doing(),
        (int) (100 * operation.fraction()),
        left == null ? null : left.toSeconds(),
        operation.cancellable(),
        operation.error(),
        operation.state().over() ? operation.summary() : null,
        spent.bytesProcessed(),
        spent.bytesBilled(),
        spent.bytesHidden(),
        spent.slotMillis(),
        spent.modelled());
  }
}
