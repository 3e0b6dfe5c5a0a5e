package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.merge.batch.RowIdentities.Identity;
import dev.lopper.merge.batch.RowIdentities.KeyImage;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows the rows whose keys the target cannot store. None of their changes can be merged, so
 * their values are gathered here for the primary-key update that gives them a key which fits.
 */
final class RejectedKeys {
  /**
   * What is known of one such row.
   *
   * @param origin the key that it had before, whose stored row has its other values
   * @param complete whether a column that {@code values} and the origin lack is NULL
   */
  private record Gathered(Row values, @Nullable Origin origin, boolean complete) {}

  /** A key that a row left. {@code move} tells apart the rows that have left it. */
  private record Origin(KeyImage key, int move) {}

  private final Map<Identity, Gathered> rows = new HashMap<>();

  /** The origins that no change has written to since their rows left. */
  private final Map<Identity, Origin> intactOrigins = new HashMap<>();

  private int moves;

  /** Gives the change itself, unless it moves a row from such a key to one that fits. */
  Change follow(Change change, KeyImage subject, KeyImage source) {
    Identity to = subject.identities().get(0);
    Identity from = source.identities().get(0);
    if (change.op() == Op.DELETE) {
      return change;
    }
    Gathered earlier = change.op() == Op.INSERT ? null : rows.get(from);
    Row values = earlier == null ? change.subject() : gather(earlier.values(), change.subject());
    Change result =
        subject.key() != null && source.key() == null
            ? arrival(values, earlier).at(change.committedAt())
            : change;
    rows.remove(from);
    intactOrigins.remove(to);
    if (subject.key() == null && source.key() != null) {
      Origin origin = new Origin(source, moves++);
      intactOrigins.put(from, origin);
      rows.put(to, new Gathered(values, origin, false));
    } else if (subject.key() == null) {
      boolean complete = earlier == null ? change.op() != Op.UPDATE : earlier.complete();
      rows.put(to, new Gathered(values, earlier == null ? null : earlier.origin(), complete));
    }
    return result;
  }

  private static Row gather(Row earlier, Row later) {
    List<Column> sent =
        later.columns().list().stream()
            .filter(c -> later.get(c.name()).known() || earlier.get(c.name()) == Value.UNSENT)
            .toList();
    return earlier.overlaidWith(later.only(Columns.of(sent)));
  }

  private Change arrival(Row values, @Nullable Gathered earlier) {
    Origin origin = earlier == null ? null : earlier.origin();
    if (origin != null && origin.equals(intactOrigins.get(origin.key().identities().get(0)))) {
      return new Change(Op.MOVE_IN, origin.key().image(), values);
    }
    // Where a value is lost, the row is rejected as incomplete, and not written half empty.
    Value unknown = earlier != null && earlier.complete() ? Value.UNSENT : Value.WITHHELD;
    return Change.upsert(
        new Row(
            values.columns(),
            values.values().stream()
                .map(value -> value == Value.UNSENT ? unknown : value)
                .toList()));
  }

  void clear() {
    rows.clear();
    intactOrigins.clear();
  }
}
