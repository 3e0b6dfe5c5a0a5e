package dev.lopper.sandbox.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.sandbox.fault.Faults;
import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.store.Session;
import dev.lopper.sandbox.store.TableCatalog;
import dev.lopper.sandbox.syntax.Statement;
import dev.lopper.sandbox.syntax.StatementParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A query job. One whose SQL does not parse is still a job, and fails when it runs. */
final class QueryJob implements JobWork {
  private static final int MAX_SQL_BYTES = 1 << 20;
  private static final Set<String> WRITING_TYPES =
      Set.of(
          "SELECT",
          "INSERT",
          "UPDATE",
          "DELETE",
          "MERGE",
          "TRUNCATE_TABLE",
          "CREATE_TABLE_AS_SELECT");

  private final Faults faults;
  private final String project;
  private final JsonNode configuration;
  private final JsonNode query;
  private final Consumer<ObservedStatement> observer;
  private final Map<List<String>, TableId> named = new HashMap<>();
  private final List<TableId> written = new ArrayList<>();
  private @Nullable Statement statement;
  private @Nullable ApiException refusal;

  QueryJob(
      String project, JsonNode configuration, Consumer<ObservedStatement> observer, Faults faults) {
    this.faults = faults;
    this.project = project;
    this.configuration = configuration;
    this.query = configuration.path("query");
    this.observer = observer;
    String sql = Json.required(query, "query");
    try {
      statement = parse(sql);
    } catch (RuntimeException | StackOverflowError e) {
      refusal = ApiException.from(e);
    }
  }

  private Statement parse(String sql) {
    if (sql.getBytes(UTF_8).length > MAX_SQL_BYTES) {
      throw ApiException.invalid(
          "The query is too large. The maximum standard SQL query length is 1024.00K characters, including comments and white space characters.");
    }
    if (!Json.text(query, "useLegacySql").equals("false")
        && !sql.regionMatches(true, 0, "#standardSQL", 0, 12)) {
      throw ApiException.unsupported(
          "legacy SQL, which is the API's default: set useLegacySql to false");
    }
    StatementParser.Parsed parsed =
        StatementParser.parse(sql, Parameters.read(query.path("queryParameters")));
    parsed.tables().forEach(path -> named.put(path, resolve(path)));
    Statement found = parsed.statement();
    if (found.type().endsWith("_SCHEMA")) {
      List<String> path = new ArrayList<>(found.target());
      path.add("");
      written.add(resolve(path));
    } else if (!found.target().isEmpty()) {
      written.add(resolve(found.target()));
    } else if (query.hasNonNull("destinationTable")) {
      written.add(TableId.of(query.path("destinationTable"), project));
    }
    if (found instanceof Statement.AlterTable alter
        && alter.alterations().get(0) instanceof Statement.Rename rename) {
      written.add(new TableId(written.get(0).project(), written.get(0).dataset(), rename.name()));
    }
    return found;
  }

  private TableId resolve(List<String> path) {
    JsonNode defaults = query.path("defaultDataset");
    String home = Json.text(defaults, "projectId");
    return TableId.of(path, home.isEmpty() ? project : home, Json.text(defaults, "datasetId"));
  }

  @Override
  public Set<String> types() {
    if (Json.flag(configuration, "dryRun")) {
      return Set.of("DRY_RUN");
    }
    return statement == null ? Set.of("QUERY") : Set.of("QUERY", statement.type());
  }

  @Override
  public List<TableId> tables() {
    List<TableId> all = new ArrayList<>(written);
    all.addAll(named.values());
    return all;
  }

  @Override
  public Set<TableId> writes() {
    return new HashSet<>(written);
  }

  @Override
  public boolean writesRows() {
    return statement != null && !written.isEmpty() && WRITING_TYPES.contains(statement.type());
  }

  @Override
  public void run(Session session, ObjectNode job, RunOptions options) {
    boolean dryRun = Json.flag(configuration, "dryRun");
    Map<List<String>, Table> met = new HashMap<>();
    named.forEach(
        (path, id) ->
            (id.isView()
                    ? InformationSchema.find(session, id, dryRun, faults)
                    : new TableCatalog(session).find(id))
                .ifPresent(table -> met.put(path, table)));
    Map<String, String> labels = new HashMap<>();
    configuration.path("labels").forEachEntry((key, value) -> labels.put(key, value.asString("")));
    observer.accept(
        new ObservedStatement(
            Json.text(job.path("jobReference"), "jobId"),
            Json.text(query, "query"),
            labels,
            !query.path("queryParameters").isEmpty(),
            met,
            refusal != null
                ? refusal.reason().equals("invalidQuery")
                : met.size() == named.size()));
    met.values().stream()
        .map(Table::viewQuery)
        .filter(sql -> !sql.isEmpty())
        .forEach(sql -> observeView(session, sql, labels));
    if (statement == null) {
      throw Objects.requireNonNull(refusal);
    }
    new StatementRun(
            session,
            job,
            options,
            path ->
                met.containsKey(path)
                    ? met.get(path)
                    : new TableCatalog(session).get(resolve(path)))
        .run(statement, written);
  }

  private void observeView(Session session, String sql, Map<String, String> labels) {
    Set<List<String>> paths = StatementParser.parse(sql, Map.of()).tables();
    Map<List<String>, Table> met = new HashMap<>();
    paths.forEach(
        path ->
            new TableCatalog(session).find(resolve(path)).ifPresent(table -> met.put(path, table)));
    observer.accept(new ObservedStatement("", sql, labels, false, met, met.size() == paths.size()));
  }
}
