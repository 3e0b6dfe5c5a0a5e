package dev.lopper.lifecycle;

import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableName;
import dev.lopper.table.Proposal;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A proposal beside what it replaces.
 *
 * @param before null for a new table
 * @param lastSeen the target that the table has written to so far
 */
record TableEdit(
    @Nullable ReplicatedTable before, @Nullable LiveTable lastSeen, Proposal proposal) {

  TableSettings settings() {
    return proposal.settings();
  }

  @Nullable TableSettings oldSettings() {
    return before == null ? null : before.settings();
  }

  @Nullable LiveTable live() {
    return proposal.live();
  }

  TableName target() {
    return proposal.definition().name();
  }

  long rows() {
    LiveTable live = live();
    return live == null ? 0 : live.rows();
  }

  /** Whether the table stays with the BigQuery table, by its full name, that it had. */
  boolean keepsTargetName() {
    return lastSeen != null && lastSeen.definition().name().equals(target());
  }

  /** Whether the settings themselves name another BigQuery table than they did. */
  boolean namesAnotherTarget() {
    TableSettings old = oldSettings();
    return old != null
        && !keepsTargetName()
        && !(old.destination().equals(settings().destination())
            && old.dataset().equals(settings().dataset())
            && old.table().equals(settings().table()));
  }

  /** Whether the rows that were merged so far are not in the target. */
  boolean losesMergedRows() {
    LiveTable live = live();
    return lastSeen != null
        && !leavesMirror()
        && (live == null
            || !keepsTargetName()
            || (live.rows() == 0 && !live.createdAt().equals(lastSeen.createdAt())));
  }

  /** Whether the table goes on with its history alone, which has or gets the mirror's rows. */
  boolean leavesMirror() {
    TableSettings old = oldSettings();
    return old != null && !old.appends() && settings().appends() && old.sameTable(settings());
  }

  /** Whether the target, or the table beside it, may have rows that this table did not write. */
  boolean adoptsRows() {
    TableSettings old = oldSettings();
    boolean regainsMirror =
        old != null && old.appends() && !settings().appends() && old.sameTable(settings());
    return !keepsTargetName() && !leavesMirror() && !(regainsMirror && rows() == 0);
  }

  /** Whether the table goes on adding to a history that has its earlier changes. */
  boolean continuesHistory() {
    TableSettings old = oldSettings();
    return old != null && old.sharesHistory(settings());
  }

  boolean keepsSource() {
    return before != null && before.settings().sameSource(settings());
  }

  boolean changesKey() {
    return before != null && !folded(before.settings().primaryKey()).equals(folded(key()));
  }

  /** Whether the new key has all columns of the old, so that it tells apart what that did. */
  boolean keepsKeyColumns() {
    return before != null
        && !before.settings().appends()
        && folded(key()).containsAll(folded(before.settings().primaryKey()));
  }

  List<String> key() {
    return settings().primaryKey();
  }

  private static Set<String> folded(List<String> names) {
    return names.stream().map(Column::fold).collect(Collectors.toSet());
  }
}
