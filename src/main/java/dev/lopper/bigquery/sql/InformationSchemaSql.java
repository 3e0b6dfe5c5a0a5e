package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Queries of INFORMATION_SCHEMA, each with the columns of its result. All of them are billed. */
public final class InformationSchemaSql {
  public static final Columns PARTITION_COLUMNS =
      Columns.of(
          List.of(
              Column.of("partition_id", Type.STRING),
              Column.of("total_rows", Type.INT64),
              Column.of("total_logical_bytes", Type.INT64),
              Column.of("last_modified_time", Type.TIMESTAMP)));

  public static final Columns MERGE_SPEND_COLUMNS =
      Columns.of(
          List.of(
              Column.of("dataset_id", Type.STRING),
              Column.of("table_id", Type.STRING),
              Column.of("merges", Type.INT64),
              Column.of("lopper_merges", Type.INT64),
              Column.of("hidden_merges", Type.INT64),
              Column.of("bytes_billed", Type.INT64),
              Column.of("slot_millis", Type.INT64),
              Column.of("modified_partitions", Type.INT64),
              Column.of("latest_bytes", Type.INT64).withMode(Column.Mode.REPEATED)));

  private static final int LATEST_MERGES = 100;

  private InformationSchemaSql() {}

  public static String partitions(TableName table) {
    return """
        SELECT partition_id, IFNULL(total_rows, 0) AS total_rows,
          IFNULL(total_logical_bytes, 0) AS total_logical_bytes, last_modified_time
        FROM %s.%s.INFORMATION_SCHEMA.PARTITIONS
        WHERE table_name = %s AND partition_id IS NOT NULL"""
        .formatted(Sql.name(table.project()), Sql.name(table.dataset()), Sql.string(table.table()));
  }

  /**
   * The tables of a project on which MERGE statements spent most. A MERGE in a script has a row of
   * its own, so the script's row, which repeats its bytes, is not counted.
   *
   * @param jobProjects those whose jobs are read: the view lists a job where it ran
   */
  public static String mergeSpend(
      String project,
      List<String> jobProjects,
      String location,
      int days,
      boolean bySlotTime,
      int limit) {
    String jobs =
        jobProjects.stream()
            .map(each -> merges(each, location, days))
            .collect(Collectors.joining("\n  UNION ALL\n"));
    return """
        SELECT dataset_id, table_id, COUNT(*) AS merges,
          COUNTIF(STARTS_WITH(job_id, 'lopper_')) AS lopper_merges,
          COUNTIF(total_bytes_processed IS NULL) AS hidden_merges,
          IFNULL(SUM(total_bytes_billed), 0) AS bytes_billed,
          IFNULL(SUM(total_slot_ms), 0) AS slot_millis,
          IFNULL(SUM(total_modified_partitions), 0) AS modified_partitions,
          ARRAY_AGG(IFNULL(total_bytes_processed, 0) ORDER BY creation_time DESC LIMIT %s) AS latest_bytes
        FROM (
        %s)
        WHERE target_project = %s
        GROUP BY dataset_id, table_id
        ORDER BY %s DESC, dataset_id, table_id
        LIMIT %s"""
        .formatted(
            LATEST_MERGES,
            jobs,
            Sql.string(project),
            bySlotTime ? "slot_millis" : "bytes_billed",
            limit);
  }

  private static String merges(String jobProject, String location, int days) {
    return """
          SELECT destination_table.project_id AS target_project, destination_table.dataset_id,
            destination_table.table_id, job_id, creation_time, total_bytes_processed,
            total_bytes_billed, total_slot_ms, total_modified_partitions
          FROM %s.%s.INFORMATION_SCHEMA.JOBS
          WHERE creation_time >= TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL %s DAY)
            AND statement_type = 'MERGE' AND state = 'DONE' AND error_result IS NULL\
        """
        .formatted(
            Sql.name(jobProject), Sql.name("region-" + location.toLowerCase(Locale.ROOT)), days);
  }
}
