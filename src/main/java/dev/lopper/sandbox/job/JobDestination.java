package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.Schemas;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.store.Partitions;
import dev.lopper.sandbox.store.Session;
import dev.lopper.sandbox.store.TableCatalog;
import dev.lopper.sandbox.store.TableWriter;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The table that a load or a query writes, under the dispositions in its configuration. */
record JobDestination(
    Session session, TableId id, JsonNode configuration, String defaultDisposition) {
  /** What was written. */
  record Written(long rows, long bytes) {}

  /** Writes a query's rows, {@code pt} first. A table that must be made gets this definition. */
  Written write(ObjectNode definition, String query) {
    List<Field> fields = Schemas.read(definition.path("schema"));
    for (String setting : List.of("timePartitioning", "rangePartitioning", "clustering")) {
      if (configuration.hasNonNull(setting)) {
        definition.set(setting, configuration.path(setting));
      }
    }
    Table table = open(definition, fields);
    String columns =
        DuckSql.join(
            table.fields().size(),
            i -> {
              Field field = table.fields().get(i);
              int at = Field.indexOf(fields, field.name());
              return at < 0 ? DuckSql.cast("NULL", field.type()) : "c" + at;
            });
    TableWriter writer = new TableWriter(session, table);
    long rows =
        writer.append(
            "SELECT pt, %s FROM (%s) AS d(pt, %s)"
                .formatted(columns, query, DuckSql.join(fields.size(), i -> "c" + i)));
    writer.finish();
    return new Written(rows, writer.addedBytes());
  }

  private Table open(ObjectNode definition, List<Field> fields) {
    TableCatalog tables = new TableCatalog(session);
    if (!Json.text(configuration, "createDisposition").equals("CREATE_NEVER")
        && tables.find(id).isEmpty()) {
      return tables.create(id, definition);
    }
    Table table = tables.get(id);
    String disposition = configuration.path("writeDisposition").asString(defaultDisposition);
    switch (disposition) {
      case "WRITE_TRUNCATE", "WRITE_TRUNCATE_DATA" -> {
        ObjectNode resource = table.resource().deepCopy();
        if (disposition.equals("WRITE_TRUNCATE")) {
          resource.set("schema", definition.path("schema"));
        }

        table = tables.replace(table, resource);
      }
      case "WRITE_EMPTY" -> {
        if (!new Partitions(session, table).live().isEmpty()) {
          throw ApiException.duplicate("Table " + id);
        }
      }
      case "WRITE_APPEND" -> {}
      default -> throw ApiException.invalid("Invalid write disposition: " + disposition);
    }
    return fitted(table, fields);
  }

  private Table fitted(Table table, List<Field> fields) {
    ObjectNode resource = table.resource().deepCopy();
    boolean mayAdd =
        table.fields().isEmpty()
            || configuration
                .path("schemaUpdateOptions")
                .toString()
                .contains("ALLOW_FIELD_ADDITION");
    String problem = "Provided Schema does not match Table " + id + ". ";
    for (Field field : fields) {
      int at = Field.indexOf(table.fields(), field.name());
      if (at < 0 && !mayAdd) {
        throw ApiException.invalid(problem + "Cannot add fields (field: " + field.name() + ")");
      } else if (at < 0) {
        resource.withObjectProperty("schema").withArrayProperty("fields").add(Schemas.write(field));
      } else if (!table.fields().get(at).type().sameAs(field.type())) {
        throw ApiException.invalid(
            problem
                + "Field %s has changed type from %s to %s"
                    .formatted(field.name(), table.fields().get(at).type(), field.type()));
      }
    }
    return resource.equals(table.resource())
        ? table
        : new TableCatalog(session).update(table, resource);
  }
}
