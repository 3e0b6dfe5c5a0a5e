package dev.lopper.insight.waste;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.Jobs;
import dev.lopper.bigquery.Pricing;
import dev.lopper.bigquery.Quote;
import dev.lopper.bigquery.sql.InformationSchemaSql;
import dev.lopper.insight.FullScan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * Reads one destination's recent jobs, with one billed query, and looks at the most expensive
 * tables.
 */
record WasteSurveyor(DestinationClient client, int days) {
  private static final int MAX_TABLES = 200;
  private static final int CALLS_AT_ONCE = 8;

  Quote quote() {
    return Quote.of(client, sql(), jobProjects().size());
  }

  WasteSurvey survey(Instant now) {
    String jobId = "lopper_survey_" + UUID.randomUUID();
    Jobs jobs = client.jobs();
    JobStats stats = jobs.awaitSuccess(jobId, jobs.query(jobId, sql(), null), "Try fewer days.");
    List<MergeSpend> spends = new ArrayList<>();
    jobs.read(jobId, InformationSchemaSql.MERGE_SPEND_COLUMNS, r -> spends.add(MergeSpend.of(r)));
    Destination destination = client.destination();
    return new WasteSurvey(
        destination.project(),
        destination.location(),
        now,
        days,
        stats.bytesBilled(),
        diagnoseAll(spends));
  }

  private List<String> jobProjects() {
    Destination destination = client.destination();
    return Stream.of(destination.project(), destination.jobProject()).distinct().toList();
  }

  private String sql() {
    Destination destination = client.destination();
    return InformationSchemaSql.mergeSpend(
        destination.project(),
        jobProjects(),
        destination.location(),
        days,
        !Pricing.of(destination).onDemand(),
        MAX_TABLES);
  }

  private List<WasteSurvey.Entry> diagnoseAll(List<MergeSpend> spends) {
    ExecutorService callers = Executors.newFixedThreadPool(CALLS_AT_ONCE);
    try {
      List<CompletableFuture<WasteSurvey.Entry>> entries =
          spends.stream()
              .map(
                  spend ->
                      CompletableFuture.supplyAsync(
                          () -> new WasteSurvey.Entry(spend, diagnose(spend)), callers))
              .toList();
      return entries.stream().map(CompletableFuture::join).toList();
    } finally {
      callers.shutdownNow();
    }
  }

  private WasteDiagnosis diagnose(MergeSpend spend) {
    try {
      return client
          .catalog()
          .find(client.table(spend.dataset(), spend.table()))
          .map(live -> WasteDiagnosis.of(spend, live, FullScan.bytes(client, live, List.of())))
          .orElseGet(() -> WasteDiagnosis.unknown(spend));
    } catch (BigQueryFailureException unreadable) {
      return WasteDiagnosis.unknown(spend);
    }
  }
}
