package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.run.Backoff;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PacingTest {
  @Test
  void aDaysLoadsServe347BusyTablesAtFiveMinutes() {
    assertThat(LoadPacer.floorSeconds(Collections.nCopies(347, 300L), 100_000)).isZero();
    assertThat(LoadPacer.floorSeconds(Collections.nCopies(348, 300L), 100_000)).isEqualTo(301);
  }

  @Test
  void onlyTheShortestIntervalsAreStretched() {
    assertThat(LoadPacer.floorSeconds(List.of(5L, 3600L), 24 + 1440)).isEqualTo(60);
  }

  @Test
  void waitsDoubleUpToAMinuteAndALongFirstWaitStaysAsItIs() {
    assertThat(
            IntStream.of(0, 1, 5, 6, 500)
                .mapToObj(n -> Backoff.after(Duration.ofSeconds(1), n).toSeconds()))
        .containsExactly(1L, 2L, 32L, 60L, 60L);
    assertThat(Backoff.after(Duration.ofMinutes(10), 3)).hasMinutes(10);
  }
}
