package dev.lopper.sandbox.job;

import dev.lopper.sandbox.fault.Faults;
import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.PartitionSpec;
import dev.lopper.sandbox.model.Schemas;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.store.Datasets;
import dev.lopper.sandbox.store.JobRecords;
import dev.lopper.sandbox.store.JsonRows;
import dev.lopper.sandbox.store.Partitions;
import dev.lopper.sandbox.store.Session;
import dev.lopper.sandbox.store.TableCatalog;
import dev.lopper.sandbox.syntax.Statement;
import dev.lopper.sandbox.syntax.StatementParser;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The views of INFORMATION_SCHEMA, each filled for the statement that names it. */
final class InformationSchema {
  private static final Duration JOB_HISTORY = Duration.ofDays(180);
  private static final String NAME =
      "table_catalog STRING, table_schema STRING, table_name STRING, ";
  private static final String REFERENCE =
      "STRUCT<project_id STRING, dataset_id STRING, table_id STRING>";
  private static final List<Field> TABLES =
      fields(NAME + "table_type STRING, creation_time TIMESTAMP");
  private static final List<Field> COLUMNS =
      fields(
          NAME
              + "column_name STRING, ordinal_position INT64, is_nullable STRING, data_type STRING, is_partitioning_column STRING");
  private static final List<Field> PARTITIONS =
      fields(
          NAME
              + """
              partition_id STRING, total_rows INT64, total_logical_bytes INT64,
              total_billable_bytes INT64, last_modified_time TIMESTAMP, storage_tier STRING""");
  private static final List<Field> JOBS =
      fields(
          """
          creation_time TIMESTAMP, start_time TIMESTAMP, end_time TIMESTAMP, project_id STRING,
          user_email STRING, job_id STRING, parent_job_id STRING, job_type STRING,
          statement_type STRING, state STRING, query STRING, cache_hit BOOL,
          error_result STRUCT<reason STRING, location STRING, debug_info STRING, message STRING>,
          labels ARRAY<STRUCT<key STRING, value STRING>>,
          destination_table %s, referenced_tables ARRAY<%s>,
          total_bytes_processed INT64, total_bytes_billed INT64, total_slot_ms INT64,
          total_modified_partitions INT64,
          dml_statistics STRUCT<inserted_row_count INT64, deleted_row_count INT64, updated_row_count INT64>"""
              .formatted(REFERENCE, REFERENCE));

  private InformationSchema() {}

  private static List<Field> fields(String columns) {
    return ((Statement.CreateTable)
            StatementParser.parse("CREATE TABLE v(" + columns + ")", Map.of()).statement())
        .fields();
  }

  /** A view's price does not depend on its rows, so a dry run lists no jobs. */
  static Optional<Table> find(Session session, TableId id, boolean dryRun, Faults faults) {
    String view = id.table().substring(id.table().indexOf('.') + 1).toUpperCase(Locale.ROOT);
    if (List.of("JOBS", "JOBS_BY_PROJECT", "JOBS_BY_USER").contains(view)) {
      if (!id.dataset().equalsIgnoreCase("region-" + Datasets.LOCATION)) {
        return Optional.empty();
      }
      long since = System.currentTimeMillis() - JOB_HISTORY.toMillis();
      List<ObjectNode> jobs =
          dryRun
              ? List.of()
              : new JobRecords(session)
                  .list(id.project(), since, Long.MAX_VALUE, 0, Integer.MAX_VALUE);
      return Optional.of(fill(session, id, JOBS, jobs.stream().map(InformationSchema::job)));
    }
    new Datasets(session, id.project()).get(id.dataset());
    Stream<Table> tables = new TableCatalog(session).list(id.project(), id.dataset()).stream();
    return Optional.of(
        switch (view) {
          case "TABLES" -> fill(session, id, TABLES, tables.map(InformationSchema::table));
          case "COLUMNS" -> fill(session, id, COLUMNS, tables.flatMap(InformationSchema::columns));
          case "PARTITIONS" ->
              fill(
                  session,
                  id,
                  PARTITIONS,
                  tables.flatMap(table -> reported(session, table, faults)));
          default -> throw ApiException.unsupported(id.table());
        });
  }

  private static Table fill(
      Session session, TableId id, List<Field> fields, Stream<ObjectNode> rows) {
    List<String> lines = rows.map(ObjectNode::toString).toList();
    String query = new JsonRows(fields, false, 0).load(session, lines.iterator()).query();
    return Table.of(
        id,
        "(SELECT 0 AS n, * FROM (" + query + "))",
        Json.object().set("schema", Schemas.write(fields)));
  }

  private static ObjectNode named(Table table) {
    return Json.object()
        .put("table_catalog", table.id().project())
        .put("table_schema", table.id().dataset())
        .put("table_name", table.id().table());
  }

  private static ObjectNode table(Table table) {
    return named(table)
        .put("table_type", "BASE TABLE")
        .put("creation_time", time(table.resource(), "creationTime"));
  }

  private static Stream<ObjectNode> columns(Table table) {
    PartitionSpec partitioning = table.partitioning();
    return IntStream.range(0, table.fields().size())
        .mapToObj(
            i ->
                named(table)
                    .put("column_name", table.fields().get(i).name())
                    .put("ordinal_position", i + 1)
                    .put("is_nullable", table.fields().get(i).required() ? "NO" : "YES")
                    .put("data_type", table.fields().get(i).type().toString())
                    .put(
                        "is_partitioning_column",
                        partitioning != null && partitioning.column() == i ? "YES" : "NO"));
  }

  private static Stream<ObjectNode> reported(Session session, Table table, Faults faults) {
    ArrayNode now = Json.MAPPER.createArrayNode().addAll(partitions(session, table).toList());
    return faults.reported("PARTITIONS", table, now).valueStream().map(ObjectNode.class::cast);
  }

  private static Stream<ObjectNode> partitions(Session session, Table table) {
    PartitionSpec partitioning = table.partitioning();
    return new Partitions(session, table)
        .live().stream()
            .map(
                partition ->
                    named(table)
                        .put(
                            "partition_id",
                            partitioning == null ? null : partitioning.id(partition.number()))
                        .put("total_rows", partition.rows())
                        .put("total_logical_bytes", partition.bytes())
                        .put("total_billable_bytes", partition.bytes())
                        .put(
                            "last_modified_time",
                            Instant.ofEpochMilli(partition.modifiedAt()).toString())
                        .put("storage_tier", "ACTIVE"));
  }

  private static ObjectNode job(JsonNode job) {
    JsonNode configuration = job.path("configuration");
    JsonNode statistics = job.path("statistics");
    JsonNode query = statistics.path("query");
    ObjectNode row =
        Json.object()
            .put("creation_time", time(statistics, "creationTime"))
            .put("start_time", time(statistics, "startTime"))
            .put("end_time", time(statistics, "endTime"));
    row.set("project_id", job.path("jobReference").get("projectId"));
    row.set("job_id", job.path("jobReference").get("jobId"));
    row.set("user_email", job.get("user_email"));
    row.set("job_type", configuration.get("jobType"));
    row.set("query", configuration.path("query").get("query"));
    row.set("state", job.path("status").get("state"));
    row.set("error_result", job.path("status").get("errorResult"));
    row.set("statement_type", query.get("statementType"));
    row.set("cache_hit", query.get("cacheHit"));
    row.set("total_bytes_processed", query.get("totalBytesProcessed"));
    row.set("total_bytes_billed", query.get("totalBytesBilled"));
    row.set("total_slot_ms", statistics.get("totalSlotMs"));
    row.set("total_modified_partitions", query.get("totalModifiedPartitions"));
    ArrayNode labels = row.putArray("labels");
    configuration
        .path("labels")
        .forEachEntry((key, value) -> labels.addObject().put("key", key).set("value", value));
    ArrayNode referenced = row.putArray("referenced_tables");
    query.path("referencedTables").forEach(table -> referenced.add(reference(table)));
    configuration
        .findValues("destinationTable")
        .forEach(table -> row.set("destination_table", reference(table)));
    if (query.has("dmlStats")) {
      ObjectNode counts = row.putObject("dml_statistics");
      for (String verb : List.of("inserted", "deleted", "updated")) {
        counts.put(verb + "_row_count", Json.number(query.path("dmlStats"), verb + "RowCount", 0));
      }
    }
    return row;
  }

  private static ObjectNode reference(JsonNode table) {
    return Json.object()
        .put("project_id", Json.text(table, "projectId"))
        .put("dataset_id", Json.text(table, "datasetId"))
        .put("table_id", Json.text(table, "tableId"));
  }

  private static @Nullable String time(JsonNode parent, String name) {
    return parent.has(name) ? Instant.ofEpochMilli(Json.number(parent, name, 0)).toString() : null;
  }
}
