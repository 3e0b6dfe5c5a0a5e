package dev.lopper.table;

import dev.lopper.change.Deletes;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.HistoryTable;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.support.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns a normalized request into settings, given what BigQuery and the source have said. It does
 * no I/O.
 */
final class SettingsReader {

  private static final Durations INTERVALS =
      new Durations(Duration.ofSeconds(5), Duration.ofDays(7));
  private static final Durations EXPIRIES =
      new Durations(Duration.ofHours(1), Duration.ofDays(200 * 366));
  private static final int MAX_CLUSTERING_COLUMNS = 4;

  private final ValidationProblems problems;
  private final TableRequest request;
  private final TableName target;
  private final @Nullable LiveTable live;
  private final SourceShape source;
  private final Deletes deletes;
  private final List<String> excluded;
  private final List<String> key;
  private final TableRequest.Predicate asked;

  SettingsReader(
      ValidationProblems problems,
      TableRequest request,
      TableName target,
      @Nullable LiveTable live,
      SourceShape source) {
    this.problems = problems;
    this.request = request;
    this.target = target;
    this.live = live;
    this.source = source;

    this.deletes =
        request.mode() == TableMode.APPEND
            ? Deletes.HARD
            : TableSettings.deletesOrDefault(request.deletes(), request.metadataColumns());
    this.excluded = present(request.excludedColumns());
    List<String> givenKey = present(request.primaryKey());
    this.key = givenKey.isEmpty() ? source.key() : givenKey;
    this.asked = Objects.requireNonNullElse(request.mergePredicate(), TableRequest.Predicate.UNSET);
  }

  /** The checks that need neither BigQuery nor the columns, so that no other error hides them. */
  static void checkAlone(ValidationProblems problems, TableRequest request) {
    duration(problems, "flushInterval", request.flushInterval(), INTERVALS);
    duration(problems, "partitionExpiry", request.partitionExpiry(), EXPIRIES);
    SettingsRules.checkCap(problems, request.maximumBytesBilled());
    PrivacyRules.checkAlone(problems, request);
  }

  /**
   * Reports every error that does not follow from another. After one, the result is fit only for
   * further checks.
   */
  Proposal read() {
    MetadataColumns named =
        request.mode() == TableMode.APPEND
            ? MetadataColumns.NONE
            : Objects.requireNonNullElse(request.metadataColumns(), MetadataColumns.NONE);
    new MetadataRules(problems, named)
        .checkNames(source.columns().stream().filter(column -> !leftOut(column)).toList());
    MetadataColumns metadata = problems.failedAt("metadataColumns") ? MetadataColumns.NONE : named;
    List<Column> atSource =
        source.columns().stream().filter(column -> !metadata.names(column.name())).toList();
    Columns columns =
        new TargetColumns(problems, target, live, this::hashed)
            .read(
                Objects.requireNonNullElse(request.columns(), List.of()),
                atSource,
                TableSettings.addedByLopper(deletes, metadata),
                column -> leftOut(column) && !metadata.names(column.name()));
    if (request.mode() == TableMode.APPEND) {
      return readAppending(columns);
    }
    Partitioning partitioning = partitioning(columns);
    TableSettings settings = settings(columns, partitioning);
    TableDefinition definition =
        new TableDefinition(
            target,
            columns.list(),
            partitioning,
            live == null && partitioning == null && request.clustering() == null
                ? clusteringByKey(columns, settings.primaryKey())
                : settings.clustering(),
            settings.partitionExpiry(),
            settings.requirePartitionFilter());
    new MetadataRules(problems, metadata).check(settings, definition);
    new SettingsRules(problems, settings, definition, live).check();
    return new Proposal(settings, definition, live, source, null);
  }

  private @Nullable Partitioning partitioning(Columns columns) {
    if (problems.failedAt("mergePredicate")
        || hiddenByError(Texts.orEmpty(asked.column()), columns)) {
      return null;
    }
    PartitioningRules rules = new PartitioningRules(problems, asked, columns);
    return live == null ? rules.forNewTable() : rules.forExisting(live);
  }

  /** Whether an error in the columns may be why they lack this one. */
  private boolean hiddenByError(String name, Columns columns) {
    return problems.failedAt("columns")
        && columns.find(name).isEmpty()
        && (columns.list().stream().allMatch(Column::own)
            || present(request.columns()).stream()
                .anyMatch(column -> name.equalsIgnoreCase(column.name())));
  }

  /** The target is then a history, whose layout is fixed. */
  private Proposal readAppending(Columns columns) {
    HistoryRules.checkAppending(problems, request, columns);
    TableSettings settings =
        SettingsBuilder.from(settings(columns, null))
            .with(
                "table",
                target.table().substring(0, target.table().length() - HistoryTable.SUFFIX.length()))
            .with("mergePredicate", MergePredicate.of(false, null, false))
            .with("deletes", deletes)
            .with("metadataColumns", null)
            .with("liveView", null)
            .toSettings();
    TableDefinition history = HistoryTable.define(target, columns.list());
    TableDefinition definition =
        live == null
            ? history
            : new TableDefinition(
                target, columns.list(), live.definition().partitioning(), List.of(), null, false);
    new SettingsRules(problems, settings, definition, live).check();
    return new Proposal(settings, definition, live, source, null);
  }

  private TableSettings settings(Columns columns, @Nullable Partitioning partitioning) {
    return SettingsBuilder.from(request)
        .with("dataset", target.dataset())
        .with("table", target.table())
        .with("primaryKey", key(columns))
        .with("columns", problems.failedAt("columns") ? List.of() : present(request.columns()))
        .with(
            "mergePredicate",
            MergePredicate.of(
                Objects.equals(asked.enabled(), true),
                partitioning,
                Objects.equals(asked.stable(), true)))
        .with(
            "flushInterval",
            duration(problems, "flushInterval", request.flushInterval(), INTERVALS))
        .with("liveView", liveView())
        .with("clustering", clustering(columns))
        .with(
            "partitionExpiry",
            duration(problems, "partitionExpiry", request.partitionExpiry(), EXPIRIES))
        .toSettings();
  }

  private @Nullable LiveViewSetting liveView() {
    LiveViewSetting.Request given = request.liveView();
    return given == null
        ? null
        : new LiveViewSetting(
            Objects.requireNonNullElse(
                duration(problems, "liveView.mergeInterval", given.mergeInterval(), INTERVALS),
                LiveViewSetting.DEFAULT_MERGE_INTERVAL));
  }

  private boolean hashed(Column column) {
    Hashing.Request hashing = request.hashing();
    return hashing != null
        && present(hashing.columns()).stream().anyMatch(column::named)
        && !column.named(Texts.orEmpty(asked.column()));
  }

  /** A key or partition column stays even if it is excluded, so that the error is about that. */
  private boolean leftOut(Column column) {
    List<String> included = present(request.includedColumns());
    return (excluded.stream().anyMatch(column::named)
            || (!included.isEmpty() && included.stream().noneMatch(column::named)))
        && key.stream().noneMatch(column::named)
        && !column.named(Texts.orEmpty(asked.column()));
  }

  private List<String> key(Columns columns) {
    if (problems.failedAt("source.table")) {
      // The source has checked the key, and said what is wrong with it.
      return key.stream().flatMap(name -> columns.find(name).stream()).map(Column::name).toList();
    }

    if (key.isEmpty() && request.mode() != TableMode.APPEND) {
      problems.error("primaryKey", "Name the column or columns that identify a row.");
    }
    return resolve("primaryKey", key, columns).stream()
        .filter(column -> check("primaryKey", column, column.comparable(), "be part of a key"))
        .map(Column::name)
        .toList();
  }

  private List<String> clustering(Columns columns) {
    List<String> given = present(request.clustering());
    if (given.size() > MAX_CLUSTERING_COLUMNS) {
      problems.error("clustering", "BigQuery clusters on at most four columns.");
    }

    return resolve("clustering", given, columns).stream()
        .filter(c -> check("clustering", c, c.clusters(), "cluster a table"))
        .map(Column::name)
        .toList();
  }

  /** Without partitions, only clustering lets a merge skip any of a table. */
  private static List<String> clusteringByKey(Columns columns, List<String> key) {
    return key.stream()
        .takeWhile(name -> columns.find(name).filter(Column::clusters).isPresent())
        .limit(MAX_CLUSTERING_COLUMNS)
        .toList();
  }

  private boolean check(String field, Column column, boolean allowed, String role) {
    if (!allowed) {
      problems.error(
          field, "'%s' is %s, which cannot %s.".formatted(column.name(), column.typeName(), role));
    }
    return allowed;
  }

  private List<Column> resolve(String field, List<String> names, Columns columns) {
    List<Column> resolved = new ArrayList<>();
    for (String name : names) {
      if (hiddenByError(name, columns)) {
        continue;
      }
      Optional<Column> column = columns.find(name).filter(found -> !found.own());
      if (column.isEmpty()) {
        problems.error(field, "The table has no column '" + name + "'.");
      } else if (resolved.contains(column.get())) {
        problems.error(field, "'" + name + "' is listed twice.");
      } else {
        resolved.add(column.get());
      }
    }
    return resolved;
  }

  private static <T> List<T> present(@Nullable List<@Nullable T> given) {
    return given == null ? List.of() : given.stream().filter(Objects::nonNull).toList();
  }

  private static @Nullable Duration duration(
      ValidationProblems problems, String field, @Nullable String text, Durations allowed) {
    try {
      if (text == null) {
        return null;
      }
      Duration duration = allowed.read(text);
      if (Durations.rounds(text)) {
        problems.warn(
            field, "'%s' is kept in whole seconds, as %d.".formatted(text, duration.toSeconds()));
      }
      return duration;
    } catch (BadValueException fault) {
      problems.error(field, fault.reason());
      return null;
    }
  }
}
