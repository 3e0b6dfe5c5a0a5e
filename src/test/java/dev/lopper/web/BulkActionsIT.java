package dev.lopper.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.Tables;
import dev.lopper.testing.Visitor;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.node.ObjectNode;

class BulkActionsIT extends ConsoleIT {
  @Autowired private Tables tables;
  @Autowired private Holds holds;

  private final String flat = name + "-flat";
  private final Map<String, String> ticks = new HashMap<>();
  private Visitor editor;

  @BeforeEach
  void tickTwoTables() {
    createTable(", \"deletes\": \"SOFT\", \"keyIndex\": false, \"excludedColumns\": [\"secret\"]");
    createFlat();
    Stream.of(name, flat).forEach(each -> ticks.put("tick:" + each, "" + tables.get(each).id()));
    editor = Visitor.signedIn(api.url(), Visitor.newUser(api, "EDITOR"), Visitor.PASSWORD);
  }

  private void createFlat() {
    api.put(
            "/api/v1/tables/" + flat,
"""
{"destination": "sandbox", "dataset": "%s", "table": "flat", "primaryKey": ["id"], "columns": [{"name": "id", "type": "INT64"}]}"""
                .formatted(name))
        .expect(201);
  }

  private String apply(String action, String interval) {
    Map<String, String> form = new HashMap<>(ticks);
    form.putAll(Map.of("bulk", action, "flushInterval", interval, "q", name));
    editor.post("/tables", form).expect(302);
    return editor.get("/?q=" + name).expect(200).text();
  }

  @Test
  void eachTableGetsItsOwnResultAndKeepsItsOtherSettings() {
    ObjectNode expected = (ObjectNode) settings();
    expected
        .put("version", 2)
        .put("flushInterval", "PT2M")
        .withObject("mergePredicate")
        .put("enabled", true);

    assertThat(apply("PREDICATE_ON", ""))
        .contains("Done for 1 of 2", "predicate is on", "is not partitioned");
    assertThat(apply("INTERVAL", "2 min"))
        .contains("Done for 2 of 2", "The flush interval is 2 min");
    assertThat(apply("INTERVAL", " ")).contains("Done for 0 of 2", "Give a flush interval");
    assertThat(apply("INTERVAL", "1s")).contains("Done for 0 of 2", "from 5 seconds");

    assertThat(settings()).isEqualTo(expected);
    assertThat(apply("PREDICATE_OFF", "")).contains("Done for 2 of 2");
    assertThat(settings().at("/mergePredicate/enabled").asBoolean()).isFalse();
  }

  @Test
  void resumingGivesUpNoRowsAndATickNeverMeansALaterTable() {
    assertThat(apply("PAUSE", "")).contains("Done for 2 of 2");
    holds.place(tables.get(flat).id(), HoldCause.TOPIC_GAP, "Messages are gone.");

    assertThat(apply("RESUME", "")).contains("Done for 1 of 2", "held for a decision");
    assertThat(status().get("state").asString()).isEqualTo("RUNNING");
    assertThat(holds.of(tables.get(flat).id())).hasSize(1);

    api.delete("/api/v1/tables/" + flat).expect(204);
    createFlat();
    assertThat(apply("PAUSE", "")).contains("Done for 1 of 2", "has taken this name");
    assertThat(api.get("/api/v1/tables/" + flat + "/status").json().get("state").asString())
        .isEqualTo("RUNNING");
    editor
        .post("/tables/" + flat + "/verify", Map.of("tableId", ticks.get("tick:" + flat)))
        .expect(409);
  }
}
