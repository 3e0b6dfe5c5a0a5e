package dev.lopper.source.json;

import dev.lopper.inbox.ChangeSink;
import dev.lopper.inbox.TableDeletedException;
import dev.lopper.schema.Column;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.HashingSecrets;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableStates;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.springframework.stereotype.Service;

/** Reads JSON messages against what a table is known to hold, seldom with a call to BigQuery. */
@Service
public class ChangeReaders {
  private final TableStates states;
  private final TargetSchemaRefresher refresher;
  private final MessageExclusions exclusions;
  private final ChangeSink sink;
  private final HashingSecrets secrets;

  ChangeReaders(
      TableStates states,
      TargetSchemaRefresher refresher,
      MessageExclusions exclusions,
      ChangeSink sink,
      HashingSecrets secrets) {
    this.secrets = secrets;
    this.states = states;
    this.refresher = refresher;
    this.exclusions = exclusions;
    this.sink = sink;
  }

  /** What a reading gave, with the table's settings and the reader that it ended with. */
  public record Result<T>(ReplicatedTable table, ChangeReader reader, T value) {}

  /**
   * Reads messages, and again if they rename an excluded column, or if the target turns out to have
   * been altered. Call it outside a transaction. Throws {@link TableDeletedException}.
   */
  public <T> Result<T> read(
      ReplicatedTable given, Function<ChangeReader, T> reading, Predicate<T> anyUnreadable) {
    ReplicatedTable table = given;
    boolean targetRefreshed = false;
    while (true) {
      ChangeReader reader = open(table);
      T value = reading.apply(reader);
      Optional<ReplicatedTable> renamed = followRenames(table, reader);
      if (renamed.isPresent()) {
        table = renamed.get();
      } else if (!targetRefreshed
          && (reader.metUnknownColumn()
              || !reader.widenedColumns().isEmpty()
              || anyUnreadable.test(value))
          && targetWasAltered(table, reader)) {
        targetRefreshed = true;
      } else {
        return new Result<>(table, reader, value);
      }
    }
  }

  private ChangeReader open(ReplicatedTable table) {
    // In this order: an added column is forgotten only once the target was seen to have it.
    List<Column> added = sink.addedColumns(table.id());
    TableDefinition target =
        states.lastSeen(table.id()).orElseThrow(TableDeletedException::new).definition();
    List<Column> pending = new ArrayList<>();
    for (Column column : added) {
      if (target.column(column.name()).isPresent()) {
        sink.forgetAddedColumn(table.id(), column);
      } else if (table.settings().newColumns() == TableSettings.NewColumns.ADD) {
        pending.add(column);
      }
    }
    return new ChangeReader(table.settings(), target, pending, secrets.hasher(table));
  }

  /**
   * The table's current settings, if they exclude or hash other columns than {@code reader} did.
   */
  private Optional<ReplicatedTable> followRenames(ReplicatedTable table, ChangeReader reader) {
    List<String> excluded = table.settings().excludedColumns();
    return reader.columnLists().isEmpty()
        ? Optional.empty()
        : exclusions
            .follow(table, reader.columnLists())
            .filter(
                now ->
                    !now.settings().excludedColumns().equals(excluded)
                        || !now.settings().samePrivacy(table.settings()));
  }

  private boolean targetWasAltered(ReplicatedTable table, ChangeReader reader) {
    return refresher
        .refresh(table)
        .filter(live -> !live.definition().columns().equals(reader.targetColumns()))
        .isPresent();
  }
}
