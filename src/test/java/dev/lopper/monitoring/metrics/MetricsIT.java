package dev.lopper.monitoring.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.TestPostgres;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

class MetricsIT extends LopperIT {
  private final String name = uniqueName();
  private final String table = "/api/v1/tables/" + name;

  @BeforeEach
  void createATableWithAPendingChange() {
    api.put(
            table,
            """
            {"destination": "sandbox", "dataset": "%s", "table": "events", "primaryKey": ["id"],
             "columns": [{"name": "id", "type": "INT64"}, {"name": "day", "type": "DATE"}],
             "mergePredicate": {"enabled": true, "column": "day"}, "flushInterval": "PT1H"}
            """
                .formatted(name))
        .expect(201);
    api.post(table + "/pause").expect(202);
    api.post(table + "/changes", "{\"op\":\"insert\",\"after\":{\"id\":1,\"day\":\"2026-10-01\"}}")
        .expect(202);
  }

  @AfterEach
  void deleteTheTable() {
    api.delete(table + "?force=true");
  }

  @Test
  void aBacklogShowsUntilItIsMergedAndItsBytesAreCounted() {
    await().until(() -> scrape().get("lopper_table_freshness_seconds") > 0);
    Map<String, Double> waiting = scrape();
    assertThat(waiting)
        .containsEntry("lopper_table_pending_changes", 1.0)
        .containsEntry("lopper_table_quarantined_changes", 0.0)
        .containsEntry("lopper_bytes_billed_total", 0.0);
    assertThat(waiting.get("lopper_table_inbox_fill_ratio"))
        .isPositive()
        .isEqualTo(waiting.get("lopper_table_pending_bytes") / (2L << 30));

    flush();
    await().until(() -> scrape().get("lopper_merges_total{pruned=\"true\"}") == 1);

    JsonNode merge = api.get(table + "/merges").json().at("/items/0");
    assertThat(merge.get("bytesBilled").asLong()).isPositive();
    assertThat(scrape())
        .containsEntry("lopper_table_pending_changes", 0.0)
        .containsEntry("lopper_table_freshness_seconds", 0.0)
        .containsEntry("lopper_merges_total{pruned=\"false\"}", 0.0)
        .containsEntry("lopper_bytes_billed_total", merge.get("bytesBilled").asDouble())
        .containsEntry("lopper_bytes_processed_total", merge.get("bytesProcessed").asDouble());
  }

  @Test
  void aHoldShowsAndItsErrorIsCounted() {
    assertThat(scrape()).containsEntry("lopper_table_held", 0.0);
    Fault refusal = Fault.of(FaultKind.JOB_INVALID).dataset(name).job("MERGE").always();
    try (ArmedFault unused = sandbox.faults().inject(refusal)) {
      flush();
      await().until(() -> scrape().get("lopper_table_held") == 1);
    }
    assertThat(scrape().keySet())
        .anyMatch(series -> series.startsWith("lopper_errors_total{kind="));
  }

  @Test
  void anAlertShowsAndADeletedTableLeavesNoGauges(
      @Autowired Alerts alerts, @Autowired Tables tables) {
    alerts.raise(tables.get(name).id(), AlertKind.DUPLICATE_KEYS, "A key has two rows.");
    assertThat(scrape()).containsEntry("lopper_table_alerts{kind=\"DUPLICATE_KEYS\"}", 1.0);

    api.delete(table + "?force=true");
    assertThat(scrape().keySet()).noneMatch(series -> series.startsWith("lopper_table_"));
  }

  @Test
  void aSourceIsReported() {
    TestPostgres server = TestPostgres.shared();
    String source = "/api/v1/sources/" + name;
    api.put(
            source,
            """
            {"type": "POSTGRES", "host": "%s", "port": %d, "database": "%s",
             "user": "%s", "password": "%s"}
            """
                .formatted(
                    server.host(),
                    server.port(),
                    server.createDatabase(),
                    server.user(),
                    server.password()))
        .expect(201);
    String up = "lopper_source_up{source=\"" + name + "\"}";
    await().untilAsserted(() -> assertThat(scrape()).containsEntry(up, 1.0));

    api.delete(source);
    assertThat(scrape()).doesNotContainKey(up);
  }

  private void flush() {
    api.post(table + "/resume").expect(202);
    api.post(table + "/flush").expect(202);
  }

  /** This test's series, without their table label. */
  private Map<String, Double> scrape() {
    return api.get("/actuator/prometheus")
        .expect(200)
        .text()
        .lines()
        .filter(line -> line.startsWith("lopper_") && line.contains(name))
        .map(line -> line.replaceFirst(",?table=\"" + name + "\"", "").replace("{}", "").split(" "))
        .collect(Collectors.toMap(parts -> parts[0], parts -> Double.valueOf(parts[1])));
  }
}
