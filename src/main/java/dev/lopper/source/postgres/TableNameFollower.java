package dev.lopper.source.postgres;

import dev.lopper.source.CopyNeed;
import dev.lopper.source.SourceRun;
import dev.lopper.source.postgres.FeedSchema.Naming;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SettingsStore;
import dev.lopper.table.TableSettings.OnSchemaChange;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.stereotype.Component;

/**
 * Follows a source's table that has been renamed, or whose name another table has taken. The stream
 * knows a table by its OID, so a rename loses no change. A replacement is copied.
 */
@Component
class TableNameFollower {

  /** A swap by two renames need not be one transaction. */
  private static final Duration FORMER_NAME_WATCHED = Duration.ofHours(1);

  private final Feeds feeds;
  private final FeedSchemas schemas;
  private final Slots slots;
  private final SettingsStore settings;
  private final MigrationNotices notices;
  private final Clock clock;

  TableNameFollower(
      Feeds feeds,
      FeedSchemas schemas,
      Slots slots,
      SettingsStore settings,
      MigrationNotices notices,
      Clock clock) {
    this.feeds = feeds;
    this.schemas = schemas;
    this.slots = slots;
    this.settings = settings;
    this.notices = notices;
    this.clock = clock;
  }

  void follow(SourceRun run, SourceConnection database, Feed feed, ReplicatedTable table) {
    FeedSchema schema = schemas.of(feed).orElse(null);
    if (schema == null) {
      return;
    }
    Relations relations = new Relations(database);
    long oid = schema.shape().oid();
    Naming naming = schema.naming();
    Optional<Relation> named = relations.find(PostgresConnector.sourceTableOf(table));
    Optional<Relation> replacement =
        Optional.ofNullable(naming.former())
            .flatMap(relations::find)
            .or(() -> named)
            .filter(found -> found.oid() != oid);
    Optional<Relation> own = relations.find(oid);
    Long replacedAt = naming.replacedAt();
    if (replacement.isPresent() && oid != TableShape.UNKNOWN && replacedAt == null) {
      long position = new Replication(database, run.source()).heartbeat();
      save(run, table, new Naming(naming.former(), naming.until(), position));
    } else if (replacement.isPresent()) {
      boolean arrived = replacedAt == null || slots.reached(run.source().name(), replacedAt);
      // Pending changes name their columns by the old table's numbers until those are followed.
      if (schema.migration() != null || schema.keyChange() != null) {
        // A copy cannot read the new table yet, and would keep that migration waiting for ever.
        run.commit(() -> run.copies().interruptCopies(table));
      } else if (arrived) {
        new TableShapes(database)
            .read(replacement.get().oid())
            .ifPresent(
                shape ->
                    run.commit(
                        () ->
                            replace(run, feed, table, schema, shape, !replacement.equals(named))));
      }
    } else if (named.isEmpty()
        && own.isPresent()
        && table.settings().onSchemaChange() != OnSchemaChange.CONTINUE) {
      run.commit(() -> rename(run, feed, table, schema, own.get().name()));
    } else if (replacedAt != null
        || (naming.until() != null && clock.instant().isAfter(naming.until()))) {
      save(run, table, Naming.UNCHANGED);
    }
  }

  private void save(SourceRun run, ReplicatedTable table, Naming naming) {
    run.commit(
        () -> schemas.update(table.id(), (schema, lastSegment) -> schema.withNaming(naming)));
  }

  private void rename(
      SourceRun run, Feed feed, ReplicatedTable table, FeedSchema schema, RelationName name) {
    ReplicatedTable saved = amend(table, name);
    RelationName former =
        Objects.requireNonNullElse(
            schema.naming().former(),
            Objects.requireNonNullElse(feed.relation(), schema.shape().name()));
    Naming naming =
        former.equals(name)
            ? Naming.UNCHANGED
            : new Naming(former, clock.instant().plus(FORMER_NAME_WATCHED), null);
    List<String> note = List.of("The table was renamed to " + name + ".");
    boolean holds = table.settings().onSchemaChange() == OnSchemaChange.HOLD;
    notices.save(
        run,
        feed,
        saved,
        schema.withNaming(naming),
        schema.shape(),
        MigrationNotices.Notice.of(note, holds, Set.of(), CopyNeed.NONE));
    feeds.renamed(table.id(), name);
  }

  /**
   * The columns are matched by name. Where the old numbers were not known, it may be the same
   * table.
   */
  private void replace(
      SourceRun run,
      Feed feed,
      ReplicatedTable read,
      FeedSchema schema,
      TableShape shape,
      boolean takesFormerName) {
    ReplicatedTable table = takesFormerName ? amend(read, shape.name()) : read;
    FollowedColumns renumbered = schema.followed().renumbered(shape);
    List<String> notes = new ArrayList<>();
    CopyNeed need = CopyNeed.NONE;
    long oldOid = schema.shape().oid();
    if (oldOid != TableShape.UNKNOWN) {
      notes.add("Another table took the name " + shape.name() + ".");
      if (table.settings().onSchemaChange() != OnSchemaChange.CONTINUE) {
        need = CopyNeed.ofRows(notes.get(0), CopyNeed.AbsentKeys.REPLACED, Long.toString(oldOid));
      }
    }
    Map<Integer, SourceColumn> columns = FollowedColumns.distinct(shape.sentColumns());
    boolean keepsColumns =
        columns.keySet().containsAll(renumbered.byNumber().keySet())
            && renumbered.byNumber().entrySet().stream()
                .allMatch(
                    column ->
                        column
                            .getValue()
                            .sameAs(Objects.requireNonNull(columns.get(column.getKey()))));
    if (!keepsColumns || columns.size() > renumbered.byNumber().size()) {
      notes.add("Its columns differ from the target's.");
      need = need.plus(CopyNeed.ofValues("The table's columns differ from the target's."));
    }
    List<Integer> key =
        schema.sourceKey().isEmpty()
            ? shape.key()
            : schema.sourceKey().stream()
                .map(number -> renumbered.numberOf(schema.followed().nameOf(number)))
                .toList();
    FeedSchema old =
        schema
            .seeing(shape, notes.isEmpty() ? FollowedColumns.of(shape) : renumbered, key)
            .withNaming(Naming.UNCHANGED);
    boolean breaking = oldOid != TableShape.UNKNOWN || !keepsColumns;
    notices.save(
        run, feed, table, old, shape, MigrationNotices.Notice.of(notes, breaking, Set.of(), need));
    if (need.absentKeys() == CopyNeed.AbsentKeys.REPLACED) {
      feeds.unpublished(table.id(), null);
    }
  }

  private ReplicatedTable amend(ReplicatedTable table, RelationName name) {
    return settings
        .amend(table, "source.table", name.toString())
        .orElseThrow(() -> new OptimisticLockingFailureException("The table has been saved"));
  }
}
