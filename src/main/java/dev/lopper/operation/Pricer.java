package dev.lopper.operation;

import dev.lopper.api.Refusal;
import dev.lopper.bigquery.BigQueryFailure;
import dev.lopper.bigquery.Catalog;
import dev.lopper.bigquery.Warehouse;
import dev.lopper.bigquery.Warehouses;
import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableName;
import dev.lopper.source.SourceFailure;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.List;
import java.util.function.Function;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;

/** Looks at a target on a user's behalf, running nothing, and turns a failure into a refusal. */
@Service
public class Pricer {
  /** A target as it is now, and the means to price statements on it. */
  public static final class Quote {
    private final ReplicatedTable table;
    private final Warehouse warehouse;
    private final LiveTable live;

    private Quote(ReplicatedTable table, Warehouse warehouse, LiveTable live) {
      this.table = table;
      this.warehouse = warehouse;
      this.live = live;
    }

    public LiveTable live() {
      return live;
    }

    public Catalog catalog() {
      return warehouse.catalog();
    }

    public long dryRun(String sql) {
      return warehouse.jobs().dryRun(sql);
    }

    public Price.Part dryRun(String what, String sql) {
      return Price.Part.of(what, dryRun(sql), 1, "A dry run of the statement.");
    }

    public Price price(List<Price.Part> parts) {
      return Price.of(warehouse.destination(), table.settings().maximumBytesBilled(), parts);
    }
  }

  private final Warehouses warehouses;

  Pricer(Warehouses warehouses) {
    this.warehouses = warehouses;
  }

  public <T> T with(ReplicatedTable table, Function<Quote, T> action) {
    TableSettings settings = table.settings();
    try {
      Warehouse warehouse = warehouses.open(settings.destination());
      TableName name = settings.targetIn(warehouse);
      LiveTable live =
          warehouse
              .catalog()
              .find(name)
              .orElseThrow(() -> Refusal.conflict(name + " does not exist at the moment."));
      List<Column> key = live.definition().columns().stream().filter(settings::inKey).toList();
      warehouse.catalog().protection().requireFullAccess(name, key);
      return action.apply(new Quote(table, warehouse, live));
    } catch (BigQueryFailure failure) {
      throw Refusal.of(
          failure.kind().protective() ? HttpStatus.CONFLICT : HttpStatus.BAD_GATEWAY,
          failure.kind().temporary() ? failure.detail() + " Try again." : failure.explanation());
    } catch (SourceFailure failure) {
      throw Refusal.of(HttpStatus.BAD_GATEWAY, failure.explanation());
    }
  }
}
