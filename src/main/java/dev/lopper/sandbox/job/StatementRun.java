package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.Schemas;
import dev.lopper.sandbox.model.Security;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.plan.MergePlan;
import dev.lopper.sandbox.plan.Scan;
import dev.lopper.sandbox.plan.StatementPlanner;
import dev.lopper.sandbox.store.Session;
import dev.lopper.sandbox.store.TableCatalog;
import dev.lopper.sandbox.store.TableWriter;
import dev.lopper.sandbox.syntax.Query;
import dev.lopper.sandbox.syntax.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Plans, prices and, unless it is a dry run, executes one statement. */
final class StatementRun {
  private static final Duration RESULT_LIFE = Duration.ofHours(1);

  private final Session session;
  private final ObjectNode job;
  private final ObjectNode configuration;
  private final ObjectNode statistics;
  private final boolean dryRun;
  private final RunOptions options;
  private final Function<List<String>, Table> tables;
  private final StatementPlanner statementPlanner;

  StatementRun(
      Session session, ObjectNode job, RunOptions options, Function<List<String>, Table> tables) {
    this.session = session;
    this.job = job;
    this.configuration = job.withObjectProperty("configuration").withObjectProperty("query");
    this.statistics = job.withObjectProperty("statistics").putObject("query");
    this.dryRun = Json.flag(job.path("configuration"), "dryRun");
    this.options = options;
    this.tables = tables;
    this.statementPlanner = new StatementPlanner(tables, options.masks());
  }

  void run(Statement statement, List<TableId> written) {
    statistics.put("statementType", statement.type()).put("cacheHit", false);
    if (statement instanceof Statement.Select select) {
      select(select.query(), written);
      return;
    }
    TableId target = written.get(0);
    if (target.isView()) {
      throw ApiException.invalidQuery("INFORMATION_SCHEMA cannot be changed");
    }
    if ((statement instanceof Statement.Insert || statement instanceof Statement.Merge)
        && !tables.apply(statement.target()).viewQuery().isEmpty()) {
      throw ApiException.invalidQuery(
          "DML over table " + target.dotted() + " is not supported: it is a view");
    }
    if (!target.table().isEmpty()) {
      configuration.set("destinationTable", target.toJson());
    }
    if (statement instanceof Statement.Insert insert) {
      insert(insert);
    } else if (statement instanceof Statement.Merge merge) {
      merge(merge);
    } else {
      define(statement, target);
    }
  }

  private void select(Query query, List<TableId> written) {
    StatementPlanner.Rows rows = statementPlanner.query(query);
    ObjectNode schema = Schemas.write(Schemas.ofResult(rows.fields()));
    statistics.set("schema", schema);
    estimate(null, List.of());
    if (dryRun) {
      session.execute("DESCRIBE " + rows.sql());
      return;
    }
    ObjectNode definition = Json.object().set("schema", schema.deepCopy());
    TableId destination;
    if (written.isEmpty()) {
      String name = Json.text(job.path("jobReference"), "jobId");
      destination =
          new TableId(Json.text(job.path("jobReference"), "projectId"), TableCatalog.RESULTS, name);
      definition.put("expirationTime", System.currentTimeMillis() + RESULT_LIFE.toMillis());
    } else {
      destination = written.get(0);
    }
    new JobDestination(
            session, destination, written.isEmpty() ? Json.object() : configuration, "WRITE_EMPTY")
        .write(definition, options.limited(rows.withIngestionTime()));
    configuration.set("destinationTable", destination.toJson());
  }

  private void insert(Statement.Insert insert) {
    Table table = tables.apply(insert.target());
    new Security(table).requireAllRows();
    String rows = statementPlanner.insert(table, insert);
    estimate(null, List.of(table.id()));
    if (!dryRun) {
      TableWriter writer = new TableWriter(session, table);
      new DmlOutcome(writer.append(options.limited(rows)), 0, 0, Set.of(), writer.finish())
          .addTo(statistics);
    }
  }

  private void merge(Statement.Merge merge) {
    MergePlan plan = statementPlanner.merge(merge);
    new Security(tables.apply(merge.target())).requireAllRows();
    if (options.masks()) {
      statementPlanner
          .scans()
          .forEach(scan -> new Security(scan.table()).requireUntagged(scan.columns()));
    }
    Meter meter = estimate(plan, List.of());
    if (!dryRun) {
      DmlOutcome outcome = new MergeRun(session, plan, options).run();
      outcome.addTo(statistics);
      charge(meter, meter.processed(outcome.rewritten()::contains));
    }
  }

  private void define(Statement statement, TableId target) {
    StatementPlanner.Rows rows =
        statement instanceof Statement.CreateTable create && create.query() != null
            ? statementPlanner.query(create.query())
            : null;
    estimate(null, List.of());
    if (dryRun) {
      return;
    }
    if (statement.type().equals("TRUNCATE_TABLE")) {
      TableWriter writer = new TableWriter(session, tables.apply(statement.target()));
      long deleted =
          options.dropsWrites() ? writer.removeFirst(options.rowLimit()) : writer.truncate();
      new DmlOutcome(0, 0, deleted, Set.of(), writer.finish()).addTo(statistics);
    } else {
      new Definitions(session, statementPlanner, target, options).run(statement, rows);
    }
  }

  /** Charges the most that the statement can cost, and refuses it if that is over its limit. */
  private Meter estimate(@Nullable MergePlan plan, List<TableId> alsoReferenced) {
    Meter meter = new Meter(session, statementPlanner.scans(), plan, options.prunes());
    long bytes = meter.processed(partition -> true);
    long limit = Json.number(configuration, "maximumBytesBilled", 0);
    if (!dryRun && limit > 0 && meter.billed(bytes) > limit) {
      throw new ApiException(
          "bytesBilledLimitExceeded",
          "Query exceeded limit for bytes billed: %d. %d or higher required."
              .formatted(limit, meter.billed(bytes)));
    }
    ArrayNode referenced = statistics.putArray("referencedTables");
    Stream.concat(meter.tables().stream(), alsoReferenced.stream())
        .distinct()
        .forEach(id -> referenced.add(id.toJson()));
    if (!hidesBytes()) {
      statistics.put("totalPartitionsProcessed", Long.toString(meter.partitions()));
    }
    if (dryRun) {
      statistics.put(
          "totalBytesProcessedAccuracy",
          plan == null || plan.onlyInserts() ? "PRECISE" : "UPPER_BOUND");
    } else if (!hidesBytes()) {
      statistics.put("estimatedBytesProcessed", Long.toString(bytes));
    }
    charge(meter, bytes);
    statementPlanner.scans().forEach(this::noteSecurity);
    return meter;
  }

  private void noteSecurity(Scan scan) {
    Security security = new Security(scan.table());
    ObjectNode all = job.withObjectProperty("statistics");
    if (!security.policies().isEmpty()) {
      all.putObject("rowLevelSecurityStatistics").put("rowLevelSecurityApplied", true);
    }
    if (options.masks() && security.taggedColumns().intersects(scan.columns())) {
      all.putObject("dataMaskingStatistics").put("dataMaskingApplied", true);
    }
  }

  /** Bytes and partitions would tell of rows that a policy filters out, so no caller gets them. */
  private boolean hidesBytes() {
    return statementPlanner.scans().stream()
        .anyMatch(scan -> !new Security(scan.table()).policies().isEmpty());
  }

  private void charge(Meter meter, long bytes) {
    if (hidesBytes()) {
      return;
    }
    job.withObjectProperty("statistics").put("totalBytesProcessed", Long.toString(bytes));
    statistics.put("totalBytesProcessed", Long.toString(bytes));
    statistics.put("totalBytesBilled", Long.toString(dryRun ? 0 : meter.billed(bytes)));
  }
}
