package dev.lopper.source.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.schema.Column;
import dev.lopper.schema.Encoding;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.table.ColumnSetting;
import dev.lopper.table.TableSettings.NewColumns;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueReaderTest {
  private static final Column ADDRESS =
      new Column(
          "v",
          Type.STRUCT,
          Column.Mode.NULLABLE,
          List.of(
              Column.of("city", Type.STRING).withMode(Column.Mode.REQUIRED),
              Column.of("since", Type.DATE)),
          Column.Traits.NONE);

  private static Column column(String type) {
    if (type.startsWith("[")) {
      return column(type.substring(1)).withMode(Column.Mode.REPEATED);
    }
    return type.equals("STRUCT") ? ADDRESS : Column.of("v", Type.valueOf(type));
  }

  private static String read(ChangeReader reader, String fieldSchema, String value) {
    String json = "{'op':'c','after':{'v':" + value + ",'id':1}}";
    if (fieldSchema != null) {
      json =
          "{'schema':{'fields':[{'field':'after','fields':[{'field':'v',%s}]}]},'payload':%s}"
              .formatted(fieldSchema, json);
    }
    Message message = Message.of(json.replace('\'', '"').getBytes(UTF_8));
    return show(reader.read(message).orElseThrow().change().after().get("v")).replace('"', '\'');
  }

  private static String show(Value value) {
    if (value instanceof Value.Items items) {
      return items.items().stream()
          .map(ValueReaderTest::show)
          .collect(Collectors.joining("; ", "<", ">"));
    }
    return value instanceof Value.Scalar scalar ? scalar.text() : value.toString();
  }

  private static ChangeReader encoded(String type, Encoding encoding) {
    return Readers.of(
        NewColumns.ADD,
        List.of(new ColumnSetting("V", null, null, null, null, encoding, 2)),
        column(type));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          INT64      | 9007199254740993                      | 9007199254740993
          INT64      | ' 42 '                                | 42
          BIGNUMERIC | 0.12345678901234567890123456789       | 0.12345678901234567890123456789
          NUMERIC    | {'scale':2,'value':'BNI='}            | 12.34
          FLOAT64    | -Infinity                             | -Infinity
          BOOL       | 1                                     | true
          STRING     | 1.50                                  | 1.50
          STRING     | {'ref': 98765432109876543210123}      | {'ref':98765432109876543210123}
          STRING     | [4, null, [6]]                        | [4,null,[6]]
          JSON       | {'r': 0.12345678901234567891}         | {'r':0.12345678901234567891}
          JSON       | 'text'                                | 'text'
          JSON       | [null]                                | [null]
          JSON       | null                                  | NULL
          RANGE      | {'start':'2026-01-01','end':null}     | [2026-01-01, UNBOUNDED)
          RANGE      | '[2026-01-01, 2026-02-01)'            | [2026-01-01, 2026-02-01)
          GEOGRAPHY  | {'type':'Point','coordinates':[1,2]}  | {'type':'Point','coordinates':[1,2]}
          GEOGRAPHY  | {'wkb':'AQID','srid':4326}            | 010203
          [INT64     | [1, '2']                              | <1; 2>
          [INT64     | []                                    | <>
          STRUCT     | {'City':'Oslo','extra':null}          | <Oslo; NULL>
          [STRUCT    | [{'since':'2026-01-02','city':'Rom'}] | <<Rom; 2026-01-02>>
          """)
  void readsEveryTypeExactly(String type, String json, String expected) {
    assertThat(read(Readers.of(column(type)), null, json)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          [INT64  | [4, null, 6]              | holds a null
          [INT64  | [[1, 2], [3, 4]]          | cannot hold this object or array
          [INT64  | 1                         | Send an array
          STRUCT  | {'since':'2026-01-01'}    | 'city' is required
          STRUCT  | {'city':'a','zip':1}      | 'zip' is not a field
          STRUCT  | {'city':'a','since':'x'}  | In the field 'since'
          NUMERIC | 'BNI='                    | BASE64_DECIMAL
          DATE    | 20000                     | EPOCH_DAYS
          BYTES   | 1234                      | Send it as a string
          JSON    | {'a': NaN}                | not a number that JSON can hold
          RANGE   | {'from':'2026-01-01'}     | 'start' and 'end'
          """)
  void refusesWhatItCannotKeep(String type, String json, String cause) {
    assertThatThrownBy(() -> read(Readers.of(column(type)), null, json))
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          DATE      | EPOCH_DAYS     | -1                  | 1969-12-31
          [DATE     | EPOCH_DAYS     | [0, '1']            | <1970-01-01; 1970-01-02>
          TIMESTAMP | EPOCH_SECONDS  | 1767225600.000001   | 2026-01-01T00:00:00.000001Z
          TIMESTAMP | EPOCH_MILLIS   | -1                  | 1969-12-31T23:59:59.999000Z
          TIMESTAMP | EPOCH_MILLIS   | '2026-01-01 01:00Z' | 2026-01-01T01:00:00Z
          DATETIME  | EPOCH_MICROS   | '1767225600000000'  | 2026-01-01 00:00:00
          TIME      | EPOCH_NANOS    | 3600000001000       | 01:00:00.000001
          NUMERIC   | BASE64_DECIMAL | '+y4='              | -12.34
          NUMERIC   | BASE64_DECIMAL | 12.34               | 12.34
          JSON      | JSON_TEXT      | 'null'              | null
          JSON      | JSON_TEXT      | null                | NULL
          JSON      | JSON_TEXT      | '[1, 2]'            | [1,2]
          """)
  void readsADeclaredEncoding(String type, Encoding encoding, String json, String expected) {
    assertThat(read(encoded(type, encoding), null, json)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TIMESTAMP | EPOCH_SECONDS | 1767225600000       | Is its unit right?
          TIMESTAMP | EPOCH_MICROS  | 1767225600000000000 | outside the years
          TIMESTAMP | EPOCH_MILLIS  | 1e999999999         | outside the years
          DATE      | EPOCH_DAYS    | 1.5                 | finer
          DATE      | EPOCH_DAYS    | 1767225600          | outside the years
          TIME      | EPOCH_SECONDS | 86401               | up to 24:00
          """)
  void refusesAnEpochThatDoesNotFit(String type, Encoding encoding, String json, String cause) {
    assertThatThrownBy(() -> read(encoded(type, encoding), null, json)).hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          io.debezium.time.Date                   | 20454                       | DATE       | 2026-01-01
          org.apache.kafka.connect.data.Time      | 1500                        | TIME       | 00:00:01.500000
          io.debezium.time.MicroTime              | 1500                        | TIME       | 00:00:00.001500
          io.debezium.time.NanoTime               | 2000                        | TIME       | 00:00:00.000002
          io.debezium.time.Timestamp              | 1780267500000               | DATETIME   | 2026-05-31 22:45:00
          io.debezium.time.NanoTimestamp          | 1780267500000001000         | DATETIME   | 2026-05-31 22:45:00.000001
          io.debezium.time.ZonedTimestamp         | '2026-05-31T22:45:00-06:00' | TIMESTAMP  | 2026-06-01T04:45:00Z
          io.debezium.time.ZonedTime              | '06:13:16Z'                 | TIME       | 06:13:16
          io.debezium.time.IsoDate                | '2026-05-31Z'               | DATE       | 2026-05-31
          io.debezium.time.IsoTimestamp           | '2026-05-31T22:45:00Z'      | DATETIME   | 2026-05-31 22:45:00
          io.debezium.time.Interval               | 'P1Y2M3DT4H5M6S'            | INTERVAL   | 1-2 3 4:5:6
          io.debezium.time.MicroDuration          | 90000000000                 | INTERVAL   | 0-0 0 25:0:0
          io.debezium.data.VariableScaleDecimal   | {'scale':15,'value':'AeJA'} | BIGNUMERIC | 0.000000000123456
          org.apache.kafka.connect.data.Decimal   | 'BNI='                      | NUMERIC    | 12.34
          io.debezium.data.Json                   | '[1.10, null]'              | JSON       | [1.10,null]
          io.debezium.data.Bits                   | 'AQI='                      | STRING     | 001000000001
          io.debezium.data.Uuid                   | 'a-b'                       | STRING     | a-b
          """)
  void aLogicalTypeGivesANewColumnItsTypeAndValue(
      String name, String json, Type type, String expected) {
    ChangeReader reader = Readers.of();
    String schema =
        "'type':'string','name':'%s','parameters':{'scale':'2','connect.decimal.precision':'9','length':'12'}"
            .formatted(name);

    assertThat(read(reader, schema, json)).isEqualTo(expected);
    assertThat(reader.addedColumns()).containsExactly(Column.of("v", type));
  }

  @Test
  void aSchemaWinsOverAnEncodingAndAnIntegerColumnKeepsTheNumber() {
    String micros = "'name':'io.debezium.time.MicroTimestamp'";

    assertThat(read(encoded("TIMESTAMP", Encoding.EPOCH_SECONDS), micros, "1"))
        .isEqualTo("1970-01-01T00:00:00.000001Z");
    assertThat(read(Readers.of(column("INT64")), micros, "1")).isEqualTo("1");
  }

  @Test
  void anArrayOfALogicalTypeIsDecodedOnItsWayIntoJson() {
    String dates = "'type':'array','items':{'name':'io.debezium.time.Date'}";
    String decimals =
        "'type':'array','items':{'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}}";

    assertThat(read(Readers.of(), dates, "[0,null]")).isEqualTo("['1970-01-01',null]");
    assertThat(read(Readers.of(), decimals, "['BNI=']")).isEqualTo("[12.34]");
    assertThat(read(Readers.of(column("[NUMERIC")), decimals, "['BNI=']")).isEqualTo("<12.34>");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          STRING  | '__debezium_unavailable_value'
          JSON    | '__debezium_unavailable_value'
          BYTES   | 'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='
          [STRING | [ '__debezium_unavailable_value' ]
          [BYTES  | ['X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==']
          JSON    | ['b68a35a7-17ad-35b3-af2a-ae46edb4545a']
          JSON    | {'__debezium_unavailable_value': '__debezium_unavailable_value'}
          STRING  | '{\\'__debezium_unavailable_value\\':\\'__debezium_unavailable_value\\'}'
          [INT64  | [95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]
          """)
  void knowsTheToastPlaceholderInEachForm(String type, String json) {
    assertThat(read(Readers.of(column(type)), null, json)).isEqualTo("WITHHELD");
  }

  @Test
  void aValueThatOnlyStartsLikeThePlaceholderIsKept() {
    assertThat(read(Readers.of(column("[STRING")), null, "['__debezium_unavailable_value','b']"))
        .isEqualTo("<__debezium_unavailable_value; b>");
  }
}
