package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that give older rows their values in newly named metadata columns.
 *
 * @param formerFlag the column that marked deleted rows until now, if it no longer does
 */
public record MetadataSql(
    TableDefinition table, MetadataColumns metadata, @Nullable String formerFlag) {
  /** Gives {@link CountSql#RESULT} for the rows that {@link #fill} would change. */
  public String count() {
    return CountSql.grouped(rows(), rows().from() + where(null));
  }

  public String fill(@Nullable PartitionSet partitions) {
    Map<String, String> values = new LinkedHashMap<>(rows().synced());
    if (metadata.deleted() != null) {
      values.put(Sql.name(metadata.deleted()), deleted());
    }
    if (formerFlag != null) {
      values.put(
          SoftDeleteSql.COLUMN,
          "COALESCE(%s, IF(%s, %s, NULL))"
              .formatted(
                  rows().column(Column.DELETED_AT.name()), rows().column(formerFlag), Sql.NOW));
    }
    return "UPDATE %s SET\n  %s%s"
        .formatted(rows().from(), String.join(",\n  ", Sql.assignments(values)), where(partitions));
  }

  private String where(@Nullable PartitionSet partitions) {
    List<String> unfilled = new ArrayList<>(List.of("FALSE"));
    if (metadata.syncedAt() != null) {
      unfilled.add(rows().column(metadata.syncedAt()) + " IS NULL");
    }
    if (metadata.deleted() != null) {
      unfilled.add(
          "%s IS DISTINCT FROM (%s)".formatted(rows().column(metadata.deleted()), deleted()));
    }
    if (formerFlag != null) {
      unfilled.add(
          "(%s AND %s IS NULL)"
              .formatted(rows().column(formerFlag), rows().column(Column.DELETED_AT.name())));
    }
    return AliasedTable.where(
        Stream.of(
            rows().filter(partitions), Optional.of("(" + String.join(" OR ", unfilled) + ")")));
  }

  private String deleted() {
    return rows().softDeletes().marked()
        + (formerFlag == null ? "" : " OR IFNULL(" + rows().column(formerFlag) + ", FALSE)");
  }

  private AliasedTable rows() {
    return AliasedTable.target(table, metadata);
  }
}
