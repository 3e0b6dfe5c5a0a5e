package dev.lopper.resilience;

import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One kind of fault at one place in a flush. */
record FaultCase(FaultKind fault, StalledJobAction action, Site site) {
  /** What is done to a job while it is stalled. */
  enum StalledJobAction {
    NONE,
    CANCELLED_JOB,
    VANISHED_STAGING_TABLE
  }

  /** A call, and the type of job that it is about. */
  enum Site {
    UPLOAD("Loads", "LOAD", "uploads.start"),
    LOAD("Loads", "LOAD", "jobs.insert"),
    MERGE("Merges", "MERGE", "jobs.insert"),
    LOOKUP("Look-ups", "SELECT", "jobs.insert"),
    RESULTS("Look-ups", "SELECT", "tabledata.list"),
    DRY_RUN("Look-ups", "DRY_RUN", "jobs.insert"),
    POLL_LOAD("Polls", "LOAD", "jobs.get"),
    POLL_MERGE("Polls", "MERGE", "jobs.get"),
    GET_TABLE("Table calls", "", "tables.get"),
    CREATE_TABLE("Table calls", "", "tables.insert"),
    DROP_TABLE("Table calls", "", "tables.delete");

    final String group;
    final String job;
    final String call;

    Site(String group, String job, String call) {
      this.group = group;
      this.job = job;
      this.call = call;
    }

    boolean ofLookUps() {
      return group.equals(LOOKUP.group);
    }

    boolean polls() {
      return call.equals("jobs.get");
    }
  }

  private static final List<FaultKind> OF_CALLS =
      List.of(
          FaultKind.UNAVAILABLE,
          FaultKind.UNAVAILABLE_AFTER,
          FaultKind.GARBLED_ERROR,
          FaultKind.LOST_REPLY,
          FaultKind.RATE_LIMITED,
          FaultKind.QUOTA_EXCEEDED,
          FaultKind.ACCESS_DENIED);
  private static final List<FaultKind> OF_JOBS =
      List.of(
          FaultKind.JOB_BACKEND_ERROR,
          FaultKind.JOB_INTERNAL_ERROR,
          FaultKind.JOB_RATE_LIMITED,
          FaultKind.JOB_QUOTA_EXCEEDED,
          FaultKind.JOB_ACCESS_DENIED,
          FaultKind.JOB_INVALID,
          FaultKind.JOB_TIMEOUT,
          FaultKind.BILLING_TIER_EXCEEDED,
          FaultKind.STALL_BEFORE,
          FaultKind.STALL_AFTER);
  private static final List<FaultKind> OF_MERGES =
      List.of(
          FaultKind.SERIALIZATION_CONFLICT,
          FaultKind.TRANSACTION_ABORTED,
          FaultKind.TOO_MANY_DML,
          FaultKind.STREAMING_BUFFER);

  /** Every kind at every place where it can occur. Only a large table is searched by dry runs. */
  static List<FaultCase> all(boolean dryRuns) {
    List<FaultCase> all = new ArrayList<>();
    for (Site site : Site.values()) {
      OF_CALLS.forEach(kind -> all.add(new FaultCase(kind, StalledJobAction.NONE, site)));
    }
    for (Site site : List.of(Site.LOAD, Site.MERGE, Site.LOOKUP)) {
      OF_JOBS.forEach(kind -> all.add(new FaultCase(kind, StalledJobAction.NONE, site)));
      all.add(new FaultCase(FaultKind.STALL_BEFORE, StalledJobAction.CANCELLED_JOB, site));
      all.add(new FaultCase(FaultKind.STALL_BEFORE, StalledJobAction.VANISHED_STAGING_TABLE, site));
    }
    OF_MERGES.forEach(kind -> all.add(new FaultCase(kind, StalledJobAction.NONE, Site.MERGE)));
    all.removeIf(faultCase -> faultCase.site == Site.DRY_RUN && !dryRuns);
    // A staging table that Lopper may not drop is left to expire.
    all.remove(new FaultCase(FaultKind.ACCESS_DENIED, StalledJobAction.NONE, Site.DROP_TABLE));
    return all;
  }

  String kind() {
    return (action == StalledJobAction.NONE ? fault.name() : action.name())
        .toLowerCase(Locale.ROOT);
  }

  Fault in(String dataset) {
    return Fault.of(fault).dataset(dataset).job(site.job).call(site.call);
  }

  boolean stalls() {
    return fault == FaultKind.STALL_BEFORE || fault == FaultKind.STALL_AFTER;
  }

  /** Only such a fault may hold a table. */
  boolean permanent() {
    return switch (fault) {
      case ACCESS_DENIED, JOB_ACCESS_DENIED, JOB_INVALID, JOB_TIMEOUT, BILLING_TIER_EXCEEDED ->
          true;
      default -> false;
    };
  }
}
