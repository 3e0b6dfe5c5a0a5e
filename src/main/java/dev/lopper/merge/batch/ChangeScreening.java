package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Deletes;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.change.RowConverter;
import dev.lopper.inbox.KeyNote;
import dev.lopper.inbox.QuarantineCause;
import dev.lopper.inbox.QuarantineClaims.Entry;
import dev.lopper.merge.batch.RowIdentities.KeyImage;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Columns;
import dev.lopper.table.TableSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One reading of a flush's changes, in order, which accepts or refuses each. */
final class ChangeScreening {
  static final String WAITING = "An earlier change to this key is quarantined.";

  /** Is told what becomes of each change. */
  interface Listener {
    /** {@code superseded} are the quarantined changes whose values this one replaces. */
    void accepted(AcceptedChange change, Set<BatchPosition> superseded);

    void refused(BatchPosition position, Change change, QuarantineCause cause, String reason);

    /** A truncate is applied while these keys are blocked. */
    void truncated(Change truncate, Set<Key> blocked);

    /** The stored row of this image's key decides whether a change is accepted. */
    default void wants(Row image) {}

    /** Follows every truncate, applied or not. */
    default void sawTruncate(Change truncate) {}
  }

  private final TableSettings settings;
  private final RowIdentities identities;
  private final StoredRows stored;
  private final Listener listener;
  private final RowConverter converter;
  private final DiscardedWrites discarded;
  private BlockedKeys blocked;
  private int addedDeletes;

  ChangeScreening(
      TableSettings settings,
      Columns columns,
      RowIdentities identities,
      List<KeyNote> notes,
      StoredRows stored,
      Listener listener) {
    this.settings = settings;
    this.identities = identities;
    this.stored = stored;
    this.listener = listener;
    this.converter = converter(settings, columns);
    this.blocked = new BlockedKeys(settings, identities);
    this.discarded = new DiscardedWrites(identities, columns, notes);
  }

  static RowConverter converter(TableSettings settings, Columns columns) {
    boolean ignoresNew = settings.newColumns() == TableSettings.NewColumns.IGNORE;
    return new RowConverter(
        columns,
        settings.primaryKey(),
        column ->
            ignoresNew || settings.excludes(column) || settings.metadata().names(column.name()));
  }

  DiscardedWrites discarded() {
    return discarded;
  }

  void add(BatchPosition position, Entry entry) {
    switch (entry.claim()) {
      case NONE -> {
        if (entry.cause().blocks()) {
          blocked.add(position, entry.change());
        }
      }
      case RETRY -> retry(position, entry.change(), entry.cause());
      case DISCARD -> {
        if (entry.cause() != QuarantineCause.SUPERSEDED && !settings.appends()) {
          discarded.discard(entry.id(), entry.change());
        }
      }
    }
  }

  void add(BatchPosition position, Change change) {
    if (change.op() != Op.TRUNCATE) {
      screen(position, change);
      return;
    }
    if (settings.onTruncate() == TableSettings.OnTruncate.APPLY) {
      truncate(change);
    }
    listener.sawTruncate(change);
  }

  private void truncate(Change truncate) {
    discarded.truncate();
    listener.truncated(truncate, blocked.keys());
    if (settings.deletes() == Deletes.HARD) {
      blocked = new BlockedKeys(settings, identities);
      return;
    }
    // Otherwise a change that is released later would bring its row back.
    for (Change delete : blocked.deletes()) {
      refuse(
          new BatchPosition(- ++addedDeletes, null),
          delete.at(truncate.committedAt()),
          QuarantineCause.WAITING,
          WAITING);
    }
  }

  /** Once its key is the table's again, a superseded change needs nothing, and so leaves. */
  private void retry(BatchPosition position, Change change, QuarantineCause cause) {
    if (cause.blocks()) {
      screen(position, change);
    } else if (cause != QuarantineCause.SUPERSEDED
        || identities.keyImages(change).get(0).key() == null) {
      refuse(position, change, cause, cause.words());
    }
  }

  private void screen(BatchPosition position, Change change) {
    AcceptedChange candidate;
    try {
      Change converted = converter.change(change);
      candidate =
          new AcceptedChange(
              position,
              change,
              converted,
              Key.touchedBy(converted, settings.primaryKey()),
              converter.adjustments());
    } catch (BadValueException fault) {
      reject(position, change, fault.reason());
      return;
    }
    Optional<Map<BatchPosition, Change>> superseded = blocked.pass(change);
    if (superseded.isEmpty()) {
      refuse(position, change, QuarantineCause.WAITING, WAITING);
      return;
    }
    List<String> missingColumns = discarded.missingColumns(candidate);
    if (!missingColumns.isEmpty() && !hasRow(candidate)) {
      refuse(
          position,
          change,
          QuarantineCause.INCOMPLETE_ROW,
          "The change that would have made this row was discarded, and this one lacks its columns "
              + missingColumns
              + ". Discard this too, and send the whole row.");
      return;
    }
    superseded.get().forEach(blocked::remove);
    discarded.accept(candidate);
    listener.accepted(candidate, superseded.get().keySet());
  }

  private boolean hasRow(AcceptedChange change) {
    return discarded
        .alive(change.source())
        .orElseGet(
            () -> {
              listener.wants(change.sourceImage(settings.primaryKey()));
              return stored.alive(change.source());
            });
  }

  private void reject(BatchPosition position, Change change, String reason) {
    KeyImage keyImage = identities.keyImages(change).get(0);
    if (identities.untraceable(keyImage)) {
      QuarantineCause cause = QuarantineCause.ORDER_UNKNOWN;
      refuse(position, change, cause, reason + " " + cause.words());
    } else if (identities.lacksKey(keyImage)) {
      refuse(position, change, QuarantineCause.KEY_MISSING, reason);
    } else {
      refuse(position, change, QuarantineCause.VALUE_DOES_NOT_FIT, reason);
    }
  }

  private void refuse(BatchPosition position, Change change, QuarantineCause cause, String reason) {
    if (cause.blocks()) {
      blocked.add(position, change);
    }
    listener.refused(position, change, cause, reason);
  }
}
