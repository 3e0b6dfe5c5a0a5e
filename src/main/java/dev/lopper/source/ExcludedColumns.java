package dev.lopper.source;

import dev.lopper.schema.Column;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SettingsStore;
import java.util.Collection;
import java.util.List;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Changes a table's excludedColumns when its source has renamed one of them. */
@Service
public class ExcludedColumns {
  private final SettingsStore store;
  private final Alerts alerts;

  ExcludedColumns(SettingsStore store, Alerts alerts) {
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
}
