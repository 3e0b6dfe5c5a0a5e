package dev.lopper.sandbox.model;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A table's name, in which case matters. */
public record TableId(String project, String dataset, String table) {

  public static TableId of(JsonNode reference, String defaultProject) {
    String project = Json.text(reference, "projectId");
    return new TableId(
        project.isEmpty() ? defaultProject : project,
        Json.required(reference, "datasetId"),
        Json.required(reference, "tableId"));
  }

  /** Completes a name as written in SQL, where one quoted part may hold the whole path. */
  public static TableId of(List<String> path, String project, String defaultDataset) {
    List<String> parts = List.of(String.join(".", path).split("\\.", -1));
    int size = parts.size();
    boolean view = size > 1 && parts.get(size - 2).equalsIgnoreCase("INFORMATION_SCHEMA");
    int datasetAt = size - (view ? 3 : 2);
    String table = (view ? "INFORMATION_SCHEMA." : "") + parts.get(size - 1);
    if (datasetAt < 0 && defaultDataset.isEmpty()) {
      throw ApiException.invalid(
          "Table \"" + table + "\" must be qualified with a dataset (e.g. dataset.table).");
    }
    return new TableId(
        datasetAt > 0 ? String.join(".", parts.subList(0, datasetAt)) : project,
        datasetAt < 0 ? defaultDataset : parts.get(datasetAt),
        table);
  }

  public boolean isView() {
    return table.startsWith("INFORMATION_SCHEMA.");
  }

  /** Stands for the dataset itself, in locks and in the scope of faults. */
  public static TableId ofDataset(String project, String dataset) {
    return new TableId(project, dataset, "");
  }

  public ObjectNode toJson() {
    return Json.object().put("projectId", project).put("datasetId", dataset).put("tableId", table);
  }

  public String dotted() {
    return project + "." + dataset + "." + table;
  }

  @Override
  public String toString() {
    return project + ":" + dataset + "." + table;
  }
}
