package dev.lopper.table;

import java.time.Instant;

/** One reason why merges do not rely on {@code trustInserts} or on {@code stable}. */
public record Suspension(SuspensionCause cause, String message, Instant since) {
  public Alert asAlert() {
    return new Alert(cause.alert(), message, since);
  }
}
