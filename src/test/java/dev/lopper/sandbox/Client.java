package dev.lopper.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.NoCredentials;
import com.google.cloud.ServiceOptions;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryError;
import com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.bigquery.DatasetInfo;
import com.google.cloud.bigquery.FieldValue;
import com.google.cloud.bigquery.FormatOptions;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.JobStatistics.QueryStatistics;
import com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.bigquery.Range;
import com.google.cloud.bigquery.TableDataWriteChannel;
import com.google.cloud.bigquery.TableId;
import com.google.cloud.bigquery.WriteChannelConfiguration;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.awaitility.Awaitility;

/** Google's client, working in a dataset of its own. */
final class Client {
  static final String PROJECT = "test-project";

  final BigQuery bigQuery;
  final String dataset;

  Client(URI sandbox, String dataset) {
    this.dataset = dataset;
    this.bigQuery =
        BigQueryOptions.newBuilder()
            .setProjectId(PROJECT)
            .setCredentials(NoCredentials.getInstance())
            .setHost(sandbox.toString())
            .setRetrySettings(ServiceOptions.getNoRetrySettings())
            .build()
            .getService();
  }

  static Client inNewDataset(URI sandbox) {
    Client client = new Client(sandbox, "d" + UUID.randomUUID().toString().replace("-", ""));
    client.bigQuery.create(DatasetInfo.of(client.dataset));
    return client;
  }

  static JobId newJobId() {
    return JobId.newBuilder().setProject(PROJECT).setLocation("US").setRandomJob().build();
  }

  TableId table(String name) {
    return TableId.of(PROJECT, dataset, name);
  }

  QueryJobConfiguration.Builder query(String sql) {
    return QueryJobConfiguration.newBuilder(sql).setDefaultDataset(dataset);
  }

  Job start(JobId id, String sql) {
    return bigQuery.create(JobInfo.of(id, query(sql).build()));
  }

  Job finished(JobId id) {
    return Awaitility.await()
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .until(() -> bigQuery.getJob(id), job -> job.getStatus().getState().name().equals("DONE"));
  }

  QueryStatistics run(String sql) {
    Job job = finished(start(newJobId(), sql).getJobId());
    assertThat(job.getStatus().getError()).as("the error of %.300s", sql).isNull();
    return job.getStatistics();
  }

  QueryStatistics dryRun(String sql) {
    return bigQuery.create(JobInfo.of(query(sql).setDryRun(true).build())).getStatistics();
  }

  /** The error of a statement that must fail; ZetaSQL is not asked about it. */
  BigQueryError failure(String sql) {
    JobId id = newJobId();
    bigQuery.create(JobInfo.of(id, query(sql).setLabels(Map.of("oracle", "skip")).build()));
    BigQueryError error = finished(id).getStatus().getError();
    assertThat(error).as("the error of %.300s", sql).isNotNull();
    return error;
  }

  /** Each row as its values with bars between them. */
  List<String> rows(String sql) {
    return rows(query(sql).build());
  }

  List<String> rows(QueryJobConfiguration query) {
    try {
      return bigQuery
          .query(query)
          .streamAll()
          .map(row -> row.stream().map(Client::text).collect(joining("|")))
          .toList();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String text(FieldValue value) {
    if (value.getValue() instanceof Range range) {
      return text(range.getStart()) + ".." + text(range.getEnd());
    }
    return value.getValue() instanceof List<?> parts
        ? parts.stream().map(part -> text((FieldValue) part)).collect(joining(",", "[", "]"))
        : String.valueOf(value.getValue());
  }

  WriteChannelConfiguration.Builder loadInto(String table) {
    return WriteChannelConfiguration.newBuilder(table(table), FormatOptions.json())
        .setCreateDisposition(JobInfo.CreateDisposition.CREATE_NEVER);
  }

  Job load(String table, String lines) {
    return load(newJobId(), loadInto(table).build(), lines.getBytes(UTF_8));
  }

  Job load(JobId id, WriteChannelConfiguration configuration, byte[] data) {
    try (TableDataWriteChannel channel = bigQuery.writer(id, configuration)) {
      channel.setChunkSize(1 << 18);
      for (int at = 0; at < data.length; at += 100_001) {
        channel.write(ByteBuffer.wrap(data, at, Math.min(100_001, data.length - at)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return finished(id);
  }
}
