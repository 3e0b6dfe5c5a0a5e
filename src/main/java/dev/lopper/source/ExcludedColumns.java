package dev.lopper.source;

import dev.lopper.schema.Column;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SettingsStore;
import dev.lopper.table.Tables;
import java.util.Collection;
import java.util.List;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Changes a table's excluded or hashed columns when its source has renamed one of them. */
@Service
public class ExcludedColumns {
  private final SettingsStore store;
  private final Alerts alerts;
  private final Tables tables;

  ExcludedColumns(SettingsStore store, Alerts alerts, Tables tables) {
    this.tables = tables;
    this.store = store;
    this.alerts = alerts;
  }

  public static boolean among(Collection<String> names, String name) {
    return names.stream().map(Column::fold).anyMatch(Column.fold(name)::equals);
  }

  /**
   * Says whether the settings were still those of {@code table}; otherwise nothing is changed.
   *
   * @param guessed those of the names that may equally be new columns, which a user must review
   */
  @Transactional(propagation = Propagation.MANDATORY)
  public boolean replace(ReplicatedTable table, List<String> names, Collection<String> guessed) {
    if (names.equals(table.settings().excludedColumns())) {
      return true;
    }
    boolean saved = store.amend(table, "excludedColumns", names).isPresent();
    if (saved && !guessed.isEmpty()) {
      alerts.raise(
          table.id(),
          AlertKind.SCHEMA_CHANGED,
          ("An excluded column may have been renamed at the source, so excludedColumns now"
                  + " also lists %s. Remove from it those that may be replicated.")
              .formatted(guessed));
    }
    return saved;
  }

  /** Says whether the table still hashed what {@code table} does; otherwise nothing is changed. */
  @Transactional(propagation = Propagation.MANDATORY)
  public boolean alsoHash(ReplicatedTable table, List<String> names) {
    List<String> guessed = names.stream().filter(name -> !table.settings().hashes(name)).toList();
    if (guessed.isEmpty()) {
      return true;
    }
    boolean saved =
        tables
            .refresh(table)
            .filter(now -> now.settings().samePrivacy(table.settings()))
            .flatMap(now -> store.amend(now, "hashing.columns", names))
            .isPresent();
    if (saved) {
      alerts.raise(
          table.id(),
          AlertKind.SCHEMA_CHANGED,
          "A hashed column may have been renamed at the source, so hashing.columns now also lists %s. Remove from it those that need no hashing."
              .formatted(guessed));
    }
    return saved;
  }

  /** Tells of columns that stay out, though they may be taken for included ones. */
  public void notAllowed(long tableId, Collection<String> names) {
    if (!names.isEmpty()) {
      alerts.raise(
          tableId,
          AlertKind.SCHEMA_CHANGED,
          "%s may have taken the place of an included column, and stays out. To replicate it, add it to includedColumns."
              .formatted(names));
    }
  }
}
