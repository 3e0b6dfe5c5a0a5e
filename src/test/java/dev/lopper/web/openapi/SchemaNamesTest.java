package dev.lopper.web.openapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.support.Page;
import io.swagger.v3.core.converter.ModelConverters;
import io.swagger.v3.oas.annotations.media.Schema;
import org.junit.jupiter.api.Test;

class SchemaNamesTest {
  record LoadJob(LoadJob.Status status) {
    record Status(boolean done) {}
  }

  @Schema(name = "Slot")
  record ReplicationSlot(Page<ReplicationSlot.Status> history) {
    record Status(long lag) {}
  }

  record SlotStatus(String other) {}

  record FullReply(LoadJob job, Page<LoadJob.Status> jobs, ReplicationSlot slot) {}

  private final ModelConverters converters = new ModelConverters(true);

  SchemaNamesTest() {
    converters.addConverter(new SchemaNames());
  }

  @Test
  void typesOfTheSameNameGetASchemaEach() {
    var schemas = converters.readAll(FullReply.class);

    assertThat(schemas.get("LoadJobStatus").getProperties().keySet().toString())
        .isEqualTo("[done]");
    assertThat(schemas.get("SlotStatus").getProperties().keySet().toString()).isEqualTo("[lag]");
    assertThat(schemas).containsKeys("Slot", "PageLoadJobStatus", "PageSlotStatus");
  }

  @Test
  void aNameThatIsTakenIsRefusedRatherThanGivenToWhicheverComesFirst() {
    converters.readAll(FullReply.class);

    assertThatThrownBy(() -> converters.readAll(SlotStatus.class))
        .hasMessageContaining("would share the schema SlotStatus");
  }
}
