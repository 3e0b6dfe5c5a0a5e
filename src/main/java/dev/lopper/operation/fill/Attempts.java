package dev.lopper.operation.fill;

import dev.lopper.operation.Interruption;
import dev.lopper.operation.Work;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** Steps whose outcome is checked. If it falls short they stop, and a user's retry repeats them. */
public final class Attempts {
  private Attempts() {}

  /**
   * An attempt is given what to append to the names of its steps. It says what fell short, which
   * must follow from those steps alone.
   */
  public static void untilComplete(
      Work work, String name, Function<String, Optional<String>> attempt) {
    for (int number = 0; ; number++) {
      String suffix = number == 0 ? "" : "-again" + number;
      Optional<String> shortfall = attempt.apply(suffix);
      if (shortfall.isEmpty()) {
        return;
      }
      AtomicBoolean news = new AtomicBoolean();
      work.step(name + "-stopped" + suffix, () -> news.set(true));
      if (news.get()) {
        throw Interruption.failure(shortfall.get());
      }
    }
  }
}
