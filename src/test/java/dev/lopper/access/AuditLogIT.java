package dev.lopper.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.support.PageRequest;
import dev.lopper.testing.LopperIT;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;

class AuditLogIT extends LopperIT {
  private final String name = uniqueName();
  @Autowired private AuditLog audit;
  @Autowired private TransactionTemplate transaction;

  @Test
  void saysWhoChangedWhatNewestFirstAndNeverThePassword() {
    api.put("/api/v1/users/" + name, "{\"role\": \"viewer\", \"password\": \"hunter2hunter2\"}");
    api.put("/api/v1/users/" + name, "{\"role\": \"editor\"}");
    String route = "/api/v1/audit?limit=1&subjectKind=user&subjectName=" + name;

    JsonNode first = api.get(route).json();
    JsonNode last = api.get(route + "&cursor=" + first.get("next").asString()).json();

    assertThat(first.at("/items/0/actor").asString()).isEqualTo("token:from-environment");
    assertThat(first.at("/items/0/changes").toString())
        .isEqualTo("[{\"field\":\"role\",\"before\":\"VIEWER\",\"after\":\"EDITOR\"}]");
    assertThat(last.at("/items/0/action").asString()).isEqualTo("create");
    assertThat(last.hasNonNull("next")).isFalse();
    assertThat(last.toString()).doesNotContain("hunter2", "$2a$");
  }

  @Test
  void namesNestedChangesByTheirPath() {
    audit.record(
        "update",
        "example",
        name,
        Map.of("rule", Map.of("on", false, "column", "day"), "key", List.of("a")),
        Map.of("rule", Map.of("on", true, "column", "day"), "key", List.of("a", "b\0")));

    AuditEntry entry = entries().get(0);

    assertThat(entry.actor()).isEqualTo("system");
    assertThat(entry.changes())
        .containsExactlyInAnyOrder(
            new FieldChange("rule.on", "false", "true"), new FieldChange("key[1]", null, "b\0"));
  }

  @Test
  void aChangeThatIsRolledBackLeavesNoEntry() {
    transaction.executeWithoutResult(
        status -> {
          audit.record("create", "example", name, null, null);
          assertThat(entries()).hasSize(1);
          status.setRollbackOnly();
        });

    assertThat(entries()).isEmpty();
  }

  private List<AuditEntry> entries() {
    return audit.list(new AuditLog.Filter(null, null, name), PageRequest.first(10)).items();
  }
}
