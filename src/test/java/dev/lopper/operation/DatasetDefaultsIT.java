package dev.lopper.operation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What Lopper creates takes neither expiry nor collation from its dataset. */
@Slow
class DatasetDefaultsIT extends LopperIT {
  private static final String TABLE_EXPIRY = "'defaultTableExpirationMs': '3600000'";
  private static final String PARTITION_EXPIRY = "'defaultPartitionExpirationMs': '86400000'";
  private static final String IGNORING_CASE = "'defaultCollation': 'und:ci'";
  private static final String OLD_ROW =
      "{'op': 'upsert', 'after': {'id': 1, 'created_at': '2020-01-01T00:00:00Z'}}";

  @Test
  void aNewTargetHasOnlyTheExpiryThatItsSettingsAskFor() {
    for (String defaults : List.of(TABLE_EXPIRY, TABLE_EXPIRY + ", " + PARTITION_EXPIRY)) {
      TestTable plain = new TestTable(api, bigQuery);
      ProtectedTarget dataset = new ProtectedTarget(sandbox, plain.name, defaults);
      plain.save().merge(OLD_ROW);
      new TestTable(api, bigQuery)
          .with(
              "'dataset': '%s', 'table': 'brief', 'partitionExpiry': 'P30D'".formatted(plain.name))
          .save();

      assertThat(plain.rows("id")).containsExactly("1");
      assertThat(expiries(dataset.table("orders"))).containsExactly("", "");
      assertThat(expiries(dataset.table("brief"))).containsExactly("", "2592000000");
    }
  }

  @Test
  void aSaveThatFailsHalfWayLeavesNoTableThatExpires() {
    TestTable table = new TestTable(api, bigQuery);
    ProtectedTarget dataset =
        new ProtectedTarget(sandbox, table.name, TABLE_EXPIRY, PARTITION_EXPIRY);
    Fault outage = Fault.of(FaultKind.UNAVAILABLE).dataset(table.name);
    try (ArmedFault patch = sandbox.faults().inject(outage.call("tables.patch"));
        ArmedFault delete = sandbox.faults().inject(outage.call("tables.delete"))) {
      table.put().expect(502);
      assertThat(patch.fired() + delete.fired()).isEqualTo(2);
    }

    table.save().merge(OLD_ROW);

    assertThat(table.rows("id")).containsExactly("1");
    assertThat(Instant.ofEpochMilli(dataset.table("orders").get("expirationTime").asLong()))
        .isAfter(Instant.now().plus(Duration.ofDays(36_500)));
  }

  @Test
  void keysThatDifferInCaseStayApartInFlushesAndAfterARepartition() {
    TestTable table =
        new TestTable(api, bigQuery).columns("id STRING", "created_at TIMESTAMP", "status STRING");
    ProtectedTarget dataset =
        new ProtectedTarget(sandbox, table.name, IGNORING_CASE, PARTITION_EXPIRY);
    table.save().merge(upsert("a", "small"));
    table.merge(upsert("A", "capital"));
    assertThat(table.rows("id, status")).containsExactly("A|capital", "a|small");

    new TableOperations(api, table.route())
        .run("repartition", "{'column': 'created_at', 'granularity': 'MONTHLY'}");
    table.merge(upsert("A", "changed"));

    assertThat(table.rows("id, status")).containsExactly("A|changed", "a|small");
    assertThat(expiries(dataset.table("orders"))).containsExactly("", "");
  }

  @Test
  void keysCompareAsThoseOfAnAdoptedTargetDo() {
    for (String collation : List.of("", "und:ci")) {
      TestTable table = new TestTable(api, bigQuery).with("'columns': []");
      new ProtectedTarget(sandbox, table.name, IGNORING_CASE).createWithCollation(collation);
      table.save().merge(upsert("a", "small"));
      table.merge(upsert("A", "capital"));

      assertThat(table.rows("status"))
          .isEqualTo(collation.isEmpty() ? List.of("capital", "small") : List.of("capital"));
    }
  }

  private static String upsert(String id, String status) {
    return "{'op': 'upsert', 'after': {'id': '%s', 'created_at': '2020-01-01T00:00:00Z', 'status': '%s'}}"
        .formatted(id, status);
  }

  private static List<String> expiries(JsonNode table) {
    return List.of(
        table.path("expirationTime").asString(""),
        table.at("/timePartitioning/expirationMs").asString(""));
  }
}
