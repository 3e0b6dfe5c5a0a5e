package dev.lopper.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lopper.table.TableRequest;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rule as its user gives it: unchecked, and with anything left out. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ReplicationRuleRequest(
    @Schema(requiredMode = Schema.RequiredMode.REQUIRED, example = "app.*") @Nullable String tables,
    @Nullable List<@Nullable String> except,
    @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable String destination,
    @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable String dataset,
    @Schema(
            implementation = Object.class,
            description = "Any of a table's settings, but its source and its target.")
        @Nullable TableRequest settings) {}
