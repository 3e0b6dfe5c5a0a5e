package dev.lopper.lifecycle;

import dev.lopper.api.FieldProblem;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a save will do.
 *
 * @param before the table as it is stored, or null for a new one
 * @param target the BigQuery table as the save leaves it
 * @param live the BigQuery table as it is, or null if the save creates it
 */
public record SavePlan(
    String name,
    @Nullable ReplicatedTable before,
    TableSettings settings,
    TableDefinition target,
    @Nullable LiveTable live,
    List<FieldProblem> warnings) {}
