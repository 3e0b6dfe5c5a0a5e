package dev.lopper.merge;

import dev.lopper.table.HoldCause;

/** A flush cannot go on, and its table must be held. The message says why, and what to do. */
public final class HoldException extends RuntimeException {
  private final HoldCause holdCause;

  public HoldException(HoldCause holdCause, String message) {
    super(message, null, false, false);
    this.holdCause = holdCause;
  }

  public HoldCause holdCause() {
    return holdCause;
  }

  public String why() {
    return String.valueOf(getMessage());
  }
}
