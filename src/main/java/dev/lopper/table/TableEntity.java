package dev.lopper.table;

import dev.lopper.change.Deletes;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.support.StoredJson;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The stored settings. The worker's progress lives elsewhere, so only a user moves the version. */
@Entity
@Table(name = "replicated_table")
class TableEntity {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private @Nullable Long id;

  @Version private @Nullable Long version;

  private String name = "";
  private String destination = "";
  private String dataset = "";
  private String tableName = "";
  private List<String> primaryKey = List.of();
  private String declaredColumns = "[]";

  private @Nullable String sourceName;
  private @Nullable String sourceTable;
  private @Nullable String sourceTopic;
  private @Nullable Boolean sourceBackfill;

  private boolean useMergePredicate;
  private @Nullable String partitionColumn;

  @Enumerated(EnumType.STRING)
  private @Nullable Granularity granularity;

  private @Nullable Long rangeStart;
  private @Nullable Long rangeEnd;
  private @Nullable Long rangeInterval;
  private boolean stable;
  private boolean trustInserts;

  @Enumerated(EnumType.STRING)
  private Deletes deletes = Deletes.HARD;

  private long flushSeconds;
  private @Nullable Long maximumBytesBilled;
  private List<String> excludedColumns = List.of();

  @Enumerated(EnumType.STRING)
  private TableSettings.NewColumns newColumns = TableSettings.NewColumns.REFUSE;

  @Enumerated(EnumType.STRING)
  private TableSettings.OnTruncate onTruncate = TableSettings.OnTruncate.HOLD;

  @Enumerated(EnumType.STRING)
  private TableSettings.OnSchemaChange onSchemaChange = TableSettings.OnSchemaChange.HOLD;

  private List<String> clustering = List.of();
  private @Nullable Long partitionExpirySeconds;
  private boolean requirePartitionFilter;

  protected TableEntity() {}

  TableEntity(String name) {
    this.name = name;
  }

  void apply(TableSettings settings) {
    destination = settings.destination();
    dataset = settings.dataset();
    tableName = settings.table();
    primaryKey = settings.primaryKey();
    declaredColumns = StoredJson.write(settings.columns());
    SourceRef source = settings.source();
    sourceName = source == null ? null : source.name();
    sourceTable = source == null ? null : source.table();
    sourceTopic = source == null ? null : source.topic();
    sourceBackfill = source == null ? null : source.backfill();
    apply(settings.mergePredicate());
    trustInserts = settings.trustInserts();
    deletes = settings.deletes();
    flushSeconds = settings.flushInterval().toSeconds();
    maximumBytesBilled = settings.maximumBytesBilled();
    excludedColumns = settings.excludedColumns();
    newColumns = settings.newColumns();
    onTruncate = settings.onTruncate();
    onSchemaChange = settings.onSchemaChange();
    clustering = settings.clustering();
    Duration expiry = settings.partitionExpiry();
    partitionExpirySeconds = expiry == null ? null : expiry.toSeconds();
    requirePartitionFilter = settings.requirePartitionFilter();
  }

  void exclude(List<String> columns) {
    excludedColumns = List.copyOf(columns);
  }

  private void apply(MergePredicate predicate) {
    useMergePredicate = predicate.enabled();
    partitionColumn = predicate.column();
    granularity = predicate.granularity();
    IntegerRange range = predicate.range();
    rangeStart = range == null ? null : range.start();
    rangeEnd = range == null ? null : range.end();
    rangeInterval = range == null ? null : range.interval();
    stable = predicate.stable();
  }

  ReplicatedTable toValue() {
    IntegerRange range =
        rangeStart == null || rangeEnd == null || rangeInterval == null
            ? null
            : new IntegerRange(rangeStart, rangeEnd, rangeInterval);
    TableSettings settings =
        new TableSettings(
            destination,
            dataset,
            tableName,
            primaryKey,
            List.of(StoredJson.read(declaredColumns, ColumnSetting[].class)),
            sourceName == null
                ? null
                : new SourceRef(sourceName, sourceTable, sourceTopic, sourceBackfill),
            new MergePredicate(useMergePredicate, partitionColumn, granularity, range, stable),
            trustInserts,
            deletes,
            Duration.ofSeconds(flushSeconds),
            maximumBytesBilled,
            excludedColumns,
            newColumns,
            onTruncate,
            onSchemaChange,
            clustering,
            partitionExpirySeconds == null ? null : Duration.ofSeconds(partitionExpirySeconds),
            requirePartitionFilter);
    return new ReplicatedTable(
        Objects.requireNonNull(id), name, Objects.requireNonNull(version), settings);
  }
}
