package dev.lopper.insight.waste;

import dev.lopper.access.AuditLog;
import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.Destinations;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.Pricing;
import dev.lopper.bigquery.Quote;
import dev.lopper.support.RefusedException;
import dev.lopper.support.StoredJson;
import java.time.Clock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Keeps each destination's last survey, so that only asking for a new one is billed. */
@Service
public class WasteSurveys {
  /** As far back as BigQuery keeps jobs. */
  private static final int MAX_DAYS = 180;

  private static final String PERMISSION_HINT =
      " Reading every user's jobs takes roles/bigquery.resourceViewer on the project.";

  private final JdbcClient jdbc;
  private final Destinations destinations;
  private final DestinationClients destinationClients;
  private final AuditLog audit;
  private final Clock clock;

  WasteSurveys(
      JdbcClient jdbc,
      Destinations destinations,
      DestinationClients destinationClients,
      AuditLog audit,
      Clock clock) {
    this.jdbc = jdbc;
    this.destinations = destinations;
    this.destinationClients = destinationClients;
    this.audit = audit;
    this.clock = clock;
  }

  /** The last survey, and the price of a new one over so many days. It bills nothing. */
  public WasteReport report(String destinationName, int days) {
    Destination destination = destinations.get(destinationName);
    Optional<WasteSurvey> survey = stored(destination);
    return new WasteReport(
        destination.name(),
        destination.modelled(),
        survey.map(WasteSurvey::takenAt).orElse(null),
        survey.map(WasteSurvey::days).orElse(null),
        survey.map(found -> ranked(destination, found)).orElse(List.of()),
        quote(destinationName, days));
  }

  /** Runs the billed query. */
  public void refresh(String destinationName, int days) {
    WasteSurvey survey;
    try {
      survey = surveyor(destinationName, days).survey(clock.instant());
    } catch (BigQueryFailureException failure) {
      throw failure.kind() == FailureKind.DENIED
          ? new BigQueryFailureException(FailureKind.DENIED, failure.detail() + PERMISSION_HINT)
          : failure;
    }
    jdbc.sql(
            "INSERT INTO waste_survey VALUES (?, ?)"
                + " ON CONFLICT (destination) DO UPDATE SET content = excluded.content")
        .params(destinationName, StoredJson.write(survey))
        .update();
    audit.record(
        "survey",
        "destination",
        destinationName,
        null,
        Map.of("days", days, "bytesBilled", survey.bytesBilled()));
  }

  private Quote quote(String destinationName, int days) {
    try {
      return surveyor(destinationName, days).quote();
    } catch (BigQueryFailureException unopened) {
      return new Quote("", null, null, unopened.detail(), false);
    }
  }

  private WasteSurveyor surveyor(String destinationName, int days) {
    if (days < 1 || days > MAX_DAYS) {
      throw RefusedException.invalid("days", "Ask for 1 to " + MAX_DAYS + " days.");
    }
    return new WasteSurveyor(
        destinationClients.open(destinationName).labelled(null, "waste_survey"), days);
  }

  private Optional<WasteSurvey> stored(Destination destination) {
    return jdbc.sql("SELECT content FROM waste_survey WHERE destination = ?")
        .param(destination.name())
        .query((row, index) -> StoredJson.read(row.getString(1), WasteSurvey.class))
        .optional()
        .filter(survey -> survey.project().equals(destination.project()))
        .filter(survey -> survey.location().equals(destination.location()));
  }

  private List<WasteReport.Item> ranked(Destination destination, WasteSurvey survey) {
    Pricing pricing = Pricing.of(destination);
    Map<List<String>, String> managed = managedTables(destination);
    return survey.entries().stream()
        .map(
            entry -> {
              MergeSpend spend = entry.spend();
              return new WasteReport.Item(
                  spend.dataset(),
                  spend.table(),
                  spend.merges(),
                  spend.lopperMerges(),
                  spend.bytesBilled(),
                  spend.slotMillis(),
                  pricing.dollars(spend.bytesBilled(), spend.slotMillis()),
                  entry.diagnosis(),
                  pricing.ofBytes(entry.diagnosis().likelySavedBytes()),
                  managed.get(List.of(spend.dataset(), spend.table())));
            })
        .sorted(Comparator.comparingDouble(item -> -item.dollars()))
        .toList();
  }

  private Map<List<String>, String> managedTables(Destination destination) {
    Map<List<String>, String> names = new HashMap<>();
    RowCallbackHandler reader =
        row -> names.put(List.of(row.getString(1), row.getString(2)), row.getString(3));
    jdbc.sql(
            "SELECT t.dataset, t.table_name, t.name FROM replicated_table t"
                + " JOIN destination d ON d.name = t.destination WHERE d.project = ?")
        .param(destination.project())
        .query(reader);
    return names;
  }
}
