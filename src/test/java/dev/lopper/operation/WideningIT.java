package dev.lopper.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@Slow
class WideningIT extends LopperIT {
  private static final String DECIMAL =
      "'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'22'}";
  private static final String MICROS = "'name':'io.debezium.time.MicroTimestamp'";

  private TestTable table;
  private TableOperations operations;

  @BeforeEach
  void describeTable() {
    table = new TestTable(api, bigQuery);
    operations = new TableOperations(api, table.route());
  }

  private static String described(String op, String column, String schema, String after) {
    return "{'schema':{'fields':[{'field':'after','fields':[{'field':'%s',%s}]}]},'payload':{'op':'%s','after':{%s}}}"
        .formatted(column, schema, op, after);
  }

  private String typeOf(String column) {
    return bigQuery
        .definition(table.name, "orders")
        .getSchema()
        .getFields()
        .get(column)
        .getType()
        .getStandardType()
        .name();
  }

  private JsonNode widened() {
    JsonNode done = operations.awaitState(operations.newest(), "DONE");
    table.ask("flush").drained();
    assertThat(table.status().get("quarantinedChanges").asInt()).isZero();
    assertThat(table.alerts()).isEmpty();
    return done;
  }

  @Test
  void anIntegerBecomesADecimalInPlaceAndStoredAndPendingValuesStayExact() {
    table.columns("id INT64", "created_at TIMESTAMP", "price INT64").save();
    table.merge("{'op':'insert','after':{'id':1,'price':9007199254740993}}");
    table.push("{'op':'insert','after':{'id':2,'price':7}}");

    try (ArmedFault lost =
        sandbox
            .faults()
            .inject(
                Fault.of(FaultKind.LOST_REPLY).dataset(table.name).containing("SET DATA TYPE"))) {
      table.push(described("c", "price", DECIMAL, "'id':3,'price':'BNI='"));
      assertThat(operations.jobKinds(widened())).containsExactly("ALTER");
      assertThat(lost.fired()).isPositive();
    }

    assertThat(typeOf("price")).isEqualTo("NUMERIC");
    assertThat(table.rows("id, price")).containsExactly("1|9007199254740993", "2|7", "3|12.34");
    assertThat(table.put().expect(200).json().get("warnings").toString())
        .contains("wider than INT64");
  }

  @ParameterizedTest
  @CsvSource({
    "7,                7,                FLOAT64,    7.0,              7.0",
    "9007199254740993, 7,                BIGNUMERIC, 9007199254740993, 7",
    "7,                9007199254740993, BIGNUMERIC, 7,                9007199254740993"
  })
  void anIntegerBecomesAFloatOnlyIfNoValueIsRounded(
      long stored, long pending, String type, String first, String second) {
    table.columns("id INT64", "created_at TIMESTAMP", "price INT64").save();
    table.merge("{'op':'insert','after':{'id':1,'price':" + stored + "}}");
    table.push("{'op':'insert','after':{'id':2,'price':" + pending + "}}");

    table.push(described("c", "price", "'type':'double'", "'id':3,'price':0.1"));
    widened();

    assertThat(typeOf("price")).isEqualTo(type);
    assertThat(table.rows("id, price")).containsExactly("1|" + first, "2|" + second, "3|0.1");
  }

  @Test
  void anInferredColumnFollowsItsValuesAlsoBeforeTheTargetHasIt() {
    table.with("'newColumns': 'ADD'").save();
    table.merge("{'op':'insert','after':{'id':1,'old':1}}");
    table.push("{'op':'insert','after':{'id':2,'young':2}}");

    table.push("{'op':'insert','after':{'id':3,'old':0.5,'young':0.25}}");
    widened();

    assertThat(table.rows("id, old, young")).containsExactly("1|1|null", "2|null|2", "3|0.5|0.25");
  }

  @Test
  void aPartitionColumnAndAClusteredKeyAreWidenedByARewriteWhilePushesGoOn() {
    table
        .columns("id INT64", "created_at DATE", "status STRING")
        .with("'clustering': ['id'], 'requirePartitionFilter': true")
        .save();
    table.merge(
        "{'op':'insert','after':{'id':1,'created_at':'2026-01-01','status':'a'}}",
        "{'op':'insert','after':{'id':2,'created_at':'2026-02-01','status':'b'}}");
    table.push("{'op':'update','after':{'id':1,'created_at':'2026-01-01','status':'pending'}}");
    String[] wider = {
      described("u", "created_at", MICROS, "'id':2,'created_at':1767225601000000"),
      described("u", "id", DECIMAL, "'id':'BNI='")
    };

    try (ArmedFault stall =
        sandbox
            .faults()
            .inject(Fault.of(FaultKind.STALL_AFTER).dataset(table.name).job("INSERT"))) {
      table.push(wider);
      long first = operations.newest();
      await().until(() -> stall.fired() > 0);
      table.push(wider).ask("flush");
      assertThat(operations.newest()).isEqualTo(first);
      stall.release();
    }
    widened();

    assertThat(table.rows("id, created_at, status"))
        .containsExactlyInAnyOrder(
            "1|2026-01-01T00:00:00|pending", "2|2026-01-01T00:00:01|b", "12.34|null|null");
    assertThat(bigQuery.definition(table.name, "orders").getTimePartitioning().getField())
        .isEqualTo("created_at");
    assertThat(table.merges().get(0).get("pruned").asBoolean()).isTrue();
    table.put().expect(200);
  }
}
