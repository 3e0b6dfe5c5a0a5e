package dev.lopper.operation.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Type;
import dev.lopper.support.RefusedException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChosenPartitionsTest {
  private static Partitioning by(Granularity granularity) {
    return Partitioning.byTime("at", Type.TIMESTAMP, granularity);
  }

  @ParameterizedTest
  @CsvSource({
    "DAILY, 2026-05-20, 2026-05-20",
    "DAILY, 2024-01 to 2024-02, 2024-01-01 to 2024-02-29",
    "DAILY, __null__, __NULL__",
    "HOURLY, 2026-05-20, 2026-05-20 00:00 to 2026-05-20 23:00",
    "HOURLY, 2026-05-20 07:00, 2026-05-20 07:00",
    "MONTHLY, 2026, 2026-01 to 2026-12",
    "YEARLY, 2026-05-20, 2026"
  })
  void aPeriodMeansEveryPartitionThatItTouches(Granularity unit, String given, String label) {
    assertThat(by(unit).labels(ChosenPartitions.read(List.of(given), by(unit))))
        .containsExactly(label);
  }

  @Test
  void anIntegerMeansThePartitionThatHoldsIt() {
    Partitioning range = Partitioning.byRange("id", new IntegerRange(-100, 100, 10));

    assertThat(range.labels(ChosenPartitions.read(List.of("-95 to -71", " ", "42"), range)))
        .containsExactly("-100 to -80", "40");
  }

  @ParameterizedTest
  @ValueSource(strings = {"yesterday", "2026-13-01", "2026-02 to 2026-01", "1900-01-01", "20"})
  void whatNamesNoPartitionIsRefused(String given) {
    assertThatThrownBy(() -> ChosenPartitions.read(List.of(given), by(Granularity.DAILY)))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(given);
  }
}
