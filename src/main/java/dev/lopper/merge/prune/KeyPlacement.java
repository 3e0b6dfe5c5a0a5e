package dev.lopper.merge.prune;

import dev.lopper.bigquery.sql.StagedRow;
import dev.lopper.change.NetChange;
import dev.lopper.schema.Partition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one key probably lives, where it goes, and how sure that is.
 *
 * @param origin the partition that it is hinted to live in, if any
 * @param destination the partition that its row ends in, if the batch says
 * @param removes whether it ends hard-deleted
 */
public record KeyPlacement(
    NetChange change,
    @Nullable Partition origin,
    @Nullable Partition destination,
    Basis basis,
    boolean removes,
    boolean insertable) {

  /** Why a key cannot live anywhere but in the partitions that it names. */
  enum Basis {
    /** It can. */
    NONE,
    NOT_IN_INDEX,
    TRUSTED_INSERT,
    STABLE_COLUMN,
    COLUMN_IN_KEY
  }

  boolean certain() {
    return basis != Basis.NONE;
  }

  boolean knownNew() {
    return (basis == Basis.NOT_IN_INDEX || basis == Basis.TRUSTED_INSERT) && insertable;
  }

  boolean writes() {
    return change.written() && !removes;
  }

  List<Partition> named() {
    if (origin == null) {
      return destination == null ? List.of() : List.of(destination);
    }
    return destination == null ? List.of(origin) : List.of(destination, origin);
  }

  StagedRow staged(boolean withCommitTime) {
    return new StagedRow(
        change.row(),
        writes(),
        change.deleted(),
        insertable,
        certain(),
        change.markedEarly(),
        withCommitTime ? change.committedAt() : null);
  }
}
