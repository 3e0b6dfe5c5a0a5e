package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Deletes;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.KeyNote;
import dev.lopper.inbox.QuarantineCause;
import dev.lopper.inbox.QuarantineClaims.Claim;
import dev.lopper.inbox.QuarantineClaims.Entry;
import dev.lopper.merge.batch.HeldRow.Fault;
import dev.lopper.merge.batch.RowIdentities.Identity;
import dev.lopper.merge.batch.RowIdentities.KeyImage;
import dev.lopper.schema.Columns;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a flush's changes ahead of the screening, to find the rejected ones that later changes
 * supersede. Those are released in their places without their bad values, together with all that
 * waited, so no good value is lost. Nothing is released until its rows could be written as they are
 * at that point, so the target never shows a live row that the source did not have.
 */
final class Supersession {
  /** Changes that wait for one another. It has several rows if a key was updated or used again. */
  private static final class Chain {
    final List<HeldChange> changes = new ArrayList<>();
    final Set<Identity> identities = new HashSet<>();
    final Set<HeldRow> rows = new LinkedHashSet<>();
    final Set<HeldRow> faulty = new HashSet<>();
    boolean rejected;
    boolean superseded;

    /** One of its changes lacks the table's key, and so may be for any row. */
    boolean keyless;
  }

  private final TableSettings settings;
  private final Columns columns;
  private final RowIdentities identities;
  private final ColumnFaults faults;
  private final DiscardedWrites discarded;
  private final RejectedKeys rejectedKeys;
  private final Map<Identity, Chain> chains = new HashMap<>();
  private final Map<Identity, HeldRow> rows = new HashMap<>();
  private final Set<Identity> released = new HashSet<>();
  private final Map<BatchPosition, Optional<Change>> replacements = new HashMap<>();
  private final List<List<BatchPosition>> rewrittenChains = new ArrayList<>();
  private boolean anySuperseded;

  Supersession(
      TableSettings settings, Columns columns, RowIdentities identities, List<KeyNote> notes) {
    this.settings = settings;
    this.columns = columns;
    this.identities = identities;
    this.faults = new ColumnFaults(settings, columns);
    this.discarded = new DiscardedWrites(identities, columns, notes);
    this.rejectedKeys = new RejectedKeys();
  }

  void add(BatchPosition position, Entry entry) {
    if (entry.claim() == Claim.DISCARD) {
      discarded.discard(entry.id(), entry.change());
    } else if (entry.cause().blocks()) {
      add(position, entry.change(), entry.cause(), entry.claim() == Claim.NONE);
    }
  }

  void add(BatchPosition position, Change change) {
    if (change.op() != Op.TRUNCATE) {
      add(position, change, QuarantineCause.WAITING, false);
    } else if (settings.onTruncate() == TableSettings.OnTruncate.APPLY) {
      truncate();
    }
  }

  /** Whether any fault was corrected or deleted, even if that released nothing. */
  boolean anySuperseded() {
    return anySuperseded;
  }

  /** What to screen in place of the changes at some positions, if anything. Call it last. */
  Map<BatchPosition, Optional<Change>> replacements() {
    new HashSet<>(chains.values()).forEach(this::releaseIfWritable);
    return replacements;
  }

  /** The released chains that are not merged just as they were sent. Call it last. */
  List<List<BatchPosition>> rewrittenChains() {
    replacements();
    return rewrittenChains;
  }

  /** A change that {@code stays} is in the quarantine, and nobody has asked for its retry. */
  private void add(BatchPosition position, Change change, QuarantineCause stored, boolean stays) {
    List<KeyImage> images = identities.keyImages(change);
    Set<Identity> awaited = identities.awaitedBy(images);
    if (change.op() != Op.MOVE_IN) {
      chainsOf(awaited).forEach(this::releaseIfWritable);
    }
    boolean behindReleased = stays && awaited.stream().anyMatch(released::contains);
    // A released change may have made the row that this one did not find.
    QuarantineCause cause =
        behindReleased && stored != QuarantineCause.REJECTED_BY_BIGQUERY
            ? QuarantineCause.WAITING
            : stored;
    boolean fits = images.stream().allMatch(image -> image.key() != null) && faults.fits(change);
    Set<Chain> met = chainsOf(awaited);
    if (met.isEmpty() && fits && cause == QuarantineCause.WAITING && (!stays || behindReleased)) {
      if (stays) {
        replacements.put(position, Optional.of(change));
        released.addAll(awaited);
      }
      return;
    }
    Chain chain = join(met);
    chain.rejected |= !fits || cause != QuarantineCause.WAITING;
    chain.keyless |= !images.stream().allMatch(identities::followable);
    for (Identity identity : chain.keyless ? identities.blockedBy(images) : identities.of(images)) {
      chain.identities.add(identity);
      chains.put(identity, chain);
    }
    if (!chain.keyless) {
      hold(chain, position, change, images, cause);
    }
  }

  private void hold(
      Chain chain,
      BatchPosition position,
      Change change,
      List<KeyImage> images,
      QuarantineCause cause) {
    KeyImage subject = images.get(0);
    KeyImage source = images.get(images.size() - 1);
    Identity to = subject.identities().get(0);
    Identity from = source.identities().get(0);
    Change whole = rejectedKeys.follow(change, subject, source);
    HeldRow row = rowOf(chain, change.op(), from, to);
    HeldChange held = replaced(row, position, change, images).orElse(null);
    if (held == null) {
      boolean deletesSource = !from.equals(to) && source.key() != null && change.op() != Op.MOVE_IN;
      held = new HeldChange(position, change, deletesSource ? source.image() : null);
      held.rewrite(whole);
      chain.changes.add(held);
    }
    boolean supersedes;
    if (change.op() == Op.DELETE) {
      row.delete();
      supersedes = chain.rejected;
    } else if (subject.key() == null) {
      row.write(held, faults.rejected(change), false, false);
      supersedes = false;
    } else {
      Set<String> rejected = faults.rejected(whole);
      boolean wholeRow = faults.isWhole(whole);
      boolean wasFaulty = row.faulty();
      supersedes =
          row.write(held, rejected, wholeRow, refusedByLoad(cause))
              || source.key() == null
              || (rejected.isEmpty() && fitsNow(cause))
              || (rejected.isEmpty()
                  && wholeRow
                  && !wasFaulty
                  && chain.rejected
                  && cause == QuarantineCause.WAITING);
      blame(row, held, subject.key(), cause);
    }
    if (subject.key() == null) {
      held.dropWrite();
    }
    if (row.faulty() || (subject.key() == null && !row.deleted())) {
      chain.faulty.add(row);
    } else {
      chain.faulty.remove(row);
    }
    chain.superseded |= supersedes;
    anySuperseded |= supersedes;
  }

  /** Whether a change that fits was rejected because it did not, before its table was altered. */
  private static boolean fitsNow(QuarantineCause cause) {
    return cause == QuarantineCause.VALUE_DOES_NOT_FIT || cause == QuarantineCause.KEY_MISSING;
  }

  private static boolean refusedByLoad(QuarantineCause cause) {
    return cause == QuarantineCause.REJECTED_BY_BIGQUERY || cause == QuarantineCause.UNCHECKED;
  }

  /** The faults that only an earlier flush could see. */
  private void blame(HeldRow row, HeldChange held, Key key, QuarantineCause cause) {
    Row after = held.change().subject();
    if (cause == QuarantineCause.INCOMPLETE_ROW) {
      faults.lacking(after, discarded.lostColumns(held.position, key)).stream()
          .filter(name -> !row.hasValue(name))
          .forEach(name -> row.blame(held, name, Fault.LACKING));
    } else if (refusedByLoad(cause)) {
      faults.suspects(after).forEach(name -> row.blame(held, name, Fault.SUSPECT));
    }
  }

  private HeldRow rowOf(Chain chain, Op op, Identity from, Identity to) {
    HeldRow row = rows.remove(from);
    if (row == null || (row.deleted() && op != Op.MOVE_IN && op != Op.DELETE)) {
      row = new HeldRow(columns);
      chain.rows.add(row);
    }
    HeldRow overwritten = rows.put(to, row);
    if (overwritten != null) {
      overwritten.delete();
      chain.faulty.remove(overwritten);
    }
    return row;
  }

  /**
   * A new change that does not fit takes the place of the one before it, if that does not fit
   * either and has no other values. Otherwise one busy row with a bad value would fill the
   * quarantine. A history needs them all.
   */
  private Optional<HeldChange> replaced(
      HeldRow row, BatchPosition position, Change change, List<KeyImage> images) {
    if (settings.keepsHistory()
        || position.entryId() != null
        || !writesInPlace(change, images)
        || faults.fits(change)) {
      return Optional.empty();
    }
    Optional<HeldChange> last =
        row.lastWrite()
            .filter(HeldChange::hasOwnValues)
            .filter(held -> writesInPlace(held.change(), identities.keyImages(held.change())))
            .filter(held -> change.op() != Op.INSERT || held.change().op() == Op.INSERT)
            .filter(held -> BlockedKeys.replaces(change, held.change(), settings))
            .filter(held -> !faults.fits(held.change()));
    last.ifPresent(
        held -> {
          held.replaceWith(change);
          replacements.put(held.position, Optional.of(change));
          replacements.put(position, Optional.empty());
        });
    return last;
  }

  private boolean writesInPlace(Change change, List<KeyImage> images) {
    return change.op() != Op.DELETE
        && change.op() != Op.MOVE_IN
        && identities.of(images).size() == 1;
  }

  private Set<Chain> chainsOf(Set<Identity> awaited) {
    Set<Chain> found = new LinkedHashSet<>();
    awaited.stream().map(chains::get).filter(Objects::nonNull).forEach(found::add);
    return found;
  }

  /** The longest takes in the others. */
  private Chain join(Set<Chain> met) {
    Chain joined =
        met.stream().max((a, b) -> a.changes.size() - b.changes.size()).orElseGet(Chain::new);
    for (Chain other : met) {
      if (other != joined) {
        joined.changes.addAll(other.changes);
        joined.identities.addAll(other.identities);
        joined.rows.addAll(other.rows);
        joined.faulty.addAll(other.faulty);
        joined.rejected |= other.rejected;
        joined.superseded |= other.superseded;
        joined.keyless |= other.keyless;
        other.identities.forEach(identity -> chains.put(identity, joined));
      }
    }
    return joined;
  }

  private void truncate() {
    for (Chain chain : new HashSet<>(chains.values())) {
      chain.rows.forEach(HeldRow::delete);
      chain.faulty.clear();
      chain.superseded = true;
      releaseIfWritable(chain);
    }
    if (settings.deletes() == Deletes.HARD) {
      chains.clear();
      rows.clear();
    }
    rejectedKeys.clear();
  }

  private void releaseIfWritable(Chain chain) {
    if (!chain.superseded || chain.keyless || !chain.faulty.isEmpty()) {
      return;
    }
    chain.rows.forEach(HeldRow::dropFaults);
    chain.changes.forEach(held -> replacements.put(held.position, held.released()));
    if (chain.changes.stream().anyMatch(HeldChange::rewritten)) {
      rewrittenChains.add(chain.changes.stream().map(held -> held.position).toList());
    }
    chain.identities.forEach(chains::remove);
    chain.identities.forEach(rows::remove);
    released.addAll(chain.identities);
  }
}
