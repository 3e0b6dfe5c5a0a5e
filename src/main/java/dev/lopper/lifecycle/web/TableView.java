package dev.lopper.lifecycle.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lopper.lifecycle.PlanStep;
import dev.lopper.lifecycle.SavePlan;
import dev.lopper.support.FieldProblem;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's settings as the API gives them. Only a save's answer has warnings and a plan. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record TableView(
    String name,
    long version,
    @JsonUnwrapped TableSettings settings,
    @Nullable List<FieldProblem> warnings,
    @Nullable List<PlanStep> plan) {

  static TableView of(ReplicatedTable table) {
    return new TableView(table.name(), table.version(), table.settings(), null, null);
  }

  static TableView of(ReplicatedTable table, SavePlan plan) {
    return new TableView(
        table.name(), table.version(), table.settings(), plan.warnings(), plan.steps());
  }
}
