package dev.lopper.benchmark.rig;

import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Polls ever more slowly, so that a long wait costs little and overshoots by about 1%. */
public final class Waiting {
  private static final Duration TIMEOUT = Duration.ofHours(1);
  private static final long SHORTEST_PAUSE_MILLIS = 20;

  private Waiting() {}

  public static <T> T until(Supplier<T> look, Predicate<T> done) {
    long start = System.nanoTime();
    while (true) {
      T seen = look.get();
      if (done.test(seen)) {
        return seen;
      }
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      if (waited.compareTo(TIMEOUT) > 0) {
        throw new IllegalStateException("Gave up waiting, at " + seen);
      }
      pause(Duration.ofMillis(Math.max(SHORTEST_PAUSE_MILLIS, waited.toMillis() / 50)));
    }
  }

  public static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
