package dev.lopper.run;

import java.time.Instant;

/**
 * Lopper's last job that changed a target's rows, by BigQuery's clock.
 *
 * @param addedAt the start of the last that inserted or updated any
 */
public record LastWrite(Instant startedAt, Instant endedAt, Instant addedAt) {
  public static final LastWrite NONE = new LastWrite(Instant.EPOCH, Instant.EPOCH, Instant.EPOCH);

  /** Whether metadata with this time of modification is recent enough to include the write. */
  public boolean shownBy(Instant modifiedAt) {
    return !modifiedAt.isBefore(startedAt);
  }
}
