package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.store.Session;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/** What one kind of job does. */
interface JobWork {
  /** The job's type, and a query's statement type. */
  Set<String> types();

  /** The tables that it names, the one that it writes first. */
  List<TableId> tables();

  /** What it must lock. */
  Set<TableId> writes();

  /** Whether it inserts, updates or deletes rows of a table that it names. */
  boolean writesRows();

  /** Does the work, and adds its statistics to the job. */
  void run(Session session, ObjectNode job, RunOptions options);
}
