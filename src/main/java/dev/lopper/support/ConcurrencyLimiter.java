package dev.lopper.support;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Bounds the memory of a kind of request, by letting only so many go ahead at once. */
public final class ConcurrencyLimiter {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private final Semaphore free;
  private final Duration timeout;

  ConcurrencyLimiter(int count, Duration timeout) {
    this.free = new Semaphore(count, true);
    this.timeout = timeout;
  }

  public static ConcurrencyLimiter of(int count) {
    return new ConcurrencyLimiter(count, TIMEOUT);
  }

  /** As many as the heap has shares of this size, and at least one. */
  public static ConcurrencyLimiter oneForEach(int mebibytes) {
    return of((int) Math.max(1, (Runtime.getRuntime().maxMemory() >> 20) / mebibytes));
  }

  /** The refusal of a request that is valid, but must wait for others. */
  public static RefusedException busy() {
    return RefusedException.tryLater(
        "Too many large requests are under way. Send this one again shortly.",
        Duration.ofSeconds(10));
  }

  /** A permit that is not yet acquired, since a request may find out late that it needs one. */
  public Permit permit() {
    return new Permit();
  }

  /** One request's permit. Acquiring it again does nothing, and closing releases it. */
  public final class Permit implements AutoCloseable {
    private boolean acquired;

    private Permit() {}

    /** Waits in line, and refuses the request if that takes too long. */
    public void acquire() {
      try {
        acquired = acquired || free.tryAcquire(timeout.toMillis(), TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      if (!acquired) {
        throw busy();
      }
    }

    @Override
    public void close() {
      if (acquired) {
        acquired = false;
        free.release();
      }
    }
  }
}
