package dev.lopper.lifecycle;

import dev.lopper.support.RefusedException;
import dev.lopper.support.web.StrictJson;
import dev.lopper.table.Precondition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableRequest;
import dev.lopper.table.Tables;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Changes some of a table's settings by a JSON merge patch (RFC 7396), and keeps the others. */
@Service
public class TablePatches {
  private final Tables tables;
  private final TableLifecycle lifecycle;

  TablePatches(Tables tables, TableLifecycle lifecycle) {
    this.tables = tables;
    this.lifecycle = lifecycle;
  }

  public TableLifecycle.Saved apply(String name, JsonNode patch, Precondition precondition) {
    while (true) {
      ReplicatedTable table = tables.get(name);
      precondition.check(name, table);
      JsonNode saved = StrictJson.MAPPER.valueToTree(table.settings().toRequest());
      TableRequest request = StrictJson.read(merged(saved, patch), TableRequest.class);
      try {
        return lifecycle.save(name, request, Precondition.atVersion(table.version()));
      } catch (RefusedException refusal) {
        // After another save the patch is applied anew, so that both take effect.
        if (refusal.reason() != RefusedException.Reason.PRECONDITION_FAILED) {
          throw refusal;
        }
      }
    }
  }

  /** A null stays in the result. It reads as unset, and under a misspelt name it is refused. */
  private static JsonNode merged(JsonNode target, JsonNode patch) {
    if (!(target instanceof ObjectNode fields) || !patch.isObject()) {
      return patch;
    }
    patch.forEachEntry((name, value) -> fields.set(name, merged(fields.path(name), value)));
    return fields;
  }
}
