package dev.lopper.lifecycle;

import dev.lopper.api.Refusal;
import dev.lopper.schema.LiveTable;
import dev.lopper.table.Proposal;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableRequest;
import dev.lopper.table.TableValidator;
import dev.lopper.table.Tables;
import java.util.List;
import org.springframework.stereotype.Component;

/** Works out what a save will do. It changes nothing, and throws if BigQuery does not answer. */
@Component
class SavePlanner {
  private final Tables tables;
  private final TableValidator validator;

  SavePlanner(Tables tables, TableValidator validator) {
    this.tables = tables;
    this.validator = validator;
  }

  SaveReview review(String name, TableRequest request) {
    ReplicatedTable before = tables.find(name).orElse(null);
    TableValidator.Outcome outcome = validator.examine(name, request);
    Proposal proposal = outcome.proposal();
    if (proposal == null) {
      return new SaveReview(outcome.errors(), outcome.warnings(), null);
    }
    return new SaveReview(
        List.of(),
        outcome.warnings(),
        new SavePlan(
            name,
            before,
            proposal.settings(),
            proposal.definition(),
            proposal.live(),
            outcome.warnings()));
  }

  /** The plan that leaves the target as it is. */
  SaveReview reviewSettingsOnly(String name, TableRequest request) {
    ReplicatedTable before = tables.get(name);
    TableValidator.Outcome outcome = validator.examine(name, request);
    Proposal proposal = outcome.proposal();
    if (proposal == null) {
      return new SaveReview(outcome.errors(), outcome.warnings(), null);
    }
    LiveTable live = proposal.live();
    if (live == null) {
      throw Refusal.conflict(
          proposal.definition().name()
              + " no longer exists in BigQuery. Restore it, or save the table's settings to create it again.");
    }
    return new SaveReview(
        List.of(),
        outcome.warnings(),
        new SavePlan(
            name, before, proposal.settings(), live.definition(), live, outcome.warnings()));
  }
}
