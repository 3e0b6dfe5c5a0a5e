package dev.lopper.sandbox.fault;

import dev.lopper.sandbox.model.ApiException;

/** The ways in which BigQuery fails. */
public enum FaultKind {
  /** HTTP 503, and the call does nothing. */
  UNAVAILABLE(Moment.CALL, "backendError", "The service is currently unavailable."),
  /** HTTP 503, although the call took effect. */
  UNAVAILABLE_AFTER(Moment.CALL, "backendError", "The service is currently unavailable."),
  /** HTTP 502 with an HTML body, and the call does nothing. */
  GARBLED_ERROR(Moment.CALL),
  /** The call takes effect, and the connection closes without a reply. */
  LOST_REPLY(Moment.CALL),
  RATE_LIMITED(
      Moment.CALL,
      "rateLimitExceeded",
      "Exceeded rate limits: too many api requests per user per method for this user_method."),
  QUOTA_EXCEEDED(
      Moment.CALL,
      "quotaExceeded",
      "Quota exceeded: Your table exceeded quota for imports or query appends per table."),
  /** HTTP 403. With a permission it meets the calls that need it, and testIamPermissions agrees. */
  ACCESS_DENIED(Moment.CALL, "accessDenied", "Access Denied"),

  JOB_BACKEND_ERROR(
      Moment.START,
      "backendError",
      "Error encountered during execution. Retrying may solve the problem."),
  JOB_INTERNAL_ERROR(
      Moment.START,
      "internalError",
      "An internal error occurred and the request could not be completed."),
  JOB_RATE_LIMITED(
      Moment.START,
      "rateLimitExceeded",
      "Exceeded rate limits: too many table update operations for this table."),
  JOB_QUOTA_EXCEEDED(
      Moment.START,
      "quotaExceeded",
      "Quota exceeded: Your table exceeded quota for total number of DML jobs writing to a table."),
  JOB_ACCESS_DENIED(Moment.START, "accessDenied", "Access Denied"),
  /** Strikes only DML, which a project without billing does not run. */
  BILLING_NOT_ENABLED(
      Moment.START,
      "billingNotEnabled",
      "Billing has not been enabled for this project. DML queries are not allowed in the free tier. Set up a billing account to remove this restriction."),
  JOB_INVALID(Moment.START, "invalidQuery", "The statement was refused."),
  JOB_TIMEOUT(Moment.START, "timeout", "Operation timed out after 6.0 hours."),
  BILLING_TIER_EXCEEDED(
      Moment.START, "billingTierLimitExceeded", "Query exceeded resource limits."),
  SERIALIZATION_CONFLICT(
      Moment.START,
      "invalidQuery",
      "Could not serialize access to table @ due to concurrent update"),
  TRANSACTION_ABORTED(
      Moment.START,
      "invalidQuery",
      "Transaction is aborted due to concurrent update against table @"),
  TOO_MANY_DML(
      Moment.START,
      "resourcesExceeded",
      "Resources exceeded during query execution: Too many DML statements outstanding against table @, limit is 20."),
  STREAMING_BUFFER(
      Moment.START,
      "invalidQuery",
      "UPDATE or DELETE statement over table @ would affect rows in the streaming buffer, which is not supported"),

  /** The job stays RUNNING, with no effect yet, until it is released or cancelled. */
  STALL_BEFORE(Moment.QUEUE),
  /** The job takes effect, but stays RUNNING until it is released. */
  STALL_AFTER(Moment.END),
  /** The job gives the right rows, but reads every partition. */
  NO_PRUNING(Moment.PLANNING),
  /**
   * A job that writes rows succeeds, but writes none, or only as many as {@link Fault#keeping}
   * says. Its statistics tell what it really did.
   */
  DROPPED_WRITES(Moment.WRITING),
  /** A MERGE or UPDATE does not count a row that it updates if none of the row's values changes. */
  UNCOUNTED_UNCHANGED_ROWS(Moment.COUNTING),

  /**
   * A table's sizes and time of modification stay as they were first reported, whatever is written.
   * {@link Fault#call} may name one of {@code tables.get} and {@code PARTITIONS}.
   */
  LAGGING_METADATA(Moment.METADATA),
  /** {@code tables.get} answers 404 for a table that exists, as it can just after the creation. */
  NEW_TABLE_NOT_FOUND(Moment.FINDING, "notFound", "Not found: Table @"),
  /** {@code tables.get} names a table's encryption key with its version. */
  KEY_VERSION_REPORTED(Moment.DESCRIBING);

  /** When a fault strikes: at an HTTP call, at a step in a job's life, or as metadata is read. */
  public enum Moment {
    CALL,
    QUEUE,
    START,
    PLANNING,
    WRITING,
    COUNTING,
    END,
    FINDING,
    DESCRIBING,
    METADATA
  }

  private final Moment moment;
  private final String reason;
  private final String message;

  FaultKind(Moment moment) {
    this(moment, "", "");
  }

  FaultKind(Moment moment, String reason, String message) {
    this.moment = moment;
    this.reason = reason;
    this.message = message;
  }

  Moment moment() {
    return moment;
  }

  ApiException error(String table, String permission) {
    return new ApiException(
        reason,
        reason.equals("accessDenied")
            ? "%s: Table %s: Permission %s denied on table %s (or it may not exist)."
                .formatted(message, table, permission, table)
            : message.replace("@", table));
  }
}
