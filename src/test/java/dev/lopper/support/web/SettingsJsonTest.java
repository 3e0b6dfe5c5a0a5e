package dev.lopper.support.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.table.TableRequest;
import dev.lopper.testing.Damage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

class SettingsJsonTest {
  record Settings(Integer port, Instant at, BigDecimal price, JsonNode key, TableRequest table) {}

  private static final String RICH =
      """
      {"port": 5432, "at": "2030-01-31 09:00:00+00", "price": 6.25, "key": {"a": [1, null]},
       "table": {"primaryKey": ["id"], "deletes": "soft", "maximumBytesBilled": 2e10,
       "columns": [{"name": "größe", "mode": "REQUIRED", "scale": 2, "fields": [{"name": "a"}]}],
       "mergePredicate": {"enabled": true, "range": {"start": 0, "end": "10", "interval": 1}}}}""";

  private static Settings read(String json) throws IOException {
    return read(json.getBytes(UTF_8));
  }

  private static Settings read(byte[] body) throws IOException {
    try {
      return StrictJson.MAPPER.readValue(
          SentBody.textOf(new ByteArrayInputStream(body)), Settings.class);
    } catch (JacksonException e) {
      throw JsonFailures.explain(e);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"5432", "5432.0", "5.432e3", "\"5432\"", "\" 5432.0\u00A0\""})
  void aWholeNumberIsReadHoweverItIsWritten(String port) throws IOException {
    assertThat(read("{\"port\": " + port + "}").port()).isEqualTo(5432);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2030-01-31T09:00:00.000000001Z",
        "2030-01-31 10:00:00+01",
        "2030-01-31 09:00:00 UTC",
        " 2030-01-31T09:00"
      })
  void aTimeIsReadAsPsqlAndBigQueryPrintIt(String at) throws IOException {
    assertThat(read("{\"at\": \"" + at + "\"}").at()).isEqualTo("2030-01-31T09:00:00Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {"port": 5432.5}       | 'port' must be a whole number
          {"port": 4294972728}   | 'port' is out of range
          {"at": 1896080400}     | 'at' must be a time such as
          {"at": "03/02/2030"}   | 'at' must be a time such as
          {"port": 1             | at line 1, column 11. It is cut short
          """)
  void aRefusalNamesItsCause(String json, String cause) {
    assertThatThrownBy(() -> read(json))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {"port": 1,}           | 12
          {"key": [1,]}          | 12
          {"port": 1 "at": null} | 12
          /* a */ {"port": 1}    | 1
          ```json {"port": 1}    | 1
          {'port': 1}            | 2
          {“port”: 1}            | 2
          {port: 1}              | 2
          {"key": True}          | 9
          {"price": NaN}         | 14
          {"port": 007}          | 11
          {"key": "C:\\keys"}    | 13
          {"key": "a\tb"}        | 11
          {"port": 1} {}         | 13
          {"port": 1, "port": 2} | 19
          """)
  void brokenJsonIsRefusedWithItsLineAndColumn(String json, int column) {
    assertThatThrownBy(() -> read("\n" + json))
        .isInstanceOf(RefusedException.class)
        .hasMessage(
            "The body has invalid JSON or a repeated field at line 2, column %d. Check its commas,"
                + " brackets and straight double quotes. JSON has no comments.",
            column);
  }

  @Test
  void theWidestTableFitsButValuesNestingAndNumbersAreBounded() throws IOException {
    String column = "{\"name\":\"c\",\"type\":\"INT64\",\"mode\":\"NULLABLE\",\"scale\":1}";
    String columns = String.join(",", Collections.nCopies(10_000, column));

    assertThat(read("{\"table\":{\"columns\":[" + columns + "]}}").table().columns())
        .hasSize(10_000);
    for (String key :
        new String[] {"[" + "{},".repeat(125_000), "[".repeat(50), "1".repeat(1001)}) {
      assertThatThrownBy(() -> read("{\"key\":" + key + "}"))
          .hasMessageContainingAll("250,000", "50 levels", "1,000 characters");
    }
  }

  @Test
  void onlyALargeBodyWaitsForAPermitAndOneDeclaredTooLargeIsNotRead() throws IOException {
    AtomicBoolean waited = new AtomicBoolean();

    sent(new ByteArrayInputStream(new byte[65_536]), -1).text(() -> waited.set(true));
    assertThat(waited).isFalse();
    sent(new ByteArrayInputStream(new byte[65_537]), -1).text(() -> waited.set(true));
    assertThat(waited).isTrue();
    assertThatThrownBy(() -> sent(InputStream.nullInputStream(), 9 << 20).text(() -> {}))
        .hasMessageContaining("8 MiB");
  }

  @Test
  void damagedUtf16AndAnUnknownCharsetAreRefused() {
    byte[] halfASurrogatePair = {'"', 0, 0, (byte) 0xD8, '"', 0};
    SentBody unknown = new SentBody(InputStream.nullInputStream(), -1, "a/b; charset=none", null);

    assertThatThrownBy(() -> read(halfASurrogatePair)).hasMessageContaining("not valid UTF-16LE");
    assertThatThrownBy(() -> unknown.text(() -> {})).hasMessageContaining("charset is unknown");
  }

  private static SentBody sent(InputStream bytes, long declaredLength) {
    return new SentBody(bytes, declaredLength, null, null);
  }

  @Test
  void pastedTextLosesTheInvisibleSpacesAroundIt() {
    assertThat(Texts.orNull("\uFEFF\u00A0 unit price\u200B\r\n")).isEqualTo("unit price");
    assertThat(Texts.orNull("\u00A0")).isNull();
  }

  @Property(seed = "1", tries = 5_000)
  void damagedSettingsEndInAValueOrAClearError(@ForAll Random random) {
    anyBytesEndInAValueOrAClearError(Damage.of(RICH, random));
  }

  @Property(seed = "1")
  void anyBytesEndInAValueOrAClearError(@ForAll byte[] body) {
    assertClear(catchThrowable(() -> read(body)));
  }

  private static void assertClear(Throwable failure) {
    if (failure != null) {
      assertThat(failure)
          .isInstanceOf(RefusedException.class)
          .hasMessageEndingWith(".")
          .hasMessageNotContainingAny("Exception", "jackson", "java.", "dev.lopper");
    }
  }
}
