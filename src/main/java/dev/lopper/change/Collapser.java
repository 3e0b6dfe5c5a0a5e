package dev.lopper.change;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Folds changes, in the order given, into one a key. All their rows have the same columns. */
public final class Collapser {
  private final Columns columns;
  private final List<String> keyColumns;
  private final int[] keyPositions;
  private final int partitionPosition;
  private final Deletes deletes;
  private Map<Key, Row> stored;

  private final Map<Key, History> histories = new LinkedHashMap<>();
  private final Map<Key, Row> wanted = new LinkedHashMap<>();
  private final Set<String> wantedColumns = new HashSet<>();
  private final Set<Key> markedEarly = new HashSet<>();
  private boolean truncates;
  private @Nullable Instant truncatedAt;
  private @Nullable Instant currentCommit;
  private boolean insertedLiveKey;

  /**
   * {@code stored} holds the target's rows for the keys that an earlier pass over the same changes
   * {@linkplain CollapsedBatch#wanted() wanted}.
   */
  public Collapser(
      Columns columns,
      List<String> keyColumns,
      @Nullable String partitionColumn,
      Deletes deletes,
      Map<Key, Row> stored) {
    this.columns = columns;
    this.keyColumns = keyColumns;
    this.keyPositions = keyColumns.stream().mapToInt(columns::indexOf).toArray();
    this.partitionPosition = partitionColumn == null ? -1 : columns.indexOf(partitionColumn);
    this.deletes = deletes;
    this.stored = stored;
  }

  /**
   * For a primary-key update, gives the row that the new key gets, with what it takes from the old.
   */
  public Optional<Row> add(Change change) {
    currentCommit = change.committedAt();
    switch (change.op()) {
      case TRUNCATE -> truncate();
      case DELETE -> delete(change.subject());
      case INSERT, UPDATE, UPSERT, MOVE_IN -> {
        Optional<Row> former = Key.formerImage(change, keyColumns);
        if (former.isPresent()) {
          return Optional.of(move(change, former.get()));
        }
        write(change.op(), change.before(), change.subject());
      }
    }
    return Optional.empty();
  }

  /** Says, before a key's changes, that its stored row bears the mark of a delete after them. */
  public void markedEarly(Key key) {
    markedEarly.add(key);
  }

  /** Has the stored row of an image's key read too. */
  public void want(Row image) {
    wanted.putIfAbsent(Key.of(image, keyColumns), image);
  }

  public CollapsedBatch result() {
    List<NetChange> changes =
        histories.entrySet().stream().map(entry -> entry.getValue().net(entry.getKey())).toList();
    return new CollapsedBatch(
        changes,
        truncates,
        truncatedAt,
        insertedLiveKey,
        List.copyOf(wanted.values()),
        Set.copyOf(wantedColumns));
  }

  private void truncate() {
    truncatedAt = truncates ? truncatedAt : currentCommit;
    truncates = true;
    if (deletes == Deletes.HARD) {
      histories.clear();
      stored = Map.of();
    }
    histories.values().forEach(History::delete);
  }

  private void delete(Row before) {
    History history = historyOf(Op.DELETE, before);
    history.hint(before, false);
    history.delete();
  }

  private void write(Op op, @Nullable Row before, Row after) {
    History history = historyOf(op, after);
    if (op == Op.INSERT) {
      insertedLiveKey |= history.written && !history.deleted;
    } else if (before != null) {
      history.hint(before, true);
    }
    history.hint(after, true);
    history.write(after, op == Op.INSERT);
  }

  private Row move(Change change, Row former) {
    Key formerKey = Key.of(former, keyColumns);
    History old = histories.get(formerKey);
    // An UPDATE of a key that is gone has nothing to take; a MOVE_IN always follows its delete.
    boolean gone =
        change.op() != Op.MOVE_IN && deletes == Deletes.HARD && old != null && old.deleted;
    Row after = gone ? change.subject() : inherit(change.subject(), former, old);
    if (change.op() != Op.MOVE_IN) {
      delete(former);
    }
    write(Op.UPSERT, null, after);
    return after;
  }

  private Row inherit(Row after, Row former, @Nullable History old) {
    Key formerKey = Key.of(former, keyColumns);
    Value[] values = after.values().toArray(Value[]::new);
    for (int i = 0; i < values.length; i++) {
      if (values[i].known()) {
        continue;
      }
      Value inherited = old == null ? Value.UNSENT : old.values[i];
      if (inherited == Value.UNSENT
          || (inherited == Value.WITHHELD && old != null && !old.replaces)) {
        Column column = columns.get(i);
        if (!truncates || deletes != Deletes.HARD) {
          wanted.computeIfAbsent(formerKey, key -> withBestHint(former, after, old));
          wantedColumns.add(column.name());
        }
        boolean withheld = inherited == Value.WITHHELD || values[i] == Value.WITHHELD;
        // A withheld value shows that the row was alive, whatever has marked it since.
        boolean mayBeNew = old != null && old.written && !withheld;
        inherited =
            withheld && !stored.containsKey(formerKey)
                ? Value.WITHHELD
                : later(inherited, storedValue(formerKey, column, mayBeNew));
      }
      values[i] = later(inherited, values[i]);
    }
    return Row.of(columns, values);
  }

  private Row withBestHint(Row former, Row after, @Nullable History old) {
    Value[] values = former.values().toArray(Value[]::new);
    if (partitionPosition >= 0) {
      Value hint = later(after.get(partitionPosition), former.get(partitionPosition));
      values[partitionPosition] = old == null ? hint : later(hint, old.origin);
    }
    return Row.of(columns, values);
  }

  /** A write to a key that had no live row began a new one, whose unsent columns are NULL. */
  private Value storedValue(Key key, Column column, boolean writtenSince) {
    Row row = stored.get(key);
    if (row == null) {
      return writtenSince ? Value.NULL : Value.UNSENT;
    }
    boolean revived =
        writtenSince
            && !markedEarly.contains(key)
            && row.get(Column.DELETED_AT.name()) instanceof Value.Scalar;
    return revived && !column.required() ? Value.NULL : row.get(column.name());
  }

  private static Value later(Value earlier, Value next) {
    return next.known() || earlier == Value.UNSENT ? next : earlier;
  }

  private History historyOf(Op op, Row row) {
    return histories.computeIfAbsent(Key.of(row, keyColumns), key -> new History(op, row));
  }

  private final class History {
    private final Op first;
    private final Value[] values = Row.unsent(columns);
    private Value origin = Value.UNSENT;
    private boolean originSeen;
    private Value firstWritten = Value.UNSENT;
    private boolean written;
    private boolean everDeleted;
    private boolean deleted;
    private boolean replaces;
    private @Nullable Instant committedAt;

    History(Op first, Row row) {
      this.first = first;
      // The MERGE cannot tell a soft truncate's mark from that of a delete after this key's writes.
      this.deleted = truncates && deletes == Deletes.SOFT;
      for (int position : keyPositions) {
        values[position] = row.get(position);
      }
    }

    void hint(Row image, boolean seen) {
      if (partitionPosition >= 0 && !origin.known() && !everDeleted) {
        origin = image.get(partitionPosition);
        originSeen = seen;
      }
    }

    // The values stay: a soft delete keeps them, and a MOVE_IN may take them.
    void delete() {
      committedAt = deleted && everDeleted ? committedAt : currentCommit;
      deleted = true;
      everDeleted = true;
    }

    void write(Row after, boolean whole) {

      for (int i = 0; i < values.length; i++) {
        Value next = after.get(i);
        if (whole || (deleted && !survivesDelete(columns.get(i)))) {
          values[i] = next == Value.UNSENT ? Value.NULL : next;
        } else {
          values[i] = later(values[i], next);
        }
      }
      replaces |= whole || deleted;
      if (!written && partitionPosition >= 0) {
        firstWritten = after.get(partitionPosition);
      }
      written = true;
      deleted = false;
      committedAt = currentCommit;
    }

    // A softly deleted row stays in the table, where such a column cannot become NULL.
    private boolean survivesDelete(Column column) {
      return deletes == Deletes.SOFT && column.required();
    }

    NetChange net(Key key) {
      Row storedRow = stored.get(key);
      Value lives =
          storedRow != null && partitionPosition >= 0
              ? storedRow.get(columns.get(partitionPosition).name())
              : Value.UNSENT;
      return new NetChange(
          key,
          Row.of(columns, values),
          first,
          later(origin, lives),
          originSeen,
          firstWritten,
          written,
          everDeleted,
          deleted,
          replaces,
          markedEarly.contains(key),
          committedAt);
    }
  }
}
