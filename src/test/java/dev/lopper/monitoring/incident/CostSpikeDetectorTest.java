package dev.lopper.monitoring.incident;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CostSpikeDetectorTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          over ten times the usual      | 201 20 20 20 20 20                   | true  | false
          just ten times the usual      | 200 20 20 20 20 20                   | false | true
          too little history            | 900 20 20 20 20                      | false | true
          many times next to nothing    | 100 1 1 1 1 1                        | false | true
          after merges that were free   | 101 0 0 0 0 0                        | true  | false
          an earlier spike hides none   | 900 20 9000 20 20 20                 | true  | false
          nine ordinary merges since    | 20 20 20 20 20 20 20 20 20 900 20    | false | false
          ten ordinary merges since     | 20 20 20 20 20 20 20 20 20 20 900    | false | true
          a rise that has become usual  | 900 900 900 900 20 20                | false | true
          """)
  void aMergeIsCostlyOnlyWhenSuddenlyFarAboveTheUsual(
      String situation, String newestFirst, boolean costly, boolean calm) {
    CostSpikeDetector bills =
        new CostSpikeDetector(
            Arrays.stream(newestFirst.split(" ")).map(Long::valueOf).toList(), 100);
    assertThat(bills.latestIsCostly()).as(situation).isEqualTo(costly);
    assertThat(bills.areCalm()).as(situation).isEqualTo(calm);
  }
}
