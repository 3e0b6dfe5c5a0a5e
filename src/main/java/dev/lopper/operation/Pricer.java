package dev.lopper.operation;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Catalog;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.DryRun;
import dev.lopper.bigquery.Price;
import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableName;
import dev.lopper.source.SourceException;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.List;
import java.util.function.Function;
import org.springframework.stereotype.Service;

/** Looks at a target on a user's behalf, running nothing, and turns a failure into a refusal. */
@Service
public class Pricer {
  public static final String DRY_RUN = "A dry run of the statement.";

  /** Prices statements on a target as it is now. */
  public static final class Estimator {
    private final ReplicatedTable table;
    private final DestinationClient destinationClient;
    private final LiveTable live;
    private boolean bytesHidden;

    private Estimator(ReplicatedTable table, DestinationClient destinationClient, LiveTable live) {
      this.table = table;
      this.destinationClient = destinationClient;
      this.live = live;
    }

    public LiveTable live() {
      return live;
    }

    public Catalog catalog() {
      return destinationClient.catalog();
    }

    /** Where the bytes are hidden, the most that a read of the target can take. */
    public long dryRun(String sql) {
      DryRun run = destinationClient.jobs().estimate(sql);
      bytesHidden |= run.hidden();
      return run.hidden() ? live.bytes() : run.bytes();
    }

    public Price.Part dryRun(String what, String sql) {
      return Price.Part.of(what, dryRun(sql), 1, DRY_RUN);
    }

    public Price price(List<Price.Part> parts) {
      return Price.of(
          destinationClient.destination(),
          table.settings().maximumBytesBilled(),
          bytesHidden,
          parts);
    }
  }

  private final DestinationClients destinationClients;

  Pricer(DestinationClients destinationClients) {
    this.destinationClients = destinationClients;
  }

  public <T> T with(ReplicatedTable table, Function<Estimator, T> action) {
    TableSettings settings = table.settings();
    try {
      DestinationClient destinationClient =
          destinationClients.open(settings.destination()).labelled(table.name(), "estimate");
      TableName name = settings.targetIn(destinationClient);
      LiveTable live =
          destinationClient
              .catalog()
              .find(name)
              .orElseThrow(
                  () -> RefusedException.conflict(name + " does not exist at the moment."));
      List<Column> key = live.definition().columns().stream().filter(settings::inKey).toList();
      destinationClient.catalog().protection().requireFullAccess(name, key);
      return action.apply(new Estimator(table, destinationClient, live));
    } catch (BigQueryFailureException failure) {
      throw RefusedException.of(
          failure.kind().protective() ? Reason.CONFLICT : Reason.UPSTREAM,
          failure.kind().temporary() ? failure.detail() + " Try again." : failure.explanation());
    } catch (SourceException failure) {
      throw RefusedException.of(Reason.UPSTREAM, failure.explanation());
    }
  }
}
