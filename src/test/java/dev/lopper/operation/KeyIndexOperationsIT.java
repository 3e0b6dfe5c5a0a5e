package dev.lopper.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.Slow;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Operations know nothing of the key index, which catches up with what they wrote. */
@Slow
class KeyIndexOperationsIT extends SourcedIT {
  @ParameterizedTest
  @ValueSource(strings = {"backfill", "repair"})
  void onlyThePartitionThatAnOperationChangedIsReadAgain(String operation) {
    replicate(source.orders(200, 20));
    table.indexed();
    atTarget("DELETE FROM $T WHERE id = 7");
    operations.verify("{}");

    operations.run(operation, "");

    assertThat(table.indexed().get("keys").asInt()).isEqualTo(200);
    JsonNode scan = api.get(table.route() + "/key-index/jobs").json().at("/items/0");
    assertThat(scan.get("partitionsProcessed").asInt()).isEqualTo(1);
    atSource("DELETE FROM $T WHERE id = 7");
    await().until(() -> table.ask("flush").rows("id").size() == 199);
    assertThat(table.drained().at("/placement/index/placed").asInt()).isEqualTo(1);
  }
}
