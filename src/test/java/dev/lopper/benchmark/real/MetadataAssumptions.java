package dev.lopper.benchmark.real;

import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.JobStatistics.QueryStatistics;
import com.google.cloud.bigquery.Table;
import dev.lopper.benchmark.rig.Dataset;
import java.util.List;
import java.util.function.Consumer;

/** Checks what the key index hopes of metadata. If either fails, it costs bytes and not rows. */
record MetadataAssumptions(Dataset dataset, Consumer<Finding> findings) {
  private static final String TABLE = "fresh";

  void check() {
    dataset.run("CREATE TABLE %s (k INT64, p DATE) PARTITION BY p".formatted(dataset.sql(TABLE)));
    QueryStatistics job =
        dataset.run("INSERT INTO %s VALUES (1, '2026-01-01')".formatted(dataset.sql(TABLE)));
    Table table = dataset.table(TABLE);
    long modified = table.getLastModifiedTime();
    findings.accept(
        Finding.of(
            "tables.get shows a job's rows at once, with a time between its start and its end",
            table.getNumRows().longValue() == 1
                && job.getStartTime() <= modified
                && modified <= job.getEndTime(),
            "%d of 1 rows, modified %d ms before the end",
            table.getNumRows(),
            job.getEndTime() - modified));
    List<FieldValueList> listed =
        dataset.rows(
            "SELECT last_modified_time FROM %s WHERE table_name = '%s' AND total_rows = 1"
                .formatted(dataset.sql("INFORMATION_SCHEMA.PARTITIONS"), TABLE));
    long time = listed.isEmpty() ? 0 : listed.get(0).get(0).getTimestampValue() / 1000;
    findings.accept(
        Finding.of(
            "PARTITIONS does too, with a time no later than the table's",
            job.getStartTime() <= time && time <= modified,
            "%d of 1 partitions, modified %d ms before the table",
            listed.size(),
            modified - time));
  }
}
