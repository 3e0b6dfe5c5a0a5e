package dev.lopper.insight.check;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.DryRun;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.Pricing;
import dev.lopper.bigquery.QueryParameter;
import dev.lopper.bigquery.ResourceNames;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableName;
import dev.lopper.support.RefusedException;
import java.time.Clock;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.stereotype.Service;

/** Prices and reviews a user's SQL. BigQuery is only ever asked for a dry run of it. */
@Service
public class QueryCheck {
  private static final int MAX_SQL_LENGTH = 250_000;
  private static final int MAX_BRACKET_DEPTH = 200;
  private static final int MAX_PRICED_REWRITES = 10;

  private static final Set<FailureKind> SQL_ERRORS =
      Set.of(
          FailureKind.INVALID,
          FailureKind.NOT_FOUND,
          FailureKind.DENIED,
          FailureKind.TOO_MUCH_WORK);

  private final DestinationClients destinationClients;
  private final Clock clock;

  QueryCheck(DestinationClients destinationClients, Clock clock) {
    this.destinationClients = destinationClients;
    this.clock = clock;
  }

  /** Refuses SQL that BigQuery finds invalid. */
  public CheckResult check(String destinationName, String pasted, List<QueryParameter> parameters) {
    DestinationClient client = destinationClients.open(destinationName);
    String sql = withinLimits(pasted);
    QueryParameter.check(parameters);
    boolean modelled = client.destination().modelled();
    Map<TableName, Optional<LiveTable>> found = new HashMap<>();
    Function<TableName, Optional<LiveTable>> catalog =
        name -> found.computeIfAbsent(name, any -> find(client, name));
    DryRun run;
    try {
      run = client.jobs().dryRunForUser(sql, parameters);
    } catch (BigQueryFailureException failure) {
      if (!SQL_ERRORS.contains(failure.kind())) {
        throw failure;
      }
      if (!failure.detail().contains("partition elimination")) {
        throw RefusedException.invalid("sql", failure.detail());
      }
      return refused(
          review(client, sql, catalog, parameters, List.of()), failure.detail(), modelled);
    }
    Function<String, Optional<DryRun>> variants = variant -> tryDryRun(client, variant, parameters);
    List<LiveTable> tables =
        run.tables().stream().flatMap(name -> catalog.apply(name).stream()).toList();
    List<TableRead> reads =
        run.hidden()
            ? List.of()
            : new ShareMeter(
                    SqlText.of(sql),
                    client.destination().jobProject(),
                    run.bytes(),
                    tables,
                    variant -> variants.apply(variant).map(DryRun::bytes))
                .measure();
    QueryReview review = review(client, sql, catalog, parameters, reads);
    QueryEstimate estimate = run.hidden() ? null : estimate(client, run);
    List<QueryFinding> findings = new ArrayList<>();
    for (QueryFinding finding : review.findings()) {
      String rewritten = finding.rewrittenSql();
      // A dry run cannot evaluate a script's variable.
      findings.add(
          rewritten == null
                  || run.hidden()
                  || SqlText.of(rewritten).isScript()
                  || findings.size() >= MAX_PRICED_REWRITES
              ? finding
              : variants
                  .apply(rewritten)
                  .map(other -> finding.priced(estimate(client, other)))
                  .orElseGet(finding::withoutRewrite));
    }
    return new CheckResult(
        estimate == null ? null : estimate.bytesProcessed(),
        estimate == null ? null : estimate.bytesBilled(),
        estimate == null ? null : estimate.dollars(),
        modelled,
        findings,
        null,
        review.unchecked(),
        reads,
        notes(run, reads));
  }

  private static QueryEstimate estimate(DestinationClient client, DryRun run) {
    long billed = Pricing.billed((double) run.bytes(), Math.max(1, run.tables().size()));
    return new QueryEstimate(run.bytes(), billed, Pricing.of(client.destination()).ofBytes(billed));
  }

  private static List<String> notes(DryRun run, List<TableRead> reads) {
    List<String> notes = new ArrayList<>();
    if (run.hidden()) {
      notes.add("Row-level security hides this statement's bytes, so it has no price here.");
    } else if (run.bytes() == 0) {
      notes.add("This statement reads no bytes, so it bills nothing.");
    }
    reads.stream()
        .filter(read -> read.partitionColumn() == null)
        .forEach(
            read -> notes.add(read.table() + " has no partitions, so no filter can skip any."));
    return notes;
  }

  private static Optional<DryRun> tryDryRun(
      DestinationClient client, String sql, List<QueryParameter> parameters) {
    return unlessInvalid(() -> Optional.of(client.jobs().dryRunForUser(sql, parameters)));
  }

  private static String withinLimits(String pasted) {
    // A saved file may begin with a byte order mark.
    String sql = pasted.startsWith("\uFEFF") ? pasted.substring(1) : pasted;
    if (sql.isBlank()) {
      throw RefusedException.invalid("sql", "Give a SELECT or a MERGE to check.");
    }
    if (sql.length() > MAX_SQL_LENGTH) {
      throw RefusedException.invalid("sql", "The SQL may have 250,000 characters at most.");
    }
    if (SqlTokenizer.depth(sql) > MAX_BRACKET_DEPTH) {
      throw RefusedException.invalid(
          "sql", "The SQL may nest brackets " + MAX_BRACKET_DEPTH + " deep at most.");
    }
    return sql;
  }

  private static CheckResult refused(QueryReview review, String refusal, boolean modelled) {
    List<QueryFinding> findings =
        review.findings().isEmpty()
            ? List.of(
                QueryFinding.of(
                    QueryFinding.Code.NO_PARTITION_FILTER,
                    refusal + ". Compare that column, bare, with constants.",
                    null))
            : review.findings();
    return new CheckResult(
        null, null, null, modelled, findings, refusal, review.unchecked(), List.of(), List.of());
  }

  private QueryReview review(
      DestinationClient client,
      String sql,
      Function<TableName, Optional<LiveTable>> catalog,
      List<QueryParameter> parameters,
      List<TableRead> reads) {
    return QueryReview.of(
        sql,
        new QueryReview.Context(
            client.destination().jobProject(),
            name -> catalog.apply(name).map(LiveTable::definition),
            parameters,
            reads,
            LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC)));
  }

  private static Optional<LiveTable> find(DestinationClient client, TableName name) {
    if (!ResourceNames.project(name.project())
        || !ResourceNames.dataset(name.dataset())
        || !ResourceNames.table(name.table())) {
      return Optional.empty();
    }
    return unlessInvalid(() -> client.catalog().find(name));
  }

  private static <T> Optional<T> unlessInvalid(Supplier<Optional<T>> call) {
    try {
      return call.get();
    } catch (BigQueryFailureException failure) {
      if (!SQL_ERRORS.contains(failure.kind())) {
        throw failure;
      }
      return Optional.empty();
    }
  }
}
