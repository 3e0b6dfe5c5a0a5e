package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.Schemas;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.plan.StatementPlanner;
import dev.lopper.sandbox.store.Datasets;
import dev.lopper.sandbox.store.Session;
import dev.lopper.sandbox.store.TableCatalog;
import dev.lopper.sandbox.store.TableWriter;
import dev.lopper.sandbox.syntax.Expr;
import dev.lopper.sandbox.syntax.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Executes CREATE, ALTER and DROP. */
record Definitions(Session session, StatementPlanner planner, TableId id, RunOptions options) {

  void run(Statement statement, StatementPlanner.@Nullable Rows rows) {
    if (statement instanceof Statement.CreateTable create) {
      create(create, rows);
    } else if (statement instanceof Statement.AlterTable alter) {
      if (!alter.lenient() || tables().find(id).isPresent()) {
        alter.alterations().forEach(alteration -> alter(tables().get(id), alteration));
      }
    } else {
      command((Statement.Command) statement);
    }
  }

  private TableCatalog tables() {
    return new TableCatalog(session);
  }

  private void command(Statement.Command command) {
    Datasets datasets = new Datasets(session, id.project());
    if (command.type().equals("DROP_TABLE")) {
      tables().drop(command.lenient() ? id : tables().get(id).id());
    } else if (command.type().equals("CREATE_SCHEMA")) {
      if (!command.lenient() || datasets.find(id.dataset()).isEmpty()) {
        datasets.create(id.dataset(), Json.object());
      }
    } else if (!command.lenient() || datasets.find(id.dataset()).isPresent()) {
      datasets.delete(id.dataset(), command.cascade());
    }
  }

  private void create(Statement.CreateTable create, StatementPlanner.@Nullable Rows rows) {
    Optional<Table> existing = tables().find(id);
    if (existing.isPresent() && create.ifAbsent()) {
      return;
    }
    ObjectNode resource = create.layout().deepCopy();
    resource.set(
        "schema",
        Schemas.write(create.fields().isEmpty() && rows != null ? rows.fields() : create.fields()));
    setOptions(resource, create.options());
    boolean replaces = existing.isPresent() && create.replace();
    Table table =
        replaces ? tables().replace(existing.get(), resource) : tables().create(id, resource);
    if (replaces && !existing.get().layout().equals(table.layout())) {
      throw ApiException.invalidQuery(
          "Cannot replace a table with a different partitioning spec. Instead, DROP the table, and then recreate it.");
    }
    if (rows != null) {
      TableWriter writer = new TableWriter(session, table);
      writer.append(options.limited(StatementPlanner.fill(table, rows)));
      writer.finish();
    }
  }

  private void alter(Table table, Statement.Alteration alteration) {
    ObjectNode resource = table.resource().deepCopy();
    ArrayNode fields = resource.withObjectProperty("schema").withArrayProperty("fields");
    if (alteration instanceof Statement.Rename rename) {
      tables().rename(table, rename.name());
    } else if (alteration instanceof Statement.DropPrimaryKey drop) {
      if (!table.hasPrimaryKey() && !drop.lenient()) {
        throw ApiException.invalidQuery("Table " + id + " does not have a primary key");
      }
      resource.withObjectProperty("tableConstraints").remove("primaryKey");
      tables().redefine(table, resource);
    } else if (alteration instanceof Statement.SetOptions set) {
      setOptions(resource, set.options());
      tables().update(table, resource);
    } else if (alteration instanceof Statement.AddColumn add) {
      if (!add.lenient() || Field.indexOf(table.fields(), add.field().name()) < 0) {
        fields.add(added(add));
        tables().update(table, resource);
      }
    } else if (alteration instanceof Statement.RenameColumn rename) {
      ((ObjectNode) fields.get(unusedColumn(table, rename.column()))).put("name", rename.name());
      tables().redefine(table, resource);
    } else if (alteration instanceof Statement.DropColumn drop) {
      if (!drop.lenient() || Field.indexOf(table.fields(), drop.column()) >= 0) {
        fields.remove(unusedColumn(table, drop.column()));
        rebuild(table, resource);
      }
    } else if (alteration instanceof Statement.AlterColumn change) {
      ObjectNode field = (ObjectNode) fields.get(column(table, change.column()));
      Field wider = change.wider();
      if (wider == null) {
        field.put("mode", Json.text(field, "mode").replace("REQUIRED", "NULLABLE"));
        tables().update(table, resource);
      } else {
        field
            .remove(List.of("maxLength", "precision", "scale"))
            .setAll(Schemas.write(wider).remove(List.of("name", "mode")));
        rebuild(table, resource);
      }
    }
  }

  private ObjectNode added(Statement.AddColumn add) {
    ObjectNode field = Schemas.write(add.field()).put("collation", add.collation());
    add.options()
        .forEach(
            (name, value) -> {
              if (!name.equals("DESCRIPTION")) {
                throw ApiException.unsupported("the column option " + name);
              }
              field.put("description", evaluate("%s", value, Kind.STRING));
            });
    return field.removeNulls();
  }

  private void rebuild(Table old, ObjectNode resource) {
    // To its users it is the same table.
    String created = Json.text(old.resource(), "creationTime");
    Table made = tables().replace(old, resource);
    Table table = tables().update(made, made.resource().deepCopy().put("creationTime", created));
    TableWriter writer = new TableWriter(session, table);
    writer.append(StatementPlanner.carryOver(old, table));
    writer.finishWithoutLimit();
  }

  private int column(Table table, String name) {
    int index = Field.indexOf(table.fields(), name);
    if (index < 0) {
      throw ApiException.invalidQuery("Column " + name + " not found in table " + id);
    }
    return index;
  }

  private int unusedColumn(Table table, String name) {
    int index = column(table, name);
    JsonNode resource = table.resource();
    for (String use :
        List.of(
            "/timePartitioning/field",
            "/rangePartitioning/field",
            "/clustering/fields",
            "/tableConstraints/primaryKey/columns")) {
      JsonNode names = resource.at(use);
      if (names.asString("").equalsIgnoreCase(name)
          || names.valueStream().anyMatch(used -> used.asString("").equalsIgnoreCase(name))) {
        throw ApiException.invalidQuery(
            "Column " + name + " is a partitioning, clustering or key column");
      }
    }
    return index;
  }

  private void setOptions(ObjectNode resource, Map<String, Expr> options) {
    options.forEach(
        (name, value) -> {
          switch (name) {
            case "DESCRIPTION" -> resource.put("description", evaluate("%s", value, Kind.STRING));
            case "FRIENDLY_NAME" ->
                resource.put("friendlyName", evaluate("%s", value, Kind.STRING));
            case "EXPIRATION_TIMESTAMP" ->
                resource.put("expirationTime", evaluate("epoch_ms(%s)", value, Kind.TIMESTAMP));
            case "REQUIRE_PARTITION_FILTER" -> {
              boolean required = "true".equals(evaluate("%s", value, Kind.BOOL));
              resource.put("requirePartitionFilter", required);
              if (resource.path("timePartitioning") instanceof ObjectNode time) {
                time.remove("requirePartitionFilter");
              }
            }
            case "PARTITION_EXPIRATION_DAYS" -> {
              if (!(resource.path("timePartitioning") instanceof ObjectNode time)) {
                throw ApiException.invalidQuery(
                    "Only a table partitioned by time can have a partition expiration");
              }
              time.put("expirationMs", evaluate("(%s * 86400000)::BIGINT", value, Kind.FLOAT64));
            }
            default -> throw ApiException.unsupported("the option " + name);
          }
        });
  }

  private @Nullable String evaluate(String template, Expr value, Kind kind) {
    String sql = template.replace("%s", planner.constant(value, kind, "an option"));
    return session.texts("SELECT CAST(" + sql + " AS VARCHAR)").get(0);
  }
}
