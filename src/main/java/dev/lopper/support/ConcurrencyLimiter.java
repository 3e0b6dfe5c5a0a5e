package dev.lopper.support;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Bounds the memory of a kind of request, by letting only so many go ahead at once. */
public final class ConcurrencyLimiter {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private final Semaphore free;
  private final Duration patience;

  ConcurrencyLimiter(int count, Duration patience) {
    this.free = new Semaphore(count, true);
    this.patience = patience;
  }

  public static ConcurrencyLimiter of(int count) {
    return new ConcurrencyLimiter(count, TIMEOUT);
  }

  /** As many as the heap has shares of this size, and at least one. */
  public static ConcurrencyLimiter oneForEach(int mebibytes) {
    return of((int) Math.max(1, (Runtime.getRuntime().maxMemory() >> 20) / mebibytes));
  }

  /** The refusal of a request that is sound, but must wait for others. */
  public static RefusedException busy() {
    return RefusedException.tryLater(
        "Too many large requests are under way. Send this one again shortly.",
        Duration.ofSeconds(10));
  }

  /** A turn that is not yet taken, since many a request finds out late whether it needs one. */
  public Turn ticket() {
    return new Turn();
  }

  /** One request's turn. Taking it again does nothing, and closing gives it back. */
  public final class Turn implements AutoCloseable {
    private boolean taken;

    private Turn() {}

    /** Waits in line, and refuses the request if that takes too long. */
    public void take() {
      try {
        taken = taken || free.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      if (!taken) {
        throw busy();
      }
    }

    @Override
    public void close() {
      if (taken) {
        taken = false;
        free.release();
      }
    }
  }
}
