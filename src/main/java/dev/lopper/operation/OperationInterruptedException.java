package dev.lopper.operation;

import dev.lopper.run.RunInterruptedException;

/** Shorthands. */
public final class OperationInterruptedException {
  private OperationInterruptedException() {}

  public static RunInterruptedException waiting(String x) {
    return RunInterruptedException.waiting(x);
  }

  public static RunInterruptedException retry(String x) {
    return RunInterruptedException.retry(x);
  }

  public static RunInterruptedException failure(String x) {
    return RunInterruptedException.failure(x);
  }

  public static RunInterruptedException startOver(String x) {
    return RunInterruptedException.startOver(x);
  }
}
