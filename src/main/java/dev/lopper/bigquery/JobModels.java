package dev.lopper.bigquery;

import static dev.lopper.bigquery.TableModels.orZero;
import static java.util.Objects.requireNonNullElse;

import com.google.api.services.bigquery.model.DmlStatistics;
import com.google.api.services.bigquery.model.ErrorProto;
import com.google.api.services.bigquery.model.Job;
import com.google.api.services.bigquery.model.JobConfiguration;
import com.google.api.services.bigquery.model.JobConfigurationQuery;
import com.google.api.services.bigquery.model.JobStatistics;
import com.google.api.services.bigquery.model.JobStatistics2;
import com.google.api.services.bigquery.model.TableReference;
import dev.lopper.schema.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the REST model of a job, any part of which may be absent. */
final class JobModels {
  private JobModels() {}

  static JobStatus status(Job job) {
    var status = job.getStatus();
    if (status == null || !"DONE".equals(status.getState())) {
      return JobStatus.RUNNING;
    }
    ErrorProto error = status.getErrorResult();
    JobStatistics statistics = requireNonNullElse(job.getStatistics(), new JobStatistics());
    JobStats figures = figures(statistics);
    return new JobStatus(
        true,
        figures,
        error == null
            ? masking(statistics)
            : failure(error, requireNonNullElse(status.getErrors(), List.of())),
        error == null ? commit(job, statistics, figures) : null,
        statistics.getEndTime() == null ? null : Instant.ofEpochMilli(statistics.getEndTime()));
  }

  private static @Nullable JobCommit commit(Job job, JobStatistics statistics, JobStats figures) {
    if (statistics.getQuery() == null
        || figures.affected() == 0
        || statistics.getStartTime() == null
        || statistics.getEndTime() == null) {
      return null;
    }
    return new JobCommit(
        Optional.ofNullable(job.getConfiguration())
            .map(JobConfiguration::getQuery)
            .map(JobConfigurationQuery::getDestinationTable)
            .map(TableReference::getTableId)
            .orElse(null),
        Instant.ofEpochMilli(statistics.getStartTime()),
        Instant.ofEpochMilli(statistics.getEndTime()),
        figures.affected() > figures.deleted());
  }

  /** Access can be withdrawn after it was checked, and a masked result must never be used. */
  private static @Nullable BigQueryFailureException masking(JobStatistics statistics) {
    boolean masked =
        statistics.getDataMaskingStatistics() != null
            && Objects.equals(statistics.getDataMaskingStatistics().getDataMaskingApplied(), true);
    // A dry run has no start, and a write that succeeded must not be taken for one that did not.
    return masked
            && statistics.getStartTime() != null
            && statistics.getQuery() != null
            && "SELECT".equals(statistics.getQuery().getStatementType())
        ? new BigQueryFailureException(
            FailureKind.PARTIAL_ACCESS, "BigQuery masked what a query read.")
        : null;
  }

  private static BigQueryFailureException failure(ErrorProto error, List<ErrorProto> details) {
    String summary = requireNonNullElse(error.getMessage(), "The job failed.");
    FailureKind kind = FailureKind.ofJob(requireNonNullElse(error.getReason(), ""), summary);
    // A failed load says only that it met "too many errors". The details name field and value.
    String causes =
        details.stream()
            .map(ErrorProto::getMessage)
            .filter(Objects::nonNull)
            .filter(message -> !message.contains("encountered too many errors, giving up"))
            .distinct()
            .collect(Collectors.joining(" "));
    return BigQueryFailureException.ofJob(
        kind, summary.contains("errors[]") && !causes.isEmpty() ? causes : summary);
  }

  private static JobStats figures(JobStatistics statistics) {
    JobStatistics2 query = requireNonNullElse(statistics.getQuery(), new JobStatistics2());
    DmlStatistics counts = requireNonNullElse(query.getDmlStats(), new DmlStatistics());
    Long slotMillis = statistics.getTotalSlotMs();
    return new JobStats(
        orZero(query.getTotalBytesProcessed()),
        orZero(query.getTotalBytesBilled()),
        orZero(slotMillis != null ? slotMillis : query.getTotalSlotMs()),
        statistics.getStartTime() == null || statistics.getEndTime() == null
            ? 0
            : statistics.getEndTime() - statistics.getStartTime(),
        orZero(query.getTotalPartitionsProcessed()),
        orZero(
            statistics.getLoad() != null
                ? statistics.getLoad().getOutputRows()
                : query.getNumDmlAffectedRows()),
        orZero(counts.getInsertedRowCount()),
        orZero(counts.getUpdatedRowCount()),
        orZero(counts.getDeletedRowCount()),
        statistics.getRowLevelSecurityStatistics() != null
            && Objects.equals(
                statistics.getRowLevelSecurityStatistics().getRowLevelSecurityApplied(), true)
            && orZero(query.getTotalBytesProcessed()) == 0);
  }

  static List<TableName> referencedTables(Job job) {
    return Optional.ofNullable(job.getStatistics())
        .map(JobStatistics::getQuery)
        .map(JobStatistics2::getReferencedTables)
        .orElse(List.of())
        .stream()
        .map(table -> new TableName(table.getProjectId(), table.getDatasetId(), table.getTableId()))
        .distinct()
        .toList();
  }
}
