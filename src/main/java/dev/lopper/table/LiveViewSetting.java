package dev.lopper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lopper.schema.TableName;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A table with this setting loads its changes at each flush interval, and merges them less often.
 */
public record LiveViewSetting(@Schema(type = "string", example = "PT6H") Duration mergeInterval) {
  public static final Duration DEFAULT_MERGE_INTERVAL = Duration.ofHours(6);

  /** The setting as its user gives it. */
  @Schema(name = "LiveViewRequest")
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Request(
      @Schema(example = "PT6H", description = "Six hours unless set.")
          @Nullable String mergeInterval) {}

  public static TableName viewOf(TableName target) {
    return target.sibling(target.table() + "__live");
  }
}
