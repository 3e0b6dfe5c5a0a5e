package dev.lopper.sandbox.fault;

import dev.lopper.sandbox.model.TableId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A call or a job, as the scope of a fault sees it.
 *
 * @param tables what it names, the one that it writes first
 */
public record FaultSubject(String call, Set<String> jobTypes, List<TableId> tables, String text) {

  /** A call that names one table or dataset, and no job. */
  public static FaultSubject of(TableId id) {
    return new FaultSubject("", Set.of(), List.of(id), "");
  }

  public FaultSubject during(String method) {
    return new FaultSubject(method, jobTypes, tables, text);
  }

  boolean startsJob() {
    return call.equals("jobs.insert") || call.equals("jobs.query");
  }

  /** The IAM permissions that it needs, the most telling first. */
  List<String> permissions() {
    if (!startsJob()) {
      return List.of(
          "bigquery."
              + call.replace("tabledata.list", "tables.getData")
                  .replace("tabledata.insertAll", "tables.updateData")
                  .replace("insert", "create")
                  .replace("patch", "update"));
    }
    List<String> needed = new ArrayList<>();
    if (!jobTypes.contains("SELECT") && !jobTypes.contains("DRY_RUN")) {
      needed.add("bigquery.tables.updateData");
    }
    if (tables.stream().anyMatch(id -> id.isView() && id.table().contains("JOBS"))) {
      needed.add("bigquery.jobs.listAll");
    } else if (!jobTypes.contains("LOAD")) {
      needed.add("bigquery.tables.getData");
    }
    needed.add("bigquery.jobs.create");
    return needed;
  }
}
