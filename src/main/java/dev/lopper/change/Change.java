package dev.lopper.change;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One change to one row. Apart from its key, {@code before} is only a hint and may be false. If its
 * key differs from that of {@code after}, this is a primary-key update.
 */
public record Change(Op op, @Nullable Row before, @Nullable Row after) {
  public static final Change TRUNCATE = new Change(Op.TRUNCATE, null, null);

  public Change {
    boolean complete =
        switch (op) {
          case INSERT, UPDATE, UPSERT -> after != null;
          case DELETE -> before != null && after == null;
          case MOVE_IN -> before != null && after != null;
          case TRUNCATE -> before == null && after == null;
        };
    if (!complete) {
      throw new IllegalArgumentException("The images do not suit " + op);
    }
  }

  public static Change insert(Row after) {
    return new Change(Op.INSERT, null, after);
  }

  public static Change upsert(Row after) {
    return new Change(Op.UPSERT, null, after);
  }

  public static Change delete(Row before) {
    return new Change(Op.DELETE, before, null);
  }

  /** The image that holds the key which the change leaves behind, or deletes. */
  public Row subject() {
    return after != null ? after : Objects.requireNonNull(before);
  }
}
