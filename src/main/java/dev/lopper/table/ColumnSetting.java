package dev.lopper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lopper.schema.Column;
import dev.lopper.schema.Encoding;
import dev.lopper.support.Texts;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A column as its user declares it. One that exists needs only its name and what is to be said. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ColumnSetting(
    @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable String name,
    @Schema(description = "A BigQuery type, such as STRING, NUMERIC(12,2), ARRAY<INT64> or STRUCT.")
        @Nullable String type,
    Column.@Nullable Mode mode,
    @Schema(description = "False is the same as the mode REQUIRED.") @Nullable Boolean nullable,
    @Schema(description = "The fields of a STRUCT.") @Nullable List<@Nullable ColumnSetting> fields,
    @Nullable Encoding encoding,
    @Schema(description = "The decimals of a BASE64_DECIMAL, if the type does not give them.")
        @Nullable Integer scale) {

  public static ColumnSetting of(String name, String type) {
    return new ColumnSetting(name, type, null, null, null, null, null);
  }

  public ColumnSetting renamed(String newName) {
    return new ColumnSetting(newName, type, mode, nullable, fields, encoding, scale);
  }

  ColumnSetting retyped(
      String newType,
      Column.@Nullable Mode newMode,
      @Nullable List<@Nullable ColumnSetting> newFields) {
    return new ColumnSetting(
        name, Texts.orNull(newType), newMode, nullable, newFields, encoding, scale);
  }

  /** What is declared of one of this STRUCT's fields. */
  public Optional<ColumnSetting> declared(Column field) {
    return fields == null ? Optional.empty() : among(fields, field);
  }

  static Optional<ColumnSetting> among(
      List<? extends @Nullable ColumnSetting> settings, Column column) {
    for (ColumnSetting setting : settings) {
      if (setting != null && column.named(String.valueOf(setting.name()))) {
        return Optional.of(setting);
      }
    }
    return Optional.empty();
  }
}
