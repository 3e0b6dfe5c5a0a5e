package dev.lopper.sandbox.model;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A table's definition. Its DuckDB table has {@code n}, a rising row number; {@code pt}, the
 * ingestion time; and the columns by position, {@code c0} onwards. So no user's name reaches
 * DuckDB.
 *
 * @param storage the name of the DuckDB table
 * @param resource the API's form of the table, without its sizes
 */
public record Table(
    TableId id,
    String storage,
    ObjectNode resource,
    List<Field> fields,
    @Nullable PartitionSpec partitioning) {
  private static final Pattern NAME =
      Pattern.compile("[\\p{L}\\p{M}\\p{N}\\p{Pc}\\p{Pd}\\p{Zs}]{1,1024}");
  private static final int MAX_CLUSTERING = 4;
  private static final List<Kind> UNCLUSTERABLE =
      List.of(
          Kind.FLOAT64, Kind.BYTES, Kind.TIME, Kind.INTERVAL, Kind.JSON, Kind.ARRAY, Kind.STRUCT);

  public static Table of(TableId id, String storage, ObjectNode resource) {
    List<Field> fields = Schemas.read(resource.path("schema"));
    return new Table(id, storage, resource, fields, PartitionSpec.of(resource, fields));
  }

  /** Checks a definition from a client, and respells it as the API would answer it. */
  public static Table define(TableId id, String storage, ObjectNode resource) {
    if (!NAME.matcher(id.table()).matches()) {
      throw ApiException.invalid("Invalid table ID \"" + id.table() + "\"");
    }
    for (String kind : List.of("materializedView", "externalDataConfiguration")) {
      if (resource.hasNonNull(kind)) {
        throw ApiException.invalid("The sandbox does not support a table with " + kind);
      }
    }
    Table table = of(id, storage, resource);
    Schemas.normalize(resource.path("schema"));
    JsonNode clustering = resource.path("clustering").path("fields");
    if (clustering.size() > MAX_CLUSTERING) {
      throw ApiException.invalid("Too many clustering fields, allowed " + MAX_CLUSTERING);
    }
    for (JsonNode name : clustering) {
      int at = Field.indexOf(table.fields, name.asString(""));
      if (at < 0) {
        throw ApiException.invalid(
            "The field specified for clustering cannot be found in the schema: " + name);
      }
      SqlType type = table.fields.get(at).type();
      if (UNCLUSTERABLE.contains(type.kind())) {
        throw ApiException.invalid(
            "Field " + name + " has type " + type + ", which is not supported for clustering");
      }
    }
    if (table.requiresPartitionFilter()) {
      if (table.partitioning == null) {
        throw ApiException.invalid("Cannot require a partition filter on an unpartitioned table");
      }
      resource.put("requirePartitionFilter", true);
    }
    resource.removeNulls();
    stringify(resource, "expirationTime");
    stringify(resource.path("timePartitioning"), "expirationMs");
    stringify(resource.path("rangePartitioning").path("range"), "start", "end", "interval");
    return table;
  }

  private static void stringify(JsonNode parent, String... numbers) {
    if (parent instanceof ObjectNode object) {
      object.removeNulls();
      for (String name : numbers) {
        if (object.has(name)) {
          object.put(name, Long.toString(Json.number(object, name, 0)));
        }
      }
    }
  }

  public boolean requiresPartitionFilter() {
    return Json.flag(resource, "requirePartitionFilter")
        || Json.flag(resource.path("timePartitioning"), "requirePartitionFilter");
  }

  /** The query of a logical view, whose storage stays empty; or else empty. */
  public String viewQuery() {
    return Json.text(resource.path("view"), "query");
  }

  public boolean hasPrimaryKey() {
    return !resource.at("/tableConstraints/primaryKey/columns").isEmpty();
  }

  public boolean ignoresCase(int column) {
    return fields.get(column).type().is(Kind.STRING)
        && Json.text(resource.path("schema").path("fields").path(column), "collation")
            .equals("und:ci");
  }

  public boolean isIngestionTime() {
    return partitioning != null && partitioning.column() < 0;
  }

  public long expiresAt() {
    return Json.number(resource, "expirationTime", Long.MAX_VALUE);
  }

  /** SQL for the number of the partition that holds a stored row. */
  public String partitionSql() {
    return partitioning == null ? "CAST(0 AS BIGINT)" : partitioning.numberSql();
  }

  /** Equal for tables that cut a column of the same name in the same way. */
  public String layout() {
    if (partitioning == null || partitioning.column() < 0) {
      return partitionSql();
    }
    String name = fields.get(partitioning.column()).name().toLowerCase(Locale.ROOT);
    return partitionSql().replace(partitioning.storageColumn(), name);
  }

  /** SQL for the rows that have not expired. */
  public String liveRows() {
    long first = partitioning == null ? 0 : partitioning.firstLive();
    return first == 0
        ? storage
        : "(FROM %s WHERE %s NOT BETWEEN 0 AND %d)".formatted(storage, partitionSql(), first - 1);
  }
}
