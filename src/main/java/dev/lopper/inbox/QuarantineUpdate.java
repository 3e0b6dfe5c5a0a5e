package dev.lopper.inbox;

import dev.lopper.change.Change;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a flush does to the quarantine. A claimed entry that is not kept goes.
 *
 * @param keyLayout the key columns that the digests were made for
 * @param released the entries that count as claimed, because a later change has superseded a fault
 * @param superseded unclaimed entries without the key, whose values a merged change has replaced
 * @param forgetsEarlierKeys whether the table has had other keys, which may no longer matter
 */
public record QuarantineUpdate(
    String keyLayout,
    List<Kept> kept,
    List<Long> released,
    List<Long> superseded,
    List<KeyNote> endedNotes,
    List<KeyNote> newNotes,
    boolean forgetsEarlierKeys) {

  /**
   * An entry that stays, in its old place, or with no {@code id} a new one.
   *
   * @param digests those of the keys that it blocks
   * @param retry whether the next flush is to try it again at once
   */
  public record Kept(
      @Nullable Long id,
      Change change,
      @Nullable String key,
      QuarantineCause cause,
      String reason,
      Set<UUID> digests,
      boolean retry) {
    public Kept retried() {
      return new Kept(id, change, key, cause, reason, digests, true);
    }
  }
}
