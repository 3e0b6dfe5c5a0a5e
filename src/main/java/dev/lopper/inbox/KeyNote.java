package dev.lopper.inbox;

import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the next change to a key must know. It is kept until one is merged. */
public sealed interface KeyNote {
  /** The digest of the key. */
  UUID digest();

  /** A change with values for these columns was discarded, so the key may lack its row. */
  record Discarded(UUID digest, long changeId, Set<String> columns) implements KeyNote {}

  /**
   * A soft truncate marked every live row while this key's earlier changes waited.
   *
   * @param at the mark; null if it was not recorded, so that any counts as the truncate's
   */
  record Truncated(UUID digest, @Nullable Instant at) implements KeyNote {}
}
