package dev.lopper.source.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.change.ColumnHasher;
import dev.lopper.schema.Column;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.table.ColumnSetting;
import dev.lopper.table.MergePredicate;
import dev.lopper.table.SettingsBuilder;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableSettings.OnSchemaChange;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WiderTypesTest {
  private static final Map<String, String> SCHEMAS =
      Map.of(
          "decimal",
              "'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'12'}",
          "variable", "'name':'io.debezium.data.VariableScaleDecimal'",
          "micros", "'name':'io.debezium.time.MicroTimestamp'",
          "zoned", "'name':'io.debezium.time.ZonedTimestamp'");

  /**
   * What becomes of a value: the type that its column is widened to and the value, or "refused".
   */
  private static String outcome(
      OnSchemaChange setting, String role, Column column, String schema, String value) {
    List<ColumnSetting> declared =
        role.equals("declared") ? List.of(ColumnSetting.of("v", column.typeName())) : List.of();
    TableSettings settings =
        SettingsBuilder.from(Readers.settings(TableSettings.NewColumns.ADD, declared))
            .with("mergePredicate", MergePredicate.of(false, null, false))
            .with("onSchemaChange", setting)
            .with("primaryKey", List.of(role.equals("key") ? "v" : "id"))
            .toSettings();
    Partitioning by =
        column.type() == Type.INT64
            ? Partitioning.byRange("v", new IntegerRange(0, 10, 1))
            : Partitioning.byTime("v", column.type(), Granularity.DAILY);
    TableDefinition target =
        new TableDefinition(
            new TableName("p", "d", "t"),
            List.of(Column.of("id", Type.INT64), column),
            role.equals("partition") ? by : null,
            List.of(),
            null,
            false);
    String json = "{'op':'c','after':{'v':" + value + ",'id':1}}";
    if (!schema.equals("none")) {
      json =
          "{'schema':{'fields':[{'field':'after','fields':[{'field':'v',%s}]}]},'payload':%s}"
              .formatted(SCHEMAS.getOrDefault(schema, "'type':'" + schema + "'"), json);
    }
    ChangeReader reader = new ChangeReader(settings, target, List.of(), ColumnHasher.NONE);
    try {
      Message message = Message.of(json.replace('\'', '"').getBytes(UTF_8));
      Value stored = reader.read(message).orElseThrow().change().after().get("v");
      return reader.widenedColumns().stream().map(Column::typeName).findFirst().orElse("unchanged")
          + " "
          + ((Value.Scalar) stored).text();
    } catch (UnreadableChangeException e) {
      assertThat(reader.widenedColumns()).isEmpty();
      return "refused";
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          declared  | INT64    | decimal  | 'BNI='                      | NUMERIC 12.34
          declared  | INT64    | decimal  | 'BLA='                      | unchanged 12
          declared  | NUMERIC  | variable | {'scale':12,'value':'AQ=='} | BIGNUMERIC 0.000000000001
          declared  | NUMERIC  | string   | '0.000000000001'            | BIGNUMERIC 0.000000000001
          declared  | INT64    | double   | 1.5                         | FLOAT64 1.5
          declared  | BOOL     | int32    | 2                           | INT64 2
          declared  | DATE     | micros   | 1000000                     | DATETIME 1970-01-01 00:00:01
          declared  | DATETIME | zoned    | '2026-01-01T09:00:00+01:00' | TIMESTAMP 2026-01-01T08:00:00Z
          declared  | INT64    | none     | 1.5                         | refused
          declared  | INT64    | string   | 'abc'                       | refused
          declared  | INT64    | string   | '007'                       | unchanged 7
          inferred  | INT64    | none     | 1.5                         | BIGNUMERIC 1.5
          inferred  | INT64    | none     | 9223372036854775808         | BIGNUMERIC 9223372036854775808
          inferred  | INT64    | none     | 'abc'                       | refused
          inferred  | INT64    | string   | 'abc'                       | STRING abc
          inferred  | INT64    | string   | '007'                       | STRING 007
          inferred  | INT64    | string   | '12.50'                     | BIGNUMERIC 12.5
          inferred  | NUMERIC  | string   | 'NaN'                       | refused
          inferred  | DATE     | double   | 1.5                         | refused
          key       | INT64    | none     | 1.5                         | refused
          key       | INT64    | double   | 1.5                         | BIGNUMERIC 1.5
          key       | NUMERIC  | string   | 'abc'                       | refused
          partition | INT64    | decimal  | 'BNI='                      | refused
          partition | DATE     | string   | 'soon'                      | refused
          partition | DATE     | micros   | 1000000                     | DATETIME 1970-01-01 00:00:01
          """)
  void aValueThatDoesNotFitWidensItsColumnOnlyWhereNothingIsLost(
      String role, Type type, String schema, String value, String expected) {
    assertThat(outcome(OnSchemaChange.FOLLOW, role, Column.of("v", type), schema, value))
        .isEqualTo(expected);
  }

  @Test
  void aSchemaLiftsALimitOfLengthOrPrecision() {
    Column text = limited(Type.STRING, new Column.Traits(2L, null, null, null, false, false));
    Column money = limited(Type.NUMERIC, new Column.Traits(null, 3, 1, null, false, false));

    assertThat(outcome(OnSchemaChange.FOLLOW, "declared", text, "string", "'abc'"))
        .isEqualTo("STRING abc");
    assertThat(outcome(OnSchemaChange.FOLLOW, "declared", money, "decimal", "'BNI='"))
        .isEqualTo("NUMERIC 12.34");
    assertThat(outcome(OnSchemaChange.FOLLOW, "declared", text, "none", "'abc'"))
        .isEqualTo("refused");
  }

  private static Column limited(Type type, Column.Traits traits) {
    return new Column("v", type, Column.Mode.NULLABLE, List.of(), traits);
  }

  @Test
  void holdAndContinueWidenNothing() {
    for (OnSchemaChange setting : List.of(OnSchemaChange.HOLD, OnSchemaChange.CONTINUE)) {
      assertThat(outcome(setting, "inferred", Column.of("v", Type.INT64), "double", "1.5"))
          .isEqualTo("refused");
    }
  }
}
