package dev.lopper.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.DatasetInfo;
import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.JobStatistics.LoadStatistics;
import com.google.cloud.bigquery.JobStatus;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.TableInfo;
import com.google.cloud.bigquery.TimePartitioning;
import com.google.cloud.bigquery.WriteChannelConfiguration;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class TablesTest extends WithSandbox {
  @Test
  void everyTypeComesBackExactlyAndIsSized() {
    client.run(
        """
        CREATE TABLE t (`select` INT64, `größe x` FLOAT64, n NUMERIC, b BIGNUMERIC, s STRING, y BYTES,
          d DATE, tm TIME, dt DATETIME, ts TIMESTAMP, j JSON, g GEOGRAPHY, i INTERVAL,
          a ARRAY<STRUCT<x BYTES, y ARRAY<BOOL>>>)""");
    Job load =
        client.load(
            "t",
            """
            {"SELECT": "-9223372036854775808", "größe x": "-Infinity", "n": "99999999999999999999999999999.999999999", \
            "b": "-1.00000000000000000000000000000000000001", "s": "é'\\u0000", "y": "AP8=", "d": "0001-01-01", \
            "tm": "23:59:59.000001", "dt": "9999-12-31 23:59:59", "ts": "1970-01-01T00:59:59.5+01:00", \
            "j": {"b": [1.5, null], "a": "x"}, "g": "point (1.0 2)", "i": "P-1Y-2M3DT-4H-5M-6.5S", "a": [{"x": "AA==", "y": [true]}, {}]}
            {}""");

    assertThat(load.getStatus().getError()).isNull();
    assertThat(client.rows("SELECT * REPLACE (UNIX_MICROS(ts) AS ts) FROM t ORDER BY s DESC"))
        .containsExactly(
            "-9223372036854775808|-Infinity|99999999999999999999999999999.999999999"
                + "|-1.00000000000000000000000000000000000001|é'\0|AP8=|0001-01-01|23:59:59.000001"
                + "|9999-12-31T23:59:59|-500000|{\"a\":\"x\",\"b\":[1.5,null]}|POINT(1 2)"
                + "|-1-2 3 -4:5:6.500|[[AA==,[true]],[null,[]]]",
            "null|".repeat(13) + "[]");
    assertThat(client.bigQuery.getTable(client.table("t")).getNumBytes())
        .isEqualTo(6 * 8 + 16 + 32 + 6 + 4 + 11 + 40 + 16 + 4);
  }

  @Test
  void aLoadTakesAnIntervalOnlyInIso8601AndNoRange() {
    client.run("CREATE TABLE t (i ARRAY<INTERVAL>, s STRUCT<r RANGE<DATE>>)");

    assertThat(client.load("t", "{\"i\": [\"1-2 3 4:5:6\"]}").getStatus().getError().getReason())
        .isEqualTo("invalid");
    assertThat(
            client
                .load("t", "{\"s\": {\"r\": {\"start\": \"2026-01-01\"}}}")
                .getStatus()
                .getError()
                .getReason())
        .isEqualTo("internalError");
  }

  @Test
  void oneBadValueFailsTheWholeLoad() {
    client.run("CREATE TABLE t (k INT64 NOT NULL, s STRING(2), n NUMERIC(3, 1), g GEOGRAPHY)");
    for (String bad :
        List.of(
            "\"s\": \"abc\"",
            "\"n\": 99.95",
            "\"g\": \"POINT(1)\"",
            "\"other\": 1",
            "\"k\": 1.5")) {
      assertThat(
              client
                  .load("t", "{\"k\": 1}\n{\"k\": 2, " + bad + "}")
                  .getStatus()
                  .getError()
                  .getReason())
          .as(bad)
          .isEqualTo("invalid");
    }
    assertThat(client.load("missing", "{}").getStatus().getError().getReason())
        .isEqualTo("notFound");
    assertThat(client.rows("SELECT COUNT(*) FROM t")).containsExactly("0");
  }

  @Test
  void loadsInChunksRenamesAndPages() {
    client.run("CREATE TABLE t AS SELECT 0 AS k");
    Job load =
        client.load(
            Client.newJobId(),
            client
                .loadInto("t")
                .setWriteDisposition(JobInfo.WriteDisposition.WRITE_TRUNCATE)
                .build(),
            ("{\"k\": 1}" + " ".repeat(400) + "\n").repeat(2_000).getBytes(UTF_8));
    client.run("CREATE TABLE u AS SELECT * FROM t");
    client.run("ALTER TABLE u RENAME TO T");

    assertThat(load.<LoadStatistics>getStatistics().getOutputRows()).isEqualTo(2_000);
    assertThat(
            client
                .bigQuery
                .listTableData(client.table("T"), BigQuery.TableDataListOption.pageSize(750))
                .streamAll()
                .count())
        .isEqualTo(2_000);
    assertThat(
            client
                .bigQuery
                .listTables(client.dataset)
                .streamAll()
                .map(table -> table.getTableId().getTable()))
        .containsExactly("T", "t");
  }

  @Test
  void aFailedLoadNamesTheBadValueOnlyAmongItsOtherErrors() {
    client.run("CREATE TABLE t (k INT64)");
    JobStatus status = client.load("t", "{\"k\": \"seven\"}").getStatus();
    assertThat(status.getError().getMessage()).contains("errors[]").doesNotContain("seven");
    assertThat(status.getExecutionErrors().get(1).getMessage()).contains("seven", "Field: k");
  }

  @Test
  void aTableWithAPrimaryKeyCannotBeRenamed() {
    client.run("CREATE TABLE t (k INT64, PRIMARY KEY (k) NOT ENFORCED)");
    assertThat(client.failure("ALTER TABLE t RENAME TO u").getMessage()).contains("primary key");
    client.run("ALTER TABLE t DROP PRIMARY KEY");
    client.run("ALTER TABLE t RENAME TO u");
    assertThat(client.rows("SELECT COUNT(*) FROM u")).containsExactly("0");
  }

  @Test
  void aRenamedTableTakesItsDatasetsExpiryFromWhenItWasCreated() {
    client.run("CREATE TABLE t (k INT64)");
    long created = client.bigQuery.getTable(client.table("t")).getCreationTime();
    client.bigQuery.update(
        DatasetInfo.newBuilder(client.dataset).setDefaultTableLifetime(3_600_000L).build());
    client.run("ALTER TABLE t RENAME TO u");
    assertThat(client.bigQuery.getTable(client.table("u")).getExpirationTime())
        .isEqualTo(created + 3_600_000);
  }

  @Test
  void aDefinitionThatBigQueryRefusesIsRefused() {
    IntFunction<String> nested =
        levels ->
            "CREATE TABLE t (s " + "STRUCT<s ".repeat(levels) + "INT64" + ">".repeat(levels) + ")";
    assertThat(client.failure("CREATE TABLE t (f FLOAT64) CLUSTER BY f").getMessage())
        .contains("not supported for clustering");
    assertThat(client.failure(nested.apply(16)).getMessage()).contains("allowed 15 levels");
    client.run(nested.apply(15));
  }

  @Test
  void aGzippedLoadIntoAnEmptyTableRunsOnce() throws IOException {
    client.run("CREATE TABLE t (k INT64)");
    ByteArrayOutputStream gzipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(gzipped)) {
      out.write("{\"k\": 1}".getBytes(UTF_8));
    }
    byte[] data = gzipped.toByteArray();
    WriteChannelConfiguration ifEmpty =
        client.loadInto("t").setWriteDisposition(JobInfo.WriteDisposition.WRITE_EMPTY).build();
    JobId id = client.load(Client.newJobId(), ifEmpty, data).getJobId();

    assertThatThrownBy(() -> client.load(id, ifEmpty, data))
        .hasMessageContaining("Already Exists: Job");
    assertThat(client.load(Client.newJobId(), ifEmpty, data).getStatus().getError().getReason())
        .isEqualTo("duplicate");
    assertThat(client.rows("SELECT k FROM t")).containsExactly("1");
  }

  @Test
  void aPatchAddsColumnsAndExpiresTheTable() {
    Field key = Field.of("k", StandardSQLTypeName.INT64);
    StandardTableDefinition definition =
        StandardTableDefinition.newBuilder()
            .setSchema(Schema.of(key))
            .setTimePartitioning(TimePartitioning.of(TimePartitioning.Type.DAY))
            .build();
    client.bigQuery.create(TableInfo.of(client.table("t"), definition));
    client.run("INSERT t (_PARTITIONTIME, k) VALUES ('2026-01-01', 1)");
    Field added = Field.of("v", StandardSQLTypeName.STRING);

    client.bigQuery.update(
        TableInfo.of(client.table("t"), StandardTableDefinition.of(Schema.of(key, added))));
    client.run("UPDATE t SET v = 'x' WHERE _PARTITIONDATE = '2026-01-01'");

    assertThat(client.rows("SELECT *, DATE(_PARTITIONTIME) FROM t"))
        .containsExactly("1|x|2026-01-01");
    assertThatThrownBy(() -> client.bigQuery.update(TableInfo.of(client.table("t"), definition)))
        .hasMessageContaining("Field v is missing");
    client.bigQuery.update(
        client.bigQuery.getTable(client.table("t")).toBuilder().setExpirationTime(1L).build());
    assertThat(client.bigQuery.getTable(client.table("t"))).isNull();
  }

  @Test
  void rowsWrittenToAnExpiredPartitionVanish() {
    client.run(
        "CREATE TABLE t (k INT64, x INT64, p DATE) PARTITION BY p OPTIONS (partition_expiration_days = 3)");
    assertThat(
            client
                .run("INSERT t VALUES (1, 0, '2020-01-01'), (2, 0, CURRENT_DATE()), (3, 0, NULL)")
                .getNumDmlAffectedRows())
        .isEqualTo(3);
    client.run("ALTER TABLE t DROP COLUMN x");
    assertThat(client.rows("SELECT * EXCEPT (p) FROM t ORDER BY k")).containsExactly("2", "3");
  }
}
