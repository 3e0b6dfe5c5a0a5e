package dev.lopper.bigquery;

import com.google.api.services.bigquery.model.Clustering;
import com.google.api.services.bigquery.model.EncryptionConfiguration;
import com.google.api.services.bigquery.model.RangePartitioning;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableReference;
import com.google.api.services.bigquery.model.TableSchema;
import com.google.api.services.bigquery.model.TimePartitioning;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates between the REST model of a table and Lopper's values. */
final class TableModels {
  private TableModels() {}

  static LiveTable read(TableName name, Table table) {
    if (table.getType() != null && !table.getType().equals("TABLE")) {
      throw new BigQueryFailureException(
          FailureKind.INVALID,
          name + " is of type " + table.getType() + ", and cannot be merged into.");
    }
    List<Column> columns =
        columns(table.getSchema() == null ? null : table.getSchema().getFields());
    TimePartitioning time = table.getTimePartitioning();
    Clustering clustering = table.getClustering();
    TableDefinition definition =
        new TableDefinition(
            name,
            columns,
            partitioning(table, Columns.of(columns)),
            clustering == null || clustering.getFields() == null
                ? List.of()
                : clustering.getFields(),
            time == null || time.getExpirationMs() == null
                ? null
                : Duration.ofMillis(time.getExpirationMs()),
            Objects.equals(table.getRequirePartitionFilter(), true)
                || (time != null && Objects.equals(time.getRequirePartitionFilter(), true)));
    return new LiveTable(
        definition,
        Instant.ofEpochMilli(orZero(table.getCreationTime())),
        orZero(table.getNumRows()) + streamedRows(table),
        orZero(table.getNumBytes()),
        orZero(table.getNumPartitions()),
        table.getStreamingBuffer() != null || table.getLastModifiedTime() == null
            ? null
            : Instant.ofEpochMilli(table.getLastModifiedTime().longValue()));
  }

  // The count of rows leaves these out, and their estimate is only a lower bound.
  private static long streamedRows(Table table) {
    return table.getStreamingBuffer() == null
        ? 0
        : Math.max(1, orZero(table.getStreamingBuffer().getEstimatedRows()));
  }

  static long orZero(@Nullable Number number) {
    return number == null ? 0 : number.longValue();
  }

  private static @Nullable Partitioning partitioning(Table table, Columns columns) {
    RangePartitioning byRange = table.getRangePartitioning();
    if (byRange != null) {
      RangePartitioning.Range range = byRange.getRange();
      return Partitioning.byRange(
          columns.find(byRange.getField()).orElseThrow().name(),
          new IntegerRange(orZero(range.getStart()), orZero(range.getEnd()), range.getInterval()));
    }
    TimePartitioning time = table.getTimePartitioning();
    if (time == null) {
      return null;
    }
    Granularity granularity =
        Stream.of(Granularity.values())
            .filter(each -> each.datePart().equals(time.getType()))
            .findFirst()
            .orElse(Granularity.DAILY);
    Column column =
        time.getField() == null
            ? Column.of(Partitioning.INGESTION_TIME, Type.TIMESTAMP)
            : columns.find(time.getField()).orElseThrow();
    return Partitioning.byTime(column.name(), column.type(), granularity);
  }

  static List<Column> columns(@Nullable List<TableFieldSchema> fields) {
    return fields == null ? List.of() : fields.stream().map(TableModels::column).toList();
  }

  private static Column column(TableFieldSchema field) {
    return new Column(
        field.getName(),
        type(field.getType()),
        field.getMode() == null
            ? Column.Mode.NULLABLE
            : Column.Mode.valueOf(field.getMode().toUpperCase(Locale.ROOT)),
        columns(field.getFields()),
        new Column.Traits(
            field.getMaxLength(),
            field.getPrecision() == null ? null : field.getPrecision().intValue(),
            field.getScale() == null ? null : field.getScale().intValue(),
            field.getRangeElementType() == null
                ? null
                : type(field.getRangeElementType().getType()),
            field.getDefaultValueExpression() != null,
            "und:ci".equals(field.getCollation())));
  }

  private static Type type(String name) {
    return Type.named(name)
        .orElseThrow(
            () ->
                new BigQueryFailureException(
                    FailureKind.INVALID, "Lopper does not know the type " + name));
  }

  static Table model(TableDefinition definition) {
    Table table =
        new Table()
            .setTableReference(reference(definition.name()))
            .setSchema(new TableSchema().setFields(fields(definition.columns())));
    if (!definition.clustering().isEmpty()) {
      table.setClustering(new Clustering().setFields(definition.clustering()));
    }
    Partitioning partitioning = definition.partitioning();
    if (partitioning == null) {
      return table;
    }
    table.setRequirePartitionFilter(definition.requirePartitionFilter());
    IntegerRange range = partitioning.range();
    if (range != null) {
      return table.setRangePartitioning(
          new RangePartitioning()
              .setField(partitioning.column())
              .setRange(
                  new RangePartitioning.Range()
                      .setStart(range.start())
                      .setEnd(range.end())
                      .setInterval(range.interval())));
    }
    Duration expiry = definition.partitionExpiry();
    return table.setTimePartitioning(
        new TimePartitioning()
            .setType(Objects.requireNonNull(partitioning.granularity()).datePart())
            .setField(partitioning.byIngestionTime() ? null : partitioning.column())
            .setExpirationMs(expiry == null ? null : expiry.toMillis()));
  }

  /** A table's key as another can be given it: without the version that BigQuery may report. */
  static @Nullable EncryptionConfiguration encryption(Table table) {
    EncryptionConfiguration read = table.getEncryptionConfiguration();
    return read == null || read.getKmsKeyName() == null
        ? null
        : new EncryptionConfiguration()
            .setKmsKeyName(read.getKmsKeyName().replaceFirst("/cryptoKeyVersions/[^/]*$", ""));
  }

  static TableReference reference(TableName name) {
    return new TableReference()
        .setProjectId(name.project())
        .setDatasetId(name.dataset())
        .setTableId(name.table());
  }

  static List<TableFieldSchema> fields(List<Column> columns) {
    return columns.stream().map(TableModels::field).toList();
  }

  private static TableFieldSchema field(Column column) {
    Column.Traits traits = column.traits();
    Type rangeOf = traits.rangeOf();
    return new TableFieldSchema()
        .setName(column.name())
        .setType(column.type() == Type.STRUCT ? "RECORD" : column.type().name())
        .setMode(column.mode().name())
        .setFields(column.fields().isEmpty() ? null : fields(column.fields()))
        .setMaxLength(traits.maxLength())
        .setPrecision(traits.precision() == null ? null : traits.precision().longValue())
        .setScale(traits.scale() == null ? null : traits.scale().longValue())
        .setCollation(traits.ignoresCase() ? "und:ci" : null)
        .setRangeElementType(
            rangeOf == null
                ? null
                : new TableFieldSchema.RangeElementType().setType(rangeOf.name()));
  }
}
