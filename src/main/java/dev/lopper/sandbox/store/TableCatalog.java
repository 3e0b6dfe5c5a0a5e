package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.Schemas;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.TableId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The catalog of tables. An expired table is gone at once, and its rows are dropped later. */
public record TableCatalog(Session session) {
  /** The hidden dataset that holds the results of queries. */
  public static final String RESULTS = "_results";

  public Optional<Table> find(TableId id) {
    return entry(id)
        .filter(entry -> !entry.hasExpired())
        .map(
            entry ->
                Table.of(
                    id,
                    entry.storage(),
                    Json.parseObject(entry.resource())
                        .put("lastModifiedTime", Long.toString(entry.modifiedAt()))));
  }

  private Optional<Entry> entry(TableId id) {
    return id.table().isEmpty() ? Optional.empty() : session.catalog().find(id);
  }

  public Table get(TableId id) {
    return find(id)
        .orElseThrow(
            () -> {
              if (!id.dataset().equals(RESULTS)) {
                new Datasets(session, id.project()).get(id.dataset());
              }
              return ApiException.notFound("Table " + id);
            });
  }

  public List<Table> list(String project, String dataset) {
    return session
        .catalog()
        .names()
        .filter(id -> id.project().equals(project) && id.dataset().equals(dataset))
        .sorted(Comparator.comparing(TableId::table))
        .flatMap(id -> find(id).stream())
        .toList();
  }

  public List<TableId> expired() {
    return session.catalog().names().filter(id -> session.catalog().get(id).hasExpired()).toList();
  }

  public Table create(TableId id, ObjectNode resource) {
    long now = System.currentTimeMillis();
    if (!id.dataset().equals(RESULTS)) {
      inherit(new Datasets(session, id.project()).get(id.dataset()), resource, now);
      vacate(id);
    }
    resource.put("creationTime", Long.toString(now));
    Table table = define(id, "t" + UUID.randomUUID().toString().replace("-", ""), resource);
    String columns =
        DuckSql.join(
            table.fields().size(), i -> "c" + i + " " + table.fields().get(i).type().storage());
    session.execute(
        "CREATE TABLE " + table.storage() + "(n BIGINT, pt TIMESTAMP, " + columns + ")");
    session.catalog().put(id, Entry.ofEmpty(table, now));
    table.resource().put("lastModifiedTime", Long.toString(now));
    return table;
  }

  private void vacate(TableId id) {
    if (find(id).isPresent()) {
      throw ApiException.duplicate("Table " + id);
    }
    drop(id);
  }

  private static void inherit(JsonNode dataset, ObjectNode resource, long now) {
    if (!resource.hasNonNull("defaultCollation") && dataset.hasNonNull("defaultCollation")) {
      resource.set("defaultCollation", dataset.get("defaultCollation"));
    }
    resource.at("/schema/fields").forEach(field -> collate(field, resource));
    if (!resource.hasNonNull("encryptionConfiguration")
        && dataset.hasNonNull("defaultEncryptionConfiguration")) {
      resource.set("encryptionConfiguration", dataset.get("defaultEncryptionConfiguration"));
    }
    long partitionLife = Json.number(dataset, "defaultPartitionExpirationMs", 0);
    long tableLife = Json.number(dataset, "defaultTableExpirationMs", 0);
    if (partitionLife > 0 && resource.path("timePartitioning") instanceof ObjectNode time) {
      time.put("expirationMs", Json.number(time, "expirationMs", partitionLife));
    } else if (tableLife > 0) {
      resource.put("expirationTime", Json.number(resource, "expirationTime", now + tableLife));
    }
  }

  /** A new STRING field that names no collation, not even the empty one, takes its table's. */
  private static void collate(JsonNode field, JsonNode table) {
    String collation = Json.text(table, "defaultCollation");
    if (!collation.isEmpty()
        && Json.text(field, "type").equalsIgnoreCase("STRING")
        && !field.hasNonNull("collation")) {
      ((ObjectNode) field).put("collation", collation);
    }
    field.path("fields").forEach(inner -> collate(inner, table));
  }

  private static Table define(TableId id, String storage, ObjectNode resource) {
    if (resource
        .at("/encryptionConfiguration/kmsKeyName")
        .asString("")
        .contains("/cryptoKeyVersions/")) {
      throw ApiException.invalid("The KMS key must be named without a version");
    }
    resource
        .put("kind", "bigquery#table")
        .put("id", id.toString())
        .put("type", resource.hasNonNull("view") ? "VIEW" : "TABLE");
    resource.put("location", Datasets.LOCATION).put("etag", UUID.randomUUID().toString());
    resource.set("tableReference", id.toJson());
    return Table.define(id, storage, resource);
  }

  /** Applies a changed definition, as {@code tables.patch} may: columns are only added. */
  public Table update(Table old, ObjectNode resource) {
    resource.set(
        "schema", Schemas.evolve(old.id(), old.resource().path("schema"), resource.path("schema")));
    resource
        .at("/schema/fields")
        .valueStream()
        .skip(old.fields().size())
        .forEach(field -> collate(field, resource));
    Table table = define(old.id(), old.storage(), resource);
    if (!old.layout().equals(table.layout())) {
      throw ApiException.invalid("Cannot change the partitioning of table " + old.id());
    }
    for (int i = 0; i < table.fields().size(); i++) {
      Field field = table.fields().get(i);
      String column = "c" + i + " ";
      if (i >= old.fields().size()) {
        String empty = field.type().is(Kind.ARRAY) ? " DEFAULT []" : "";
        alter(old, "ADD COLUMN " + column + field.type().storage() + empty);
      } else if (!field.type().sameAs(old.fields().get(i).type())) {
        alter(old, "ALTER COLUMN " + column + "TYPE " + field.type().storage());
      }
    }
    return save(old.id(), table);
  }

  /** Puts an empty table in another's place. */
  public Table replace(Table old, ObjectNode resource) {
    drop(old.id());
    return create(old.id(), resource);
  }

  public void dropIfExpired(TableId id) {
    if (find(id).isEmpty()) {
      drop(id);
    }
  }

  private void alter(Table table, String action) {
    session.execute("ALTER TABLE " + table.storage() + " " + action);
  }

  /** Records a definition for storage that already fits it. */
  public void redefine(Table old, ObjectNode resource) {
    save(old.id(), define(old.id(), old.storage(), resource));
  }

  /** The dataset's default expiry applies again, counted from when the table was first made. */
  public void rename(Table old, String name) {
    if (old.hasPrimaryKey()) {
      throw ApiException.invalidQuery(
          "Cannot rename " + old.id() + ", which has a primary key constraint");
    }
    TableId id = new TableId(old.id().project(), old.id().dataset(), name);
    vacate(id);
    ObjectNode resource = old.resource().deepCopy();
    long life =
        Json.number(
            new Datasets(session, id.project()).get(id.dataset()), "defaultTableExpirationMs", 0);
    if (life > 0 && !resource.has("expirationTime")) {
      resource.put("expirationTime", Json.number(resource, "creationTime", 0) + life);
    }
    save(old.id(), define(id, old.storage(), resource));
  }

  private Table save(TableId oldId, Table table) {
    Entry old = session.catalog().get(oldId);
    session.catalog().remove(oldId);
    Entry entry = old.redefined(table, System.currentTimeMillis());
    session.catalog().put(table.id(), entry);
    table.resource().put("lastModifiedTime", Long.toString(entry.modifiedAt()));
    return table;
  }

  /** Drops whatever has this name, expired or not. */
  public void drop(TableId id) {
    entry(id)
        .ifPresent(
            entry -> {
              // A query that fills this table's replacement may still read it.
              session.executeLast("DROP TABLE " + entry.storage());
              session.catalog().remove(id);
            });
  }
}
