package dev.lopper.insight.assumption;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.Pricing;
import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.ScratchDataset.Sent;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Provokes the errors whose reason codes Google does not document, and loads doubtful values. */
final class ErrorAssumptions {
  /** More than may queue for one table, and than may start in ten seconds. */
  private static final int BURST = 30;

  private static final String BY_DAY = "CREATE TABLE $T (p DATE) PARTITION BY p";
  private static final String ONE_ROW = "CREATE TABLE $T AS SELECT 0 AS v";
  private static final String WRONG_ADVICE =
      "A table that meets the limit is held with the wrong advice.";
  private static final Columns TEXT = Columns.of(List.of(Column.of("v", Type.STRING)));

  private ErrorAssumptions() {}

  static List<Assumption> all() {
    return List.of(
        new Assumption(
            "job_partition_limit",
            "Lopper recognises the error for 4,001 partitions in a job",
            "A merge over that limit holds its table, and is not split.",
            2,
            ErrorAssumptions::jobPartitionLimit),
        new Assumption(
            "table_partition_limit",
            "Lopper recognises the error for 10,001 partitions in a table",
            WRONG_ADVICE,
            4,
            ErrorAssumptions::tablePartitionLimit),
        new Assumption(
            "bytes_billed_limit",
            "A statement over maximumBytesBilled is refused, with an error that Lopper recognises",
            "The limit is not kept, or its hold gives the wrong advice.",
            2,
            ErrorAssumptions::bytesBilledLimit),
        new Assumption(
            "sql_length_limit",
            "A statement of over 1 MB is refused",
            "Lopper refuses statements that BigQuery would run.",
            1,
            ErrorAssumptions::sqlLengthLimit),
        new Assumption(
            "dml_burst_is_retried",
            "Too many DML statements at once fail only with errors that Lopper retries",
            "A table is held where it could have waited.",
            1 + BURST,
            ErrorAssumptions::burst),
        note(
            "json_null_in_load",
            "How a load reads null in a JSON column",
            "JSON",
            "null",
            "IF(v IS NULL, 'SQL NULL', 'JSON null')"),
        note(
            "numeric_scale_in_load",
            "How a load reads a NUMERIC with ten decimals",
            "NUMERIC",
            "\"0.1234567895\"",
            "CAST(v AS STRING)"));
  }

  private static Observation jobPartitionLimit(Probe probe) {
    probe.run(BY_DAY);
    return expect(FailureKind.TOO_MANY_MODIFIED, probe.attempt(days(0, 4000)));
  }

  private static Observation tablePartitionLimit(Probe probe) {
    probe.run(BY_DAY);
    probe.run(days(1, 4000));
    probe.run(days(4001, 8000));
    return expect(FailureKind.PARTITION_LIMIT, probe.attempt(days(8001, 10_001)));
  }

  private static String days(int first, int last) {
    return "INSERT INTO $T (p) SELECT DATE_FROM_UNIX_DATE(n) FROM UNNEST(GENERATE_ARRAY(%s, %s)) AS n"
        .formatted(first, last);
  }

  private static Observation bytesBilledLimit(Probe probe) {
    if (!Pricing.of(probe.client().destination()).onDemand()) {
      return Observation.notChecked("the destination does not pay by bytes");
    }
    probe.run(ONE_ROW);
    return expect(FailureKind.BYTES_LIMIT, probe.attempt("SELECT MAX(v) FROM $T", Pricing.MIB));
  }

  private static Observation sqlLengthLimit(Probe probe) {
    return expect(
        FailureKind.INVALID, probe.attempt("SELECT 1" + " ".repeat((int) Pricing.MIB) + "AS one"));
  }

  /** An error that Lopper does not recognise is INVALID. Any other kind has another cause. */
  private static Observation expect(FailureKind expected, Sent job) {
    BigQueryFailureException failure = job.status().failure();
    if (failure == null) {
      return Observation.of(false, "no error");
    }
    if (failure.kind() == expected) {
      return Observation.ofFailure(AssumptionVerdict.HOLDS, job);
    }
    return Observation.ofFailure(
        failure.kind() == FailureKind.INVALID
            ? AssumptionVerdict.FAILS
            : AssumptionVerdict.INCONCLUSIVE,
        job);
  }

  private static Observation burst(Probe probe) {
    probe.run(ONE_ROW);
    Observation observation =
        new Observation(
            AssumptionVerdict.INCONCLUSIVE, "none of " + BURST + " statements failed", null);
    for (Sent job : probe.attemptAtOnce("UPDATE $T SET v = v + 1 WHERE TRUE", BURST)) {
      BigQueryFailureException failure = job.status().failure();
      if (failure != null && !failure.kind().temporary()) {
        return Observation.ofFailure(AssumptionVerdict.FAILS, job);
      }
      if (failure != null && failure.kind() != FailureKind.UNAVAILABLE) {
        observation = Observation.ofFailure(AssumptionVerdict.HOLDS, job);
      }
    }
    return observation;
  }

  private static Assumption note(
      String id, String question, String type, String value, String reading) {
    return new Assumption(
        id,
        question,
        "Nothing, since Lopper sends no such value.",
        2,
        probe -> {
          probe.run("CREATE TABLE $T (v " + type + ")");
          Sent load =
              probe.load(
                  probe.table(), ("{\"v\": " + value + "}\n").getBytes(StandardCharsets.UTF_8));
          BigQueryFailureException failure = load.status().failure();
          if (failure != null && failure.kind() == FailureKind.INVALID) {
            return Observation.ofFailure(AssumptionVerdict.NOTED, load);
          }
          Probe.succeeded(load);
          String read =
              probe.query("SELECT IFNULL(" + reading + ", 'NULL') AS v FROM $T", TEXT).stream()
                  .findFirst()
                  .map(row -> new ResultCells(row).text("v"))
                  .orElseThrow(() -> Probe.undecided("the load wrote no row"));
          return new Observation(AssumptionVerdict.NOTED, "read as " + read, null);
        });
  }
}
