package dev.lopper.bigquery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JobLabelsTest {
  @Test
  void anyTableNameGivesAValidLabelAndLongNamesStayApart() {
    List<String> values =
        Stream.of("Orders-EU_1", "A".repeat(99) + "1", "A".repeat(99) + "2")
            .map(name -> new JobLabels(name, "KEY_INDEX").asMap().get("lopper_table"))
            .toList();

    assertThat(values)
        .startsWith("orders-eu_1")
        .doesNotHaveDuplicates()
        .allMatch(value -> value.matches("[a-z0-9_-]{1,63}"));
  }
}
