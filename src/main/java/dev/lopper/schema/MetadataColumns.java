package dev.lopper.schema;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The names of the columns in which Lopper describes each row of a target. Each is optional.
 *
 * @param syncedAt when the row was last written
 * @param committedAt when the source committed the row's last change
 * @param deleted whether the row is deleted softly
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record MetadataColumns(
    @Nullable String syncedAt, @Nullable String committedAt, @Nullable String deleted) {
  public static final MetadataColumns NONE = new MetadataColumns(null, null, null);

  /** The named columns, by the fields that name them. */
  public Map<String, Column> byField() {
    Map<String, Column> named = new LinkedHashMap<>();
    if (syncedAt != null) {
      named.put("syncedAt", Column.of(syncedAt, Type.TIMESTAMP));
    }
    if (committedAt != null) {
      named.put("committedAt", Column.of(committedAt, Type.TIMESTAMP));
    }
    if (deleted != null) {
      named.put("deleted", Column.of(deleted, Type.BOOL));
    }
    return named;
  }

  public boolean names(String column) {
    return column.equalsIgnoreCase(syncedAt)
        || column.equalsIgnoreCase(committedAt)
        || column.equalsIgnoreCase(deleted);
  }

  /** Without those that a table lacks. */
  public MetadataColumns in(TableDefinition table) {
    return new MetadataColumns(in(table, syncedAt), in(table, committedAt), in(table, deleted));
  }

  private static @Nullable String in(TableDefinition table, @Nullable String name) {
    return name == null ? null : table.column(name).map(Column::name).orElse(null);
  }
}
