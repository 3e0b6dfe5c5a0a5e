package dev.lopper.source.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.change.ColumnHasher;
import dev.lopper.schema.Adjustments;
import dev.lopper.schema.Column;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.table.TableSettings;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdjustedValuesTest {
  private static final Map<String, Adjustments> COUNTS =
      Map.of(
          "exact", Adjustments.NONE,
          "clamped", new Adjustments(1, 0, 0),
          "cut", new Adjustments(0, 1, 0),
          "replaced", new Adjustments(0, 0, 1));

  private static Envelope read(Column column, String json) {
    return Readers.of(column).read(message(json)).orElseThrow();
  }

  private static Message message(String json) {
    return Message.of(json.replace('\'', '"').getBytes(UTF_8));
  }

  private static String withSchema(String field, String value) {
    return "{'schema':{'fields':[{'field':'after','fields':[{'field':'v',%s}]}]},'payload':%s}"
        .formatted(field, insert(value));
  }

  private static String insert(String value) {
    return "{'op':'c','after':{'id':1,'v':" + value + "}}";
  }

  private static void assertStored(Envelope envelope, String stored, String how) {
    assertThat(envelope.change().after().get("v"))
        .isEqualTo(new Value.Scalar(stored.replace('\'', '"')));
    assertThat(envelope.adjustments()).isEqualTo(COUNTS.get(how));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          TIMESTAMP | 2026-01-01T23:59:59.9999999Z      | 2026-01-01T23:59:59.999999Z       | cut
          TIMESTAMP | 2026-01-01T00:00:00.123456000Z    | 2026-01-01T00:00:00.123456Z       | exact
          TIME      | 09:00:00.000000001                | 09:00:00                          | cut
          INTERVAL  | PT-1.0000019S                     | 0-0 0 -0:0:1.000001               | cut
          TIMESTAMP | Infinity                          | 9999-12-31T23:59:59.999999Z       | clamped
          DATETIME  | -infinity                         | 0001-01-01 00:00:00               | clamped
          DATE      | +infinity                         | 9999-12-31                        | clamped
          DATETIME  | 9999-12-31T23:59:59.9999999       | 9999-12-31 23:59:59.999999        | clamped
          DATETIME  | 9999-12-31T23:59:59.999999        | 9999-12-31 23:59:59.999999        | exact
          DATETIME  | 9999-12-31 24:00:00               | 9999-12-31 23:59:59.999999        | clamped
          TIMESTAMP | 9999-12-31T23:59:59-08:00         | 9999-12-31T23:59:59.999999Z       | clamped
          TIMESTAMP | 0001-01-01T00:00:00+01:00         | 0001-01-01T00:00:00Z              | clamped
          TIMESTAMP | 0001-12-31 23:00:00+00 BC         | 0001-01-01T00:00:00Z              | clamped
          TIMESTAMP | +275760-09-13T00:00:00.000Z       | 9999-12-31T23:59:59.999999Z       | clamped
          TIMESTAMP | -1000000000-01-01T00:00:00Z       | 0001-01-01T00:00:00Z              | clamped
          DATE      | +999999999-12-31                  | 9999-12-31                        | clamped
          DATE      | 4713-01-01 BC                     | 0001-01-01                        | clamped
          TIME      | 24:00:00                          | 23:59:59.999999                   | clamped
          TIMESTAMP | 2016-12-31T23:59:60Z              | 2016-12-31T23:59:59.999999Z       | clamped
          INTERVAL  | infinity                          | 10000-0 3660000 87840000:0:0      | clamped
          RANGE     | [2026-01-01,infinity)             | [2026-01-01, 9999-12-31)          | clamped
          STRING    | infinity                          | infinity                          | exact
          STRING    | a\\ud83d\\ud83d\\ude00\\ude00     | a\uFFFD\uD83D\uDE00\uFFFD         | replaced
          JSON      | \\udc00                           | '\uFFFD'                          | replaced
          """)
  void storesTextInItsNearestForm(Type type, String text, String stored, String how) {
    assertStored(read(Column.of("v", type), insert("'" + text + "'")), stored, how);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          Date           | DATE      | 2146033979           | 9999-12-31                    | clamped
          Date           | DATE      | -2147472692          | 9999-12-31                    | clamped
          Date           | DATE      | -2147472691          | 0001-01-01                    | clamped
          Date           | DATE      | -622191234           | 9999-12-31                    | clamped
          Date           | DATE      | -625821272           | 0001-01-01                    | clamped
          Date           | DATE      | 2147483647           | 9999-12-31                    | clamped
          Timestamp      | DATETIME  | 9223372036825200     | 9999-12-31 23:59:59.999999    | clamped
          Timestamp      | DATETIME  | -9223372036832400    | 0001-01-01 00:00:00           | clamped
          Timestamp      | DATETIME  | 9223372036825200000  | 9999-12-31 23:59:59.999999    | clamped
          Timestamp      | DATETIME  | 9223058401542000000  | 0001-01-01 00:00:00           | clamped
          Timestamp      | DATETIME  | 8640000000000000     | 9999-12-31 23:59:59.999999    | clamped
          MicroTimestamp | TIMESTAMP | 9223372036825200000  | 9999-12-31T23:59:59.999999Z   | clamped
          MicroTimestamp | DATETIME  | -9223372036832400000 | 0001-01-01 00:00:00           | clamped
          MicroTimestamp | DATETIME  | -9223372036854775808 | 0001-01-01 00:00:00           | clamped
          NanoTimestamp  | DATETIME  | 9223372036854775807  | 9999-12-31 23:59:59.999999    | clamped
          NanoTimestamp  | DATETIME  | -4852116231933722724 | 9999-12-31 23:59:59.999999    | clamped
          NanoTimestamp  | DATETIME  | 1767225600123456789  | 2026-01-01 00:00:00.123456    | cut
          NanoTimestamp  | DATETIME  | 1767225600123456000  | 2026-01-01 00:00:00.123456    | exact
          NanoTimestamp  | DATETIME  | -1                   | 1969-12-31 23:59:59.999999    | cut
          NanoTimestamp  | STRING    | 1767225600123456789  | 2026-01-01 00:00:00.123456789 | exact
          NanoTimestamp  | INT64     | 9223372036854775807  | 9223372036854775807           | exact
          NanoTime       | TIME      | 86399999999999       | 23:59:59.999999               | cut
          NanoTime       | INTERVAL  | 90000000000001       | 0-0 0 25:0:0                  | cut
          MicroTime      | TIME      | 86400000000          | 23:59:59.999999               | clamped
          ZonedTime      | TIME      | '24:00:00Z'          | 23:59:59.999999               | clamped
          ZonedTimestamp | TIMESTAMP | '-infinity'          | 0001-01-01T00:00:00Z          | clamped
          IsoDate        | DATE      | '+5877611-06-21Z'    | 9999-12-31                    | clamped
          IsoDate        | DATE      | '+292269055-12-02Z'  | 0001-01-01                    | clamped
          IsoTimestamp   | DATETIME  | '+294247-01-10T04:00:25.2Z' | 9999-12-31 23:59:59.999999 | clamped
          MicroDuration  | INTERVAL  | -9223372036854775808 | -10000-0 -3660000 -87840000:0:0 | clamped
          """)
  void storesDebeziumsTimesInTheirNearestForm(
      String name, Type type, String value, String stored, String how) {
    String field = "'name':'io.debezium.time." + name + "'";
    assertStored(read(Column.of("v", type), withSchema(field, value)), stored, how);
  }

  @Test
  void jsonHoldsInfinitiesAndNanosecondsAsTheyAre() {
    String field = "'type':'array','items':{'name':'io.debezium.time.NanoTimestamp'}";
    assertStored(
        read(Column.of("v", Type.JSON), withSchema(field, "[9223372036854775807,1]")),
        "['infinity','1970-01-01 00:00:00.000000001']",
        "exact");
  }

  @Test
  void halfAPairInTheNameOfAJsonMemberIsReplaced() {
    assertStored(
        read(Column.of("v", Type.JSON), insert("{'a\\ud83d':1,'\\ude00b':2}")),
        "{'a\uFFFD':1,'\uFFFDb':2}",
        "replaced");
  }

  @Test
  void eachElementAndFieldCountsButNotTheOldRow() {
    Column struct =
        new Column(
            "v",
            Type.STRUCT,
            Column.Mode.REPEATED,
            List.of(Column.of("at", Type.TIME), Column.of("note", Type.STRING)),
            Column.Traits.NONE);
    String row =
        "{'id':1,'v':[{'at':'24:00','note':'\\ud800'},{'at':'1:00:00.0000001'},{'at':'24:00'}]}";

    Envelope update = read(struct, "{'op':'u','before':%s,'after':%s}".formatted(row, row));

    assertThat(update.adjustments()).isEqualTo(new Adjustments(2, 1, 1));
    assertThat(update.change().before()).isEqualTo(update.change().after());
    assertThat(read(struct, "{'op':'d','before':" + row + "}").adjustments().any()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"20260-01-01", "0044-03-15 BC", "10000-02-01", "2026-01-01 24:00:01"})
  void aTimeThatDoesNotMeanForEverIsStillRefused(String text) {
    assertThatThrownBy(() -> read(Column.of("v", Type.DATETIME), insert("'" + text + "'")))
        .isInstanceOf(UnreadableChangeException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'op':'c','after':{'id':'infinity'}}",
        "{'op':'d','before':{'id':'2026-01-01 00:00:00.0000001'}}",
        "{'op':'u','before':{'id':'infinity'},'after':{'id':'2026-01-01'}}"
      })
  void aKeyIsNeverAltered(String json) {
    ChangeReader reader =
        new ChangeReader(
            Readers.settings(TableSettings.NewColumns.ADD, List.of()),
            TableDefinition.unpartitioned(
                new TableName("p", "d", "t"), List.of(Column.of("id", Type.TIMESTAMP))),
            List.of(),
            ColumnHasher.NONE);

    for (ThrowingCallable reading :
        List.<ThrowingCallable>of(
            () -> reader.read(message(json)), () -> reader.readKey(message("{'id':'infinity'}")))) {
      assertThatThrownBy(reading)
          .isInstanceOfSatisfying(
              UnreadableChangeException.class, e -> assertThat(e.isAlteredKey()).isTrue());
    }
    assertThat(reader.read(message("{'op':'c','after':{'id':'2026-01-01'}}"))).isPresent();
  }
}
