package dev.lopper.lifecycle;

import dev.lopper.operation.follow.MetadataFill;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableDefinition;
import dev.lopper.support.FieldProblem;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a save will do.
 *
 * @param before the table as it is stored, or null for a new one
 * @param target the BigQuery table as the save leaves it
 * @param live the BigQuery table as it is, or null if the save creates it
 * @param metadataFill null if no stored row lacks its metadata
 * @param steps all of it, in words for the user
 */
public record SavePlan(
    String name,
    @Nullable ReplicatedTable before,
    TableSettings settings,
    TableDefinition target,
    @Nullable LiveTable live,
    Refill refill,
    HashingPlan hashing,
    MetadataFill.@Nullable Request metadataFill,
    List<PlanStep> steps,
    List<FieldProblem> warnings) {

  /** What the request has consented to, for the audit log. */
  Map<String, String> consents() {
    Map<String, String> consents = new LinkedHashMap<>();
    for (PlanStep step : steps) {
      if (step.confirm() != null) {
        consents.put(step.confirm(), step.message());
      } else if (step.kind() == PlanStep.Kind.DELETE_TARGET_ONLY_ROWS) {
        consents.put("targetOnlyRows", step.message());
      }
    }
    return consents;
  }

  /** The steps that are taken only with consent. */
  List<PlanStep> questions() {
    return steps.stream().filter(step -> step.confirm() != null).toList();
  }
}
