package dev.lopper.table;

import org.jspecify.annotations.Nullable;

/**
 * Why a table's changes are flowing or not.
 *
 * @param lastError why it is held, or the failure that is being retried
 * @param operation the long operation that has the target to itself, while changes wait
 * @param failures how many attempts in a row have failed
 */
public record TableState(
    boolean paused,
    boolean held,
    @Nullable String lastError,
    @Nullable String operation,
    int failures) {

  /** The state in one word. */
  public enum Summary {
    RUNNING,
    BACKFILLING,
    PAUSED,
    HELD
  }

  public Summary summary() {
    if (held) {
      return Summary.HELD;
    }
    if (paused) {
      return Summary.PAUSED;
    }
    return operation != null ? Summary.BACKFILLING : Summary.RUNNING;
  }
}
