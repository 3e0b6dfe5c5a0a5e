package dev.lopper.insight.check;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.Pricing;
import dev.lopper.bigquery.ResourceNames;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.support.RefusedException;
import java.time.Clock;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.stereotype.Service;

/** Prices and reviews a user's SQL. BigQuery is only ever asked for a dry run of it. */
@Service
public class QueryCheck {
  private static final int MAX_SQL_LENGTH = 250_000;
  private static final int MAX_BRACKET_DEPTH = 200;

  private static final Set<FailureKind> SQL_ERRORS =
      Set.of(FailureKind.INVALID, FailureKind.NOT_FOUND, FailureKind.DENIED);

  private final DestinationClients destinationClients;
  private final Clock clock;

  QueryCheck(DestinationClients destinationClients, Clock clock) {
    this.destinationClients = destinationClients;
    this.clock = clock;
  }

  /** Refuses SQL that BigQuery finds invalid. */
  public CheckResult check(String destinationName, String pasted) {
    DestinationClient client = destinationClients.open(destinationName);
    String sql = withinLimits(pasted);
    boolean modelled = client.destination().modelled();
    long bytes;
    try {
      bytes = client.jobs().dryRunForUser(sql);
    } catch (BigQueryFailureException failure) {
      if (!SQL_ERRORS.contains(failure.kind())) {
        throw failure;
      }
      if (!failure.detail().contains("partition elimination")) {
        throw RefusedException.invalid("sql", failure.detail());
      }
      return refused(review(client, sql), failure.detail(), modelled);
    }
    QueryReview review = review(client, sql);
    long billed = bytes == 0 ? 0 : Pricing.billed((double) bytes, Math.max(1, review.tables()));
    return new CheckResult(
        bytes,
        billed,
        Pricing.of(client.destination()).ofBytes(billed),
        modelled,
        review.findings(),
        null,
        review.unchecked());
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
                new QueryFinding(
                    QueryFinding.Code.NO_PARTITION_FILTER,
                    refusal + ". Compare that column, bare, with constants.",
                    null,
                    null,
                    null))
            : review.findings();
    return new CheckResult(null, null, null, modelled, findings, refusal, review.unchecked());
  }

  private QueryReview review(DestinationClient client, String sql) {
    return QueryReview.of(
        sql,
        client.destination().jobProject(),
        name -> find(client, name),
        LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC));
  }

  private static Optional<TableDefinition> find(DestinationClient client, TableName name) {
    if (!ResourceNames.project(name.project())
        || !ResourceNames.dataset(name.dataset())
        || !ResourceNames.table(name.table())) {
      return Optional.empty();
    }
    try {
      return client.catalog().find(name).map(LiveTable::definition);
    } catch (BigQueryFailureException failure) {
      if (!SQL_ERRORS.contains(failure.kind())) {
        throw failure;
      }
      return Optional.empty();
    }
  }
}
