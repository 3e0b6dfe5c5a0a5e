package dev.lopper.table.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lopper.api.FieldProblem;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's settings as the API gives them. Only a save's answer has warnings. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TableView(
    String name,
    long version,
    @JsonUnwrapped TableSettings settings,
    @Nullable List<FieldProblem> warnings) {

  public static TableView of(ReplicatedTable table, @Nullable List<FieldProblem> warnings) {
    return new TableView(table.name(), table.version(), table.settings(), warnings);
  }
}
