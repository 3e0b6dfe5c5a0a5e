package dev.lopper.sandbox.fault;

import dev.lopper.sandbox.fault.FaultKind.Moment;
import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Json;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A failure to come, and what it may strike. Every scope that is set must match. Immutable. */
public final class Fault {
  private static final List<String> SETTINGS =
      List.of(
          "kind",
          "dataset",
          "table",
          "containing",
          "job",
          "call",
          "permission",
          "saying",
          "after",
          "times",
          "keeping");

  private static final Set<String> DML =
      Set.of("INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE_TABLE");

  private final FaultKind kind;
  private final ObjectNode settings;

  private Fault(FaultKind kind, ObjectNode settings) {
    this.kind = kind;
    this.settings = settings;
  }

  /** Strikes once, anywhere. */
  public static Fault of(FaultKind kind) {
    return new Fault(kind, Json.object().put("kind", kind.name()));
  }

  /** Reads a fault whose members are named as this class's methods are. */
  public static Fault fromJson(ObjectNode settings) {
    if (!SETTINGS.containsAll(settings.propertyNames())) {
      throw ApiException.invalid("A fault's settings are " + SETTINGS);
    }
    Json.number(settings, "after", 0);
    Json.number(settings, "times", 0);
    if (Json.number(settings, "keeping", 0) < 0) {
      throw ApiException.invalid("A fault cannot keep fewer than 0 rows");
    }
    String name = Json.required(settings, "kind").toUpperCase(Locale.ROOT);
    return Arrays.stream(FaultKind.values())
        .filter(kind -> kind.name().equals(name))
        .map(kind -> new Fault(kind, settings.deepCopy()))
        .findFirst()
        .orElseThrow(
            () -> ApiException.invalid("A fault's kind is one of " + List.of(FaultKind.values())));
  }

  /** Only calls and jobs that name this dataset. */
  public Fault dataset(String name) {
    return with("dataset", name);
  }

  /** Only calls and jobs that name this table. */
  public Fault table(String name) {
    return with("table", name);
  }

  /**
   * Only where the SQL, the job's ID or labels, or a {@code project.dataset.table} has this text.
   */
  public Fault containing(String fragment) {
    return with("containing", fragment);
  }

  /**
   * Only jobs of this type: LOAD, QUERY, DRY_RUN, or a statement type such as MERGE. Unless a call
   * is named too, only the call that starts the job.
   */
  public Fault job(String type) {
    return with("job", type);
  }

  /**
   * Only this method of the API, such as {@code jobs.get}. An upload ends as {@code jobs.insert}.
   */
  public Fault call(String method) {
    return with("call", method);
  }

  /** The permission that is denied. */
  public Fault permission(String permission) {
    return with("permission", permission);
  }

  /** The error's message, in place of its kind's. */
  public Fault saying(String message) {
    return with("saying", message);
  }

  /** Lets this many matches pass first. */
  public Fault after(long matches) {
    return with("after", Long.toString(matches));
  }

  public Fault times(long times) {
    return with("times", Long.toString(times));
  }

  /** How many rows a job still writes when its other writes are dropped. */
  public Fault keeping(long rows) {
    return with("keeping", Long.toString(rows));
  }

  public long keptRows() {
    return count("keeping", 0);
  }

  public Fault always() {
    return times(Long.MAX_VALUE);
  }

  public JsonNode toJson() {
    return settings.deepCopy();
  }

  private Fault with(String setting, String value) {
    return new Fault(kind, settings.deepCopy().put(setting, value));
  }

  FaultKind kind() {
    return kind;
  }

  String setting(String name) {
    return Json.text(settings, name);
  }

  long count(String name, long absent) {
    return Json.number(settings, name, absent);
  }

  boolean matches(FaultSubject subject) {
    String job = setting("job");
    return covers(subject)
        && (kind != FaultKind.BILLING_NOT_ENABLED || !Collections.disjoint(subject.jobTypes(), DML))
        && (job.isEmpty() || subject.jobTypes().contains(job.toUpperCase(Locale.ROOT)))
        && ((kind.moment() != Moment.CALL && kind.moment() != Moment.METADATA)
            || matchesCall(subject));
  }

  boolean covers(FaultSubject subject) {
    String dataset = setting("dataset");
    String table = setting("table");
    String fragment = setting("containing");
    boolean named =
        (dataset.isEmpty() && table.isEmpty())
            || subject.tables().stream()
                .anyMatch(
                    id ->
                        (dataset.isEmpty() || id.dataset().equals(dataset))
                            && (table.isEmpty() || id.table().equals(table)));
    return named
        && (subject.text().contains(fragment)
            || subject.tables().stream().anyMatch(id -> id.dotted().contains(fragment)));
  }

  private boolean matchesCall(FaultSubject subject) {
    if (!setting("call").isEmpty()) {
      return setting("call").equals(subject.call());
    }
    if (!setting("job").isEmpty()) {
      return subject.startsJob();
    }
    return setting("permission").isEmpty()
        ? !subject.call().startsWith("uploads.")
        : subject.permissions().contains(setting("permission"));
  }
}
