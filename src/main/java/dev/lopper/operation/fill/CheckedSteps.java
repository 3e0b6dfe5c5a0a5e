package dev.lopper.operation.fill;

import dev.lopper.operation.OperationContext;
import dev.lopper.run.RunInterruptedException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * Steps whose outcome is checked. If the check fails they stop, and a user's retry repeats them.
 */
public final class CheckedSteps {
  private CheckedSteps() {}

  /**
   * An attempt is given what to append to the names of its steps. It returns why its check failed,
   * which must follow from those steps alone.
   */
  public static void untilComplete(
      OperationContext work, String name, Function<String, Optional<String>> attempt) {
    for (int number = 0; ; number++) {
      String suffix = number == 0 ? "" : "-again" + number;
      Optional<String> failure = attempt.apply(suffix);
      if (failure.isEmpty()) {
        return;
      }
      AtomicBoolean firstTime = new AtomicBoolean();
      work.step(name + "-stopped" + suffix, () -> firstTime.set(true));
      if (firstTime.get()) {
        throw RunInterruptedException.failure(failure.get());
      }
    }
  }
}
