package dev.lopper.merge.index;

import dev.lopper.merge.prune.IndexUpdate;
import dev.lopper.run.LastWrite;
import dev.lopper.schema.LiveTable;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The state of the target that an index describes.
 *
 * @param modifiedAt the target's time of modification when it was last seen to match
 * @param definition a hash of its definition then
 * @param unconfirmed a later write that the entries include, and that no metadata has shown yet
 */
public record Watermark(
    IndexShape shape,
    long rows,
    Instant modifiedAt,
    int definition,
    @Nullable LastWrite unconfirmed) {

  /** For entries that were read after the target was seen as {@code live}. */
  public static Watermark of(IndexShape shape, long rows, LiveTable live) {
    return new Watermark(
        shape, rows, Objects.requireNonNull(live.modifiedAt()), definitionOf(live), null);
  }

  private static int definitionOf(LiveTable live) {
    return live.definition().toString().hashCode();
  }

  boolean altered(LiveTable live) {
    return definition != definitionOf(live);
  }

  /**
   * For an index that has lost some entries: it describes nothing, but still says what is older.
   */
  Watermark incomplete() {
    return new Watermark(shape, -1, modifiedAt, definition, unconfirmed);
  }

  /**
   * Whether the entries are those of the target as it is now. Lopper's own last write must show:
   * metadata that lags would otherwise pass, and that write's keys would be inserted again.
   */
  public boolean describes(IndexShape now, LiveTable live, LastWrite last) {
    Instant time = live.modifiedAt();
    if (time == null || !shape.equals(now) || live.rows() != rows || !last.shownBy(time)) {
      return false;
    }
    return unconfirmed == null
        ? time.equals(modifiedAt)
        : unconfirmed.equals(last) && !time.isAfter(last.endedAt());
  }

  /** After a merge that began at {@code before}. {@code after} is null if it was not seen. */
  public Watermark merged(
      LiveTable before, IndexUpdate update, LastWrite last, @Nullable LiveTable after) {
    long added = update.moves().stream().filter(move -> move.from() == null).count();
    long removed = update.moves().stream().filter(move -> move.to() == null).count();
    Instant checkedAt = Objects.requireNonNull(before.modifiedAt());
    Watermark expected =
        new Watermark(
            shape,
            rows + added - removed,
            checkedAt,
            definition,
            last.shownBy(checkedAt) ? null : last);
    return after != null && expected.describes(shape, after, last)
        ? of(shape, expected.rows, after)
        : expected;
  }

  /** Any write that starts later is not in the index. */
  Instant writtenThrough() {
    return unconfirmed == null ? modifiedAt : unconfirmed.startedAt();
  }
}
