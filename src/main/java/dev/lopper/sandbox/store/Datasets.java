package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.TableId;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/** One project's datasets. */
public record Datasets(Session session, String project) {
  public static final String LOCATION = "US";

  public Optional<ObjectNode> find(String name) {
    return session.catalog().find(id(name)).map(Entry::resource).map(Json::parseObject);
  }

  public ObjectNode get(String name) {
    return find(name).orElseThrow(() -> ApiException.notFound("Dataset " + project + ":" + name));
  }

  public List<ObjectNode> list() {
    return session
        .catalog()
        .names()
        .filter(id -> id.equals(id(id.dataset())))
        .map(TableId::dataset)
        .sorted()
        .map(this::get)
        .toList();
  }

  public ObjectNode create(String name, ObjectNode resource) {
    if (!name.matches("\\w{1,1024}")) {
      throw ApiException.invalid(
          "Invalid dataset ID \""
              + name
              + "\". Dataset IDs must be alphanumeric (plus underscores)");
    }
    if (find(name).isPresent()) {
      throw ApiException.duplicate("Dataset " + project + ":" + name);
    }
    return save(name, resource.put("creationTime", Long.toString(System.currentTimeMillis())));
  }

  public ObjectNode save(String name, ObjectNode resource) {
    String location = Json.text(resource, "location");
    if (!location.isEmpty() && !location.equalsIgnoreCase(LOCATION)) {
      throw ApiException.invalid(
          "The sandbox is in US, and does not support the location " + location);
    }
    resource.removeNulls();
    resource
        .put("kind", "bigquery#dataset")
        .put("id", project + ":" + name)
        .put("location", LOCATION);
    resource.put("lastModifiedTime", Long.toString(System.currentTimeMillis()));
    resource.putObject("datasetReference").put("projectId", project).put("datasetId", name);
    session.catalog().put(id(name), Entry.ofDataset(resource.toString()));
    return resource;
  }

  /** What deleting a dataset must lock. */
  public Set<TableId> withTables(String name) {
    Set<TableId> ids = new HashSet<>(Set.of(id(name)));
    new TableCatalog(session).list(project, name).forEach(table -> ids.add(table.id()));
    return ids;
  }

  public void delete(String name, boolean withContents) {
    get(name);
    TableCatalog tables = new TableCatalog(session);
    List<Table> contents = tables.list(project, name);
    if (!contents.isEmpty() && !withContents) {
      throw new ApiException(
          "resourceInUse", "Dataset " + project + ":" + name + " is still in use");
    }
    contents.forEach(table -> tables.drop(table.id()));
    session.catalog().remove(id(name));
  }

  private TableId id(String name) {
    return TableId.ofDataset(project, name);
  }
}
