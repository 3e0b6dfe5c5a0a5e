package dev.lopper.bigquery;

import dev.lopper.bigquery.sql.Sql;
import dev.lopper.schema.Column;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.support.RefusedException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/**
 * Tries, free of charge, each thing that a flush needs, and names the permission that is missing.
 */
@Service
public class ConnectionCheck {
  private static final Pattern PERMISSION = Pattern.compile("bigquery\\.[a-z]+s\\.[a-zA-Z]+");
  private static final List<String> ON_TABLES =
      List.of(
          "bigquery.tables.get",
          "bigquery.tables.getData",
          "bigquery.tables.update",
          "bigquery.tables.updateData");

  /** One thing that was tried. */
  public record Check(String name, boolean ok, List<String> missingPermissions, String message) {}

  /** Everything that was tried; {@code ok} if it all worked. */
  public record Report(boolean ok, List<Check> checks) {}

  private final DestinationClients destinationClients;
  private final Clock clock;

  ConnectionCheck(DestinationClients destinationClients, Clock clock) {
    this.destinationClients = destinationClients;
    this.clock = clock;
  }

  /** Tests the project, the staging dataset, and a target dataset if one is given. */
  public Report run(String destination, @Nullable String dataset) {
    if (dataset != null && !ResourceNames.dataset(dataset)) {
      throw RefusedException.invalid(
          "dataset", "A dataset's name has only letters, digits and '_'.");
    }
    List<Check> checks = new ArrayList<>();
    checks.add(
        attempt(
            "Run jobs",
            "bigquery.jobs.create",
            () -> destinationClients.open(destination).jobs().dryRun("SELECT 1")));
    Check first = checks.get(0);
    if (first.ok() || !first.missingPermissions().isEmpty()) {
      DestinationClient client =
          destinationClients.open(destination).labelled(null, "connection_test");
      checks.add(attempt("List datasets", "bigquery.datasets.get", client.catalog()::datasets));
      Stream.of(dataset, client.destination().stagingDataset())
          .filter(Objects::nonNull)
          .distinct()
          .forEach(
              name -> checks.addAll(tryDataset(client, Objects.requireNonNull(name), first.ok())));
    }
    return new Report(checks.stream().allMatch(Check::ok), checks);
  }

  private List<Check> tryDataset(DestinationClient client, String dataset, boolean runsJobs) {
    Catalog catalog = client.catalog();
    Check located =
        attempt("Find " + dataset, "bigquery.datasets.get", () -> locate(client, dataset));
    if (!located.ok()) {
      return List.of(located);
    }
    TableName probe = client.table(dataset, Column.OWN_PREFIX + "probe_" + UUID.randomUUID());
    TableDefinition definition =
        TableDefinition.unpartitioned(probe, List.of(Column.of("probe", Type.INT64)));
    Check created =
        attempt(
            "Create tables in " + dataset,
            "bigquery.tables.create",
            () -> catalog.createExpiring(definition, clock.instant().plus(Duration.ofHours(1))));
    if (!created.ok()) {
      return List.of(located, created);
    }
    return List.of(
        located,
        created,
        attempt(
            "Read and write in " + dataset,
            ON_TABLES.get(0),
            () -> {
              requirePermissions(catalog, probe);
              if (runsJobs) {
                insertInto(client, probe);
              }
            }),
        attempt("Drop tables in " + dataset, "bigquery.tables.delete", () -> catalog.drop(probe)));
  }

  private static void locate(DestinationClient client, String dataset) {
    Optional<String> location = client.catalog().locationOf(dataset);
    String expected = client.destination().location();
    if (location.filter(expected::equalsIgnoreCase).isEmpty()) {
      throw new BigQueryFailureException(
          FailureKind.NOT_FOUND,
          location
              .map(actual -> "The dataset is in " + actual + ", but the destination in " + expected)
              .orElse("There is no dataset " + dataset + " yet"));
    }
  }

  private static void requirePermissions(Catalog catalog, TableName table) {
    List<String> lacking = catalog.lacking(table, ON_TABLES);
    if (!lacking.isEmpty()) {
      throw new BigQueryFailureException(FailureKind.DENIED, String.join(" ", lacking));
    }
  }

  /** A project without billing runs no DML. Inserting constants reads nothing, and so is free. */
  private static void insertInto(DestinationClient client, TableName probe) {
    client
        .jobs()
        .runFree("lopper_probe_", "INSERT INTO " + Sql.name(probe) + " (probe) VALUES (1)");
  }

  private static Check attempt(String name, String likelyPermission, Runnable action) {
    try {
      action.run();
      return new Check(name, true, List.of(), "Works.");
    } catch (BigQueryFailureException failure) {
      if (!failure.lacksRole()) {
        return new Check(name, false, List.of(), failure.explanation());
      }
      Matcher named = PERMISSION.matcher(failure.detail());
      List<String> missing = named.results().map(match -> match.group()).distinct().toList();
      return missing.isEmpty()
          ? new Check(name, false, List.of(likelyPermission), failure.explanation())
          : new Check(
              name,
              false,
              missing,
              "Missing " + String.join(", ", missing) + ". " + FailureKind.DENIED.advice());
    }
  }
}
