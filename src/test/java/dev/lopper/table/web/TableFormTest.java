package dev.lopper.table.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lopper.schema.Column;
import dev.lopper.schema.Encoding;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ColumnSetting;
import dev.lopper.testing.Damage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableFormTest {
  private static final ColumnSetting REQUIRED_ID =
      new ColumnSetting("id", "INT64", Column.Mode.REQUIRED, null, null, null, null);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id INT64 NOT NULL\n`unit price` NUMERIC(12,2)",
        "\uFEFF id\tINT64  not null,\r\n\r\n  `unit price` NUMERIC(12,2),\r\n",
        "id:INT64 NOT NULL, `unit price`:NUMERIC(12,2)",
        "\u00A0id\u00A0INT64 NOT\u00A0NULL\n\u200B`unit price` NUMERIC(12,2)",
        """
        [{"name": "id", "type": "INT64", "mode": "required", "description": "The key"},
         {"name": "unit price", "type": "NUMERIC(12,2)"}]"""
      })
  void columnsAreReadAsTypedOrPasted(String text) {
    assertThat(ColumnText.read(text))
        .containsExactly(REQUIRED_ID, ColumnSetting.of("unit price", "NUMERIC(12,2)"));
  }

  @Test
  void plainColumnsAreWrittenAsLines() {
    assertThat(ColumnText.write(List.of(REQUIRED_ID, ColumnSetting.of("a b", "ARRAY<STRING>"))))
        .isEqualTo("id INT64 NOT NULL\n`a b` ARRAY<STRING>");
  }

  @Test
  void columnsThatDdlCannotExpressAreWrittenAsJson() {
    List<ColumnSetting> columns =
        List.of(
            new ColumnSetting("at", null, null, false, null, Encoding.EPOCH_MILLIS, null),
            new ColumnSetting("owner", "STRUCT", null, null, List.of(REQUIRED_ID), null, null));

    assertThat(ColumnText.read(ColumnText.write(columns))).isEqualTo(columns);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"20 GB|20000000000", "1.5gib|1610612736", "1,000,001|1000001", "512 B|512"})
  void sizesAreReadInEitherKindOfUnit(String text, long bytes) {
    assertThat(Amounts.readBytes(text)).hasValue(bytes);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 1023, 1024, 20L << 30, (20L << 30) + 1, 1L << 62, Long.MAX_VALUE})
  void aSizeIsNeverRounded(long bytes) {
    assertThat(Amounts.readBytes(Amounts.writeBytes(bytes))).hasValue(bytes);
  }

  @ParameterizedTest
  @CsvSource({"PT90S,90s", "PT5M,5m", "PT25H,25h", "P90D,90d"})
  void aDurationIsWrittenInTheLargestUnitThatIsExact(Duration duration, String text) {
    assertThat(Amounts.write(duration)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "maximumBytesBilled|1,5 GB",
        "maximumBytesBilled|1,500 GB",
        "maximumBytesBilled|1.000",
        "maximumBytesBilled|99999999 PiB",
        "mergePredicate.range|0 to 9",
        "mergePredicate.range|0, 99999999999999999999, 1",
        "deletes|GENTLE",
        "columns|[{\"name\": "
      })
  void textThatIsNoValueIsRefusedOnItsField(String field, String text) {
    assertThatExceptionOfType(RefusedException.class)
        .isThrownBy(TableForm.EMPTY.with(field, text)::toRequest)
        .satisfies(
            refusal ->
                assertThat(refusal.problems())
                    .extracting(FieldProblem::field)
                    .containsExactly(field));
  }

  @Test
  void moreColumnsThanATableCanHaveAreRefused() {
    assertThat(ColumnText.read("a,".repeat(4_900))).hasSize(4_900);
    assertThatExceptionOfType(RefusedException.class)
        .isThrownBy(() -> ColumnText.read("a,".repeat(4_901)))
        .withMessageContaining("4,900 columns");
  }

  @Property(seed = "1", tries = 5_000)
  void aDamagedFieldEndsInARequestOrARefusalOnAField(@ForAll Random random) {
    for (String valid :
        List.of(
            "id INT64 NOT NULL,\n`a b`:ARRAY<NUMERIC(9,2)>",
            "[{\"name\": \"id\", \"mode\": \"required\", \"scale\": 2, \"fields\": [{}]}]",
            "1.5 GiB",
            "-10, 1000, 10")) {
      anyBytesEndInARequestOrARefusalOnAField(Damage.of(valid, random));
    }
  }

  @Property(seed = "1")
  void anyBytesEndInARequestOrARefusalOnAField(@ForAll byte[] typed) {
    for (String field : List.of("columns", "maximumBytesBilled", "mergePredicate.range")) {
      try {
        assertThat(TableForm.EMPTY.with(field, new String(typed, UTF_8)).toRequest()).isNotNull();
      } catch (RefusedException refusal) {
        assertThat(refusal.problems()).map(FieldProblem::field).containsExactly(field);
      }
    }
  }

  @Test
  void aSwitchGoesOffOnlyIfTheFormHadIt() {
    TableForm saved = TableForm.EMPTY.with("shown", true).with("kept", true).with("unseen", true);

    TableForm typed =
        saved.typed(Map.of("_shown", List.of(""), "_kept", List.of(""), "kept", List.of("true")));

    assertThat(List.of(typed.on("shown"), typed.on("kept"), typed.on("unseen")))
        .containsExactly(false, true, true);
  }
}
