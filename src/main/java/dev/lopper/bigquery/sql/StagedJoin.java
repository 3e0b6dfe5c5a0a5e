package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import java.util.List;
import java.util.stream.Collectors;

/** A target and a loaded staging table, joined on the key: what every staged statement shares. */
public record StagedJoin(
    TableDefinition target, List<String> key, Staging staging, TableName stagingTable) {

  AliasedTable inTarget() {
    return AliasedTable.target(target);
  }

  private String sourceAlias() {
    return Sql.alias("S", target.columns());
  }

  String aliasedSource(RowNumbers rows) {
    String table = Sql.name(stagingTable);
    return (rows.equals(staging.all())
            ? table
            : "(SELECT * FROM %s WHERE %s)"
                .formatted(table, rows.condition(Sql.name(Staging.NUMBER.name()))))
        + " AS "
        + sourceAlias();
  }

  String inSource(Column column) {
    return sourceAlias() + "." + Sql.name(column.name());
  }

  // Keys are never NULL, so plain equality serves, and lets clustering prune.
  String keysMatch() {
    return key.stream()
        .map(staging.source()::indexOf)
        .map(
            i ->
                inTarget().column(staging.source().get(i).name())
                    + " = "
                    + inSource(staging.valueColumn(i)))
        .collect(Collectors.joining(" AND "));
  }
}
