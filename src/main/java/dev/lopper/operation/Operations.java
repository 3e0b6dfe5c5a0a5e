package dev.lopper.operation;

import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.Destinations;
import dev.lopper.merge.JobSummary;
import dev.lopper.run.JobStore;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.support.RefusedException;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Reads a table's operations. {@link OperationQueue} starts and stops them. */
@Service
public class Operations {
  private final OperationStore store;
  private final JobStore jobs;
  private final Destinations destinations;

  Operations(OperationStore store, JobStore jobs, Destinations destinations) {
    this.store = store;
    this.jobs = jobs;
    this.destinations = destinations;
  }

  /** The one that has the table now. */
  public Optional<OperationView> current(long tableId) {
    return store.unfinished(tableId).stream().findFirst().map(this::view);
  }

  /** Newest first. */
  public Page<OperationView> page(long tableId, PageRequest page) {
    List<Operation> fetched =
        store.before(tableId, page.numericCursor(Long.MAX_VALUE), page.size() + 1);
    return Page.of(fetched, page.size(), each -> Long.toString(each.id())).map(this::view);
  }

  /** The latest that followed a migration of the source, newest first. */
  public List<OperationView> migrations(long tableId, int limit) {
    return store.migrations(tableId, limit).stream().map(this::view).toList();
  }

  public OperationView get(ReplicatedTable table, long id) {
    return view(stored(table, id));
  }

  public Optional<OperationView> lastDone(long tableId, OperationKind kind) {
    return store.lastDone(tableId, kind).map(this::view);
  }

  /** What was asked of those of a kind that were done after an operation; by ID, newest first. */
  public <T> Map<Long, T> doneAfter(long tableId, OperationKind kind, long id, Class<T> type) {
    Map<Long, T> requests = new LinkedHashMap<>();
    store
        .doneAfter(tableId, kind, id)
        .forEach(done -> requests.put(done.id(), StoredJson.read(done.request(), type)));
    return requests;
  }

  /** Newest first. */
  public List<Long> idsDoneAfter(long tableId, OperationKind kind, long id) {
    return store.doneAfter(tableId, kind, id).stream().map(Operation::id).toList();
  }

  /** What a procedure gave when it was done. */
  public <T> Optional<T> result(long id, Class<T> type) {
    return store.result(id).map(json -> StoredJson.read(json, type));
  }

  public List<JobSummary> jobs(ReplicatedTable table, long id) {
    Long runId = stored(table, id).runId();
    Destination destination = destinations.find(table.settings().destination()).orElse(null);
    return jobs.of(runId == null ? List.of() : List.of(runId)).stream()
        .map(job -> JobSummary.of(job, destination))
        .toList();
  }

  Operation stored(ReplicatedTable table, long id) {
    return store
        .find(id)
        .filter(operation -> operation.tableId() == table.id())
        .orElseThrow(() -> RefusedException.notFound("operation", Long.toString(id)));
  }

  private OperationView view(Operation operation) {
    return OperationView.of(operation, store.spent(operation));
  }
}
