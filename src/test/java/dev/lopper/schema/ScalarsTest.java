package dev.lopper.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.testing.Damage;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScalarsTest {
  private static String parse(Type type, String text) {
    return Scalars.parse(Column.of("c", type), text).text();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TIMESTAMP  | 2026-05-31 22:45-06                    | 2026-06-01T04:45:00Z
          TIMESTAMP  | 2026-05-31 22:45:00.5+05:30            | 2026-05-31T17:15:00.500000Z
          TIMESTAMP  | 2026-05-31 22:45:00.000000 UTC         | 2026-05-31T22:45:00Z
          TIMESTAMP  | 2026-05-31T22:45:00Z                   | 2026-05-31T22:45:00Z
          TIMESTAMP  | 2026-05-31T22:45:00.000Z               | 2026-05-31T22:45:00Z
          TIMESTAMP  | 2026-05-31T22:45:00.120Z               | 2026-05-31T22:45:00.120000Z
          TIMESTAMP  | 2026-05-31T22:45:00.123456000Z         | 2026-05-31T22:45:00.123456Z
          TIMESTAMP  | 2026-05-31 22:45:00 America/Denver     | 2026-06-01T04:45:00Z
          TIMESTAMP  | 1883-11-18 12:00:00-06:59:56           | 1883-11-18T18:59:56Z
          TIMESTAMP  | 2026-05-31                             | 2026-05-31T00:00:00Z
          DATETIME   | 2026-02-28T24:00:00                    | 2026-03-01 00:00:00
          DATETIME   | 2026-05-31T22:45                       | 2026-05-31 22:45:00
          DATE       | 0001-1-1                               | 0001-01-01
          TIME       | 9:05                                   | 09:05:00
          INT64      | -9223372036854775808                   | -9223372036854775808
          INT64      | 1.0e3                                  | 1000
          INT64      | +007                                   | 7
          NUMERIC    | 1.50                                   | 1.5
          NUMERIC    | -0.0                                   | 0
          BIGNUMERIC | 0.000000000123456                      | 0.000000000123456
          BIGNUMERIC | 12345678901234567890123456789012       | 12345678901234567890123456789012
          FLOAT64    | 0.1                                    | 0.1
          FLOAT64    | -inf                                   | -Infinity
          BOOL       | T                                      | true
          BYTES      | -_8                                    | +/8=
          BYTES      | \\xfbff                                | +/8=
          INTERVAL   | 1 year 2 mons 3 days 04:05:06.78       | 1-2 3 4:5:6.780000
          INTERVAL   | -1 days +02:00:00                      | 0-0 -1 2:0:0
          INTERVAL   | -100:00:00                             | 0-0 0 -100:0:0
          INTERVAL   | P1Y2M3DT4H5M6.78S                      | 1-2 3 4:5:6.780000
          INTERVAL   | P0Y-1M0DT0H0M-0.5S                     | -0-1 0 -0:0:0.500000
          RANGE      | [2026-1-1,)                            | [2026-01-01, UNBOUNDED)
          JSON       | {"r": 0.12345678901234567891, "e": 1E2}| {"r":0.12345678901234567891,"e":1E2}
          """)
  void readsAValueExactly(Type type, String text, String canonical) {
    assertThat(parse(type, text)).isEqualTo(canonical);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TIMESTAMP  | infinity                                        | outside the range of times
          TIMESTAMP  | -infinity                                       | outside the range of times
          DATE       | 20260-01-01                                     | years 0001 to 9999
          DATE       | 0100-05-05 BC                                   | years 0001 to 9999
          TIMESTAMP  | 0000-06-30T23:00:00Z                            | years 0001 to 9999
          TIMESTAMP  | 9999-12-31T23:00:00-02:00                       | outside the range of times
          DATE       | 03/02/2026                                      | ambiguous
          TIMESTAMP  | 1767225600                                      | unknown unit
          TIMESTAMP  | 2026-01-01 09:00:00 CST                         | zones share abbreviations
          INT64      | ' '                                             | Send null
          TIMESTAMP  | 2026-02-29T00:00:00Z                            | not a real
          TIMESTAMP  | 2026-02-28T24:00:01Z                            | not a real
          TIMESTAMP  | 2026-02-28T12:00:00.Z                           | not a TIMESTAMP
          TIMESTAMP  | 2026-01-01T00:00:00.0000001Z                    | finer than a microsecond
          TIMESTAMP  | 2026-11-01 01:30:00 America/Denver              | clock change
          DATETIME   | 2026-01-01T00:00:00+02:00                       | has a time zone
          DATE       | 2026-01-01 09:00                                | has a time of day
          INT64      | 9223372036854775808                             | outside the range
          INT64      | 1e999999999                                     | outside the range
          INT64      | 1.5                                             | has a fraction
          NUMERIC    | 0.000000000123456                               | more than the 9 decimals
          NUMERIC    | 12345678901234567890123456789012                | too large
          BIGNUMERIC | 0.123456789012345678901234567890123456789012345 | more than the 38 decimals
          BIGNUMERIC | NaN                                             | not a number
          NUMERIC    | 1,234.5                                         | not a number
          FLOAT64    | 1e999                                           | outside the range
          FLOAT64    | 0x10                                            | not a number
          BOOL       | maybe                                           | not a BOOL
          RANGE      | [2026-02-01, 2026-01-01)                        | start before it ends
          JSON       | {"a": 1} 2                                      | not one JSON value
          JSON       | "\\ud800"                                       | surrogate
          """)
  void refusesWhatItWouldHaveToRoundOrGuess(Type type, String text, String cause) {
    assertThatThrownBy(() -> parse(type, text))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "18446744073709551616",
        "-9223372036854775809",
        "100000000000000000000",
        "9007199254740993.0",
        "0.10000000000000001",
        "1e400",
        "-1E+400",
        "1e-400",
        "1e99999999999"
      })
  void quotesANumberThatBigQuerysJsonWouldChange(String number) {
    assertThat(JsonText.quoteWideNumbers("{\"n\":[" + number + "]}"))
        .isEqualTo("{\"n\":[\"" + number + "\"]}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "18446744073709551615",
        "-9223372036854775808",
        "0.30000000000000004",
        "1.50",
        "1e308",
        "-0.0",
        "\"0.12345678901234567891\""
      })
  void leavesWhatBigQuerysJsonHolds(String json) {
    assertThat(JsonText.quoteWideNumbers(json)).isEqualTo(json);
  }

  @ParameterizedTest
  @ValueSource(strings = {"_PARTITIONTIME", "a`b", "a.b", "_lopper_deleted_at", ""})
  void refusesANameThatBigQueryOrLopperReserves(String name) {
    assertThat(Column.faultInName(name)).isPresent();
  }

  @ParameterizedTest
  @ValueSource(strings = {"window", "unit price", "größe", "1st"})
  void allowsANameThatOnlyNeedsQuoting(String name) {
    assertThat(Column.faultInName(name)).isEmpty();
  }

  @Test
  void base64MayBeWrapped() {
    assertThat(parse(Type.BYTES, "AQID\r\nBA==\n")).isEqualTo("AQIDBA==");
  }

  @Property(seed = "1", tries = 5_000)
  void aNumberReadsTheSameWithAndWithoutTheShortCut(@ForAll Random random) {
    String digits =
        random
            .ints(1 + random.nextInt(45), 0, 14)
            .mapToObj(n -> n > 9 ? "0" : "" + n)
            .collect(Collectors.joining());
    int point = 1 + random.nextInt(digits.length());
    String text =
        (random.nextBoolean() ? "-" : "")
            + digits.substring(0, point)
            + (point < digits.length() || random.nextBoolean() ? "." : "")
            + digits.substring(point);

    for (Type type : List.of(Type.INT64, Type.NUMERIC, Type.BIGNUMERIC)) {
      assertThat(outcome(type, text)).as(text).isEqualTo(outcome(type, text + "e0"));
    }
  }

  @Property(seed = "1", tries = 5_000)
  void aTimeReadsTheSameWithAndWithoutTheShortCut(@ForAll Random random) {
    String day =
        "%04d-%02d-%02d"
            .formatted(100 * random.nextInt(25), random.nextInt(14), random.nextInt(33));
    String text =
        day
            + "%s%02d:%02d:%02d%s%s"
                .formatted(
                    oneOf(random, "T", " "),
                    random.nextInt(26),
                    random.nextInt(62),
                    random.nextInt(62),
                    oneOf(random, "", ".", ".0", ".5", ".120", ".000000", ".000001", ".1234567"),
                    oneOf(random, "Z", "+00", "+00:00", " UTC"));

    assertThat(outcome(Type.DATE, day)).isEqualTo(outcome(Type.DATE, day.replace('-', '/')));
    assertThat(outcome(Type.TIMESTAMP, text))
        .as(text)
        .isEqualTo(outcome(Type.TIMESTAMP, text.replace('-', '/')));
  }

  private static String oneOf(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String outcome(Type type, String text) {
    try {
      return parse(type, text);
    } catch (BadValueException refused) {
      return "refused";
    }
  }

  @Property(seed = "1", tries = 10_000)
  void aDamagedValueIsRefusedOrReadsAsItself(@ForAll Random random) {
    String valid =
        oneOf(
            random,
            "2026-05-31 22:45:00.5+05:30",
            "2026-05-31 22:45 Europe/Oslo",
            "-1234.50e-1",
            "1-2 3 4:05:06.7",
            "P1Y2M3DT4H5M6.7S",
            "1 year 2 mons -3 days +04:05:06",
            "[2026-01-01, 2026-02-01)",
            "\\x0102",
            "AQID",
            "{\"a\": [1e3, \"b\"]}");
    String text = new String(Damage.of(valid, random), UTF_8);
    for (Type type : Type.values()) {
      anyTextIsRefusedOrBecomesAValueThatReadsAsItself(type, text);
    }
  }

  @Property(seed = "1")
  void anyBytesAreRefusedOrReadAsThemselves(@ForAll Type type, @ForAll byte[] bytes) {
    anyTextIsRefusedOrBecomesAValueThatReadsAsItself(type, new String(bytes, UTF_8));
  }

  @Provide
  Arbitrary<String> nearMisses() {
    List<String> pieces =
        List.of(
            "2026-02-28",
            "T23:59:59",
            " 1:02",
            ".",
            "5",
            "000",
            "999999999",
            "Z",
            "+14",
            ":30",
            "-",
            "e",
            "P",
            "T",
            "1Y",
            "9H",
            "S",
            " ",
            "[",
            ",",
            ")",
            "=",
            "\"",
            "Europe/Oslo");
    return Arbitraries.of(pieces).list().ofMaxSize(7).map(some -> String.join("", some));
  }

  @Property(seed = "1", tries = 20_000)
  void anyTextIsRefusedOrBecomesAValueThatReadsAsItself(
      @ForAll Type type, @ForAll("nearMisses") String text) {
    String canonical;
    try {
      canonical = parse(type, text);
    } catch (BadValueException refused) {
      assertThat(refused.reason()).endsWith(".");
      return;
    }
    assertThat(parse(type, canonical)).isEqualTo(canonical);
  }
}
