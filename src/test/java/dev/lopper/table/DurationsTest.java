package dev.lopper.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.schema.BadValueException;
import java.time.Duration;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  private static final Durations INTERVALS =
      new Durations(Duration.ofSeconds(5), Duration.ofDays(7));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PT90M",
        "pt1h30m",
        "P0DT1H30M",
        "PT1.5H",
        "90m",
        "90M",
        " 90 Min ",
        "90\u00a0minutes",
        "1h30m",
        "1 hour, 30 minutes",
        "1 hr and 30 mins",
        "1.5 hours",
        "01:30:00",
        "5400s",
        "5400000ms"
      })
  void oneDurationHasManySpellings(String typed) {
    assertThat(INTERVALS.read(typed)).hasMinutes(90);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      300                     | has no unit
      1:30                    | hours and minutes, or minutes and seconds
      P5M                     | months or years
      1 year                  | months or years
      1,5h                    | is not a duration
      1 0s                    | is not a duration
      1h 30                   | is not a duration
      -5m                     | is not a duration
      PT                      | is not a duration
      4s                      | from 5 seconds to 7 days
      P2W                     | from 5 seconds to 7 days
      99999999999999999999999d | from 5 seconds to 7 days
      """)
  void whatIsAmbiguousOrWrongIsRefusedWithItsCause(String typed, String cause) {
    assertThatThrownBy(() -> INTERVALS.read(typed))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void anExpiryOfSixtyMonthsIsNotTakenForAnHour() {
    Durations expiries = new Durations(Duration.ofHours(1), Duration.ofDays(70_000));

    assertThatThrownBy(() -> expiries.read("60M")).hasMessageContaining("minutes or months");
    assertThat(expiries.read("60 min")).hasHours(1);
    assertThat(expiries.read("PT60M")).hasHours(1);
  }

  @Test
  void anyTextEndsInADurationWithinItsBoundsOrInAReason() {
    String[] pieces =
        "0|1|59|99999999999|.|,|:| |-|P|T|s|m|M|h|d|w|and|min|\u00a0|\0|$".split("\\|", -1);
    Random random = new Random(8);
    for (int i = 0; i < 20_000; i++) {
      String typed =
          random
              .ints(random.nextInt(7), 0, pieces.length)
              .mapToObj(n -> pieces[n])
              .collect(Collectors.joining());
      try {
        assertThat(INTERVALS.read(typed)).isBetween(INTERVALS.least(), INTERVALS.most());
      } catch (BadValueException refusal) {
        assertThat(refusal.reason()).startsWith("'" + typed + "'");
      }
    }
  }
}
