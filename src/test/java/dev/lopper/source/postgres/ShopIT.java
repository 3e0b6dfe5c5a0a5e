package dev.lopper.source.postgres;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.change.Change;
import dev.lopper.inbox.Inbox;
import dev.lopper.table.Alert;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/** The tests of a class share one source, since starting its stream takes seconds. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ShopIT extends LopperIT {
  Shop shop;

  @Autowired private Tables tables;
  @Autowired private Alerts alerts;
  @Autowired private Inbox inbox;

  @BeforeEach
  final void openShop() {
    if (shop == null) {
      shop = new Shop(api, bigQuery);
    }
  }

  @AfterAll
  final void closeShop() {
    shop.close();
  }

  ReplicatedTable settingsOf(Shop.Copy copy) {
    return tables.get(copy.name);
  }

  List<Change> pending(Shop.Copy copy) {
    List<Change> changes = new ArrayList<>();
    inbox.readThrough(settingsOf(copy).id(), Long.MAX_VALUE).forEach(s -> s.forEach(changes::add));
    return changes;
  }

  List<AlertKind> alertsOf(Shop.Copy copy) {
    return alerts.of(settingsOf(copy).id()).stream().map(Alert::kind).toList();
  }

  static String quoted(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }

  /** Runs an operation to its end, and gives its path. */
  String operate(Shop.Copy copy, String action, String request) {
    String path =
        copy.path()
            + "/operations/"
            + api.post(copy.path() + "/" + action, quoted(request)).expect(202).json().get("id");
    awaitTaskRuns().untilAsserted(() -> assertThat(api.get(path).text()).contains("\"DONE\""));
    copy.merge();
    return path;
  }

  void assertVerified(Shop.Copy copy) {
    String path = operate(copy, "verify", "{'values': true}");
    JsonNode findings = api.get(path + "/findings").expect(200).json();
    assertThat(findings.at("/comparison/differences")).as(findings::toString).isEmpty();
    assertThat(findings.at("/comparison/sourceRows").asInt())
        .as(findings::toString)
        .isPositive()
        .isEqualTo(findings.at("/comparison/targetRows").asInt());
  }
}
