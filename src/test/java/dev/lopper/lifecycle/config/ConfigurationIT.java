package dev.lopper.lifecycle.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.bigquery.TimePartitioning;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.source.Sources;
import dev.lopper.support.RefusedException;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import dev.lopper.testing.TestPostgres;
import dev.lopper.testing.TestServiceAccount;
import dev.lopper.testing.TestTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ConfigurationIT extends LopperIT {
  private static final String ROUTE = "/api/v1/configuration";

  private final String name = uniqueName();
  private final TestServiceAccount account = new TestServiceAccount();

  @Autowired Sources sources;
  @Autowired Configurator configurator;
  @Autowired ApplyLock lock;

  @AfterEach
  void tidyUp() {
    List.of("tables", "sources", "destinations")
        .forEach(kind -> api.delete("/api/v1/" + kind + "/" + name + "?force=true"));
    account.close();
  }

  /** A destination, a source, and a table that needs both, all of one name. */
  private String everything() {
    TestPostgres postgres = TestPostgres.shared();
    String database = postgres.createDatabase();
    postgres.jdbc(database).sql("CREATE TABLE orders (id bigint PRIMARY KEY, day date)").update();
    return """
        destinations:
          NAME:
            project: sandbox
            location: US
            pricePerTib: 5.50
            serviceAccountKey: %s
        sources:
          NAME: {type: postgres, host: %s, port: %d, database: %s, user: %s, password: "%s"}
        tables:
          NAME:
            destination: NAME
            dataset: NAME
            table: orders
            source: {name: NAME, table: public.orders, backfill: false}
            mergePredicate:
              enabled: true
              column: day
            flushInterval: 30s
        """
        .replace("NAME", name)
        .formatted(
            JsonMapper.shared().writeValueAsString(account.key()),
            postgres.host(),
            postgres.port(),
            database,
            postgres.user(),
            postgres.password());
  }

  private static String fileOf(TestTable... tables) {
    StringBuilder yaml = new StringBuilder("tables:\n");
    for (TestTable table : tables) {
      yaml.append("  ").append(table.name).append(": ").append(table.settings()).append('\n');
    }
    return yaml.toString();
  }

  private JsonNode dryRun(String yaml) {
    return api.post(ROUTE + "?dryRun=true", yaml).expect(200).json();
  }

  private static List<String> changes(JsonNode report) {
    return report
        .get("changes")
        .valueStream()
        .map(change -> change.get("action").asString() + " " + change.get("kind").asString())
        .toList();
  }

  private static List<String> fields(JsonNode report) {
    return report.findValues("fields").stream()
        .flatMap(JsonNode::valueStream)
        .map(f -> "%s %s %s".formatted(f.get("field").asString(), f.get("before"), f.get("after")))
        .map(line -> line.replace("\"", ""))
        .toList();
  }

  private List<String> audited() {
    JsonNode entries = api.get("/api/v1/audit?subjectName=" + name).expect(200).json();
    return entries.findValuesAsString("subjectKind");
  }

  private String exportWithout(String... pairsOfSectionAndName) {
    Map<String, Map<String, Object>> file = new Yaml().load(api.get(ROUTE).text());
    for (int i = 0; i < pairsOfSectionAndName.length; i += 2) {
      file.get(pairsOfSectionAndName[i]).remove(pairsOfSectionAndName[i + 1]);
    }
    return new Yaml().dump(file);
  }

  @Test
  void aDryRunChecksATableAgainstTheDestinationAndSourceThatItsFileWouldCreate() {
    String yaml = everything();
    JsonNode report = dryRun(yaml);
    assertThat(report.get("errors")).isEmpty();
    assertThat(changes(report))
        .containsExactly("CREATE DESTINATION", "CREATE SOURCE", "CREATE TABLE");
    assertThat(fields(report)).contains("primaryKey[0] null id", "password null (new secret)");
    assertThat(report.get("warnings").findValuesAsString("field"))
        .contains("tables." + name + ".flushInterval");
    assertThat(report.toString())
        .doesNotContain(account.secret(), TestPostgres.shared().password());

    JsonNode error = dryRun(yaml.replace("column: day", "column: night")).at("/errors/0");
    assertThat(error.get("field").asString())
        .isEqualTo("tables." + name + ".mergePredicate.column");
    assertThat(error.get("message").asString())
        .isEqualTo("Line 17: The table has no column 'night'.");

    api.get("/api/v1/destinations/" + name).expect(404);
    api.get("/api/v1/sources/" + name).expect(404);
    assertThat(bigQuery.google().getDataset(name)).isNull();
    assertThat(audited()).isEmpty();
  }

  @Test
  void anExportHasNoSecretAndApplyingItChangesNothing() {
    String yaml = everything();
    String password = TestPostgres.shared().password();
    api.post(ROUTE, yaml).expect(200);
    assertThat(bigQuery.tables(name)).contains("orders");

    Reply export = api.get(ROUTE).expect(200);
    assertThat(export.header("Content-Type")).startsWith("application/yaml");
    assertThat(export.text())
        .contains(name, TestServiceAccount.EMAIL, "pricePerTib: 5.5\n")
        .doesNotContain(account.secret(), password);
    for (String same : List.of(export.text(), yaml)) {
      assertThat(changes(api.post(ROUTE + "?prune=false", same).expect(200).json())).isEmpty();
    }
    assertThat(audited()).containsExactly("table", "source", "destination");

    String unresolved =
        yaml.replace(password, "${PATH}")
            .replaceFirst("serviceAccountKey.*", "")
            .replace("type: postgres", "type: postgres, tls: disable")
            .replace("30s", "2m");
    assertThat(fields(api.post(ROUTE, unresolved).expect(200).json()))
        .containsExactly("tls PREFER DISABLE", "flushInterval PT30S PT2M");
    assertThat(sources.credentials(sources.get(name)).password()).isEqualTo(password);
    assertThat(fields(dryRun(unresolved.replace("${PATH}", "another"))))
        .containsExactly("password (stored secret) (new secret)");
  }

  @Test
  void anExportFromElsewhereNeverFallsBackOnDefaultCredentials() {
    String yaml = "destinations: {%s: {project: sandbox, location: US, %s}}";
    assertThat(api.post(ROUTE, yaml.formatted(name, "modelled: true")).expect(422).text())
        .contains("no sandbox");
    assertThat(api.post(ROUTE, yaml.formatted(name, "serviceAccount: a@b.c")).expect(422).text())
        .contains("no key for this account");
  }

  @Test
  void oneErrorStopsTheWholeFileAndAllAreListed() {
    TestTable sound = new TestTable(api, bigQuery);
    TestTable rival = new TestTable(api, bigQuery).with("'dataset': '" + sound.name + "'");
    TestTable keyless = new TestTable(api, bigQuery).with("'primaryKey': ['none']");
    TestTable orphan = new TestTable(api, bigQuery).with("'destination': '" + name + "'");
    String yaml =
        fileOf(sound, rival, keyless, orphan) + "destinations: {" + name + ": {location: US}}";
    assertThat(api.post(ROUTE, yaml).expect(422).json().get("errors").findValuesAsString("field"))
        .containsExactly(
            "destinations." + name + ".project",
            "tables." + rival.name + ".table",
            "tables." + keyless.name + ".primaryKey",
            "tables." + orphan.name);
    api.get(sound.route()).expect(404);
  }

  @Test
  void aMisspeltDryRunAppliesNothing() {
    TestTable table = new TestTable(api, bigQuery);
    for (String query : List.of("dryrun=true", "dry-run=true", "dryRun", "dryRun=perhaps")) {
      api.post(ROUTE + "?" + query, fileOf(table)).expect(422);
    }
    api.get(table.route()).expect(404);
  }

  @Test
  void anUnchangedTableKeepsItsHold() {
    TestTable table = new TestTable(api, bigQuery).save();
    sandbox.faults().inject(Fault.of(FaultKind.JOB_INVALID).dataset(table.name).job("MERGE"));
    table.push("{'op': 'insert', 'after': {'id': 1}}").ask("flush").held();
    assertThat(api.post(ROUTE, fileOf(table)).expect(200).json().get("unchanged").asInt()).isOne();
    assertThat(table.status().get("state").asString()).isEqualTo("HELD");
  }

  @Test
  void nothingIsDeletedUnlessAskedForNorWithPendingChanges() {
    TestTable table = new TestTable(api, bigQuery).save();
    table.push("{'op': 'insert', 'after': {'id': 1}}");
    String yaml = exportWithout("tables", table.name, "destinations", "sandbox");
    assertThat(changes(api.post(ROUTE, yaml).expect(200).json())).isEmpty();
    assertThat(changes(api.post(ROUTE + "?prune=true&dryRun=true", "tables:").json())).isEmpty();
    assertThat(api.post(ROUTE + "?prune=true", yaml).expect(422).text()).contains("would lose");

    table.ask("flush").drained();
    assertThat(changes(api.post(ROUTE + "?prune=true", yaml).expect(200).json()))
        .containsExactly("DELETE TABLE");
    api.get(table.route()).expect(404);
    assertThat(table.rows("id")).containsExactly("1");
  }

  @Test
  void aSourceAndADestinationGoOnlyWithTheirTables() {
    api.post(ROUTE, everything()).expect(200);
    String inUse = exportWithout("sources", name, "destinations", name);
    assertThat(api.post(ROUTE + "?prune=true", inUse).expect(422).json().get("errors")).hasSize(2);
    String unused = exportWithout("sources", name, "destinations", name, "tables", name);
    assertThat(changes(api.post(ROUTE + "?prune=true", unused).expect(200).json()))
        .containsExactly("DELETE TABLE", "DELETE SOURCE", "DELETE DESTINATION");
  }

  @Test
  void aStepThatFailsSaysHowFarItCame() {
    TestTable first = new TestTable(api, bigQuery);
    TestTable second = new TestTable(api, bigQuery);
    sandbox
        .faults()
        .inject(Fault.of(FaultKind.UNAVAILABLE).dataset(second.name).call("tables.insert"));
    assertThat(api.post(ROUTE, fileOf(first, second)).expect(502).text())
        .contains("Stopped at tables." + second.name + ", after 1 of 2 changes");
    assertThat(changes(api.post(ROUTE, fileOf(first, second)).expect(200).json())).hasSize(1);
  }

  @Test
  void aStepThatIsRefusedAfterItsPreviewNamesTheField(@Autowired Configurator applier) {
    TestTable table = new TestTable(api, bigQuery);
    ConfigurationFile file = ConfigurationFile.mounted(fileOf(table), Map.of());
    Predicate<List<Difference>> meanwhile =
        changes -> {
          bigQuery.createTable(
              table.name,
              "orders",
              "id JSON, created_at TIMESTAMP",
              "created_at",
              TimePartitioning.Type.DAY);
          return true;
        };

    assertThatThrownBy(() -> applier.apply(file, false, meanwhile))
        .isInstanceOfSatisfying(
            RefusedException.class,
            refusal ->
                assertThat(refusal.problems())
                    .isNotEmpty()
                    .allMatch(problem -> problem.field().startsWith("tables." + table.name + ".")));
  }

  @Test
  void atStartATableThatCannotBeCreatedHoldsUpNoOtherAndARetryUndoesNoEdit() {
    TestTable down = new TestTable(api, bigQuery);
    TestTable up = new TestTable(api, bigQuery);
    ConfigurationFile file = ConfigurationFile.mounted(fileOf(down, up), Map.of());
    Set<String> settled = new HashSet<>();
    Fault outage = Fault.of(FaultKind.UNAVAILABLE).dataset(down.name).call("tables.insert");
    try (ArmedFault fault = sandbox.faults().inject(outage.always())) {
      assertThat(configurator.applyWhatItCan(file, settled).errors()).hasSize(1);
      assertThat(fault.fired()).isPositive();
    }
    up.with("'flushInterval': 'PT2H'").put().expect(200);

    assertThat(configurator.applyWhatItCan(file, settled).errors()).isEmpty();
    api.get(down.route()).expect(200);
    assertThat(api.get(up.route()).json().get("flushInterval").asString()).isEqualTo("PT2H");
  }

  @Test
  void onlyOneFileIsAppliedAtATime() {
    lock.holding(() -> api.post(ROUTE, "{}").expect(409));
    assertThatThrownBy(() -> lock.holding(() -> Integer.valueOf("a failure")))
        .isInstanceOf(NumberFormatException.class);
    api.post(ROUTE, "{}").expect(200);
  }
}
