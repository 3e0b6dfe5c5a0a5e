package dev.lopper.source;

import dev.lopper.schema.Granularity;
import dev.lopper.table.TargetOnlyRows;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Several of a source's tables that are to be replicated into one dataset. */
public record TableChoice(
    @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable String destination,
    @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable String dataset,
    @Nullable Granularity granularity,
    @Schema(example = "PT5M") @Nullable String flushInterval,
    @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable List<@Nullable Item> tables,
    @Schema(description = "For BigQuery tables that exist and have rows. KEEP unless set.")
        @Nullable TargetOnlyRows targetOnlyRows) {

  /** One of them. */
  @Schema(name = "ChosenTable")
  public record Item(
      @Schema(requiredMode = Schema.RequiredMode.REQUIRED, example = "public.orders")
          @Nullable String table,
      @Schema(description = "Its name in Lopper and in BigQuery; made from the table's unless set.")
          @Nullable String name,
      @Schema(description = "The suggested one unless set; empty text for no partitioning.")
          @Nullable String partitionColumn) {}
}
