package dev.lopper.bigquery;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why BigQuery failed, by what should be done next. */
public enum FailureKind {
  UNAVAILABLE(Duration.ofSeconds(1), "Lopper keeps trying."),
  RATE_LIMIT(Duration.ofSeconds(2), "Lopper keeps trying."),
  CONFLICT(Duration.ofSeconds(1), "Something else is writing to this table. Lopper keeps trying."),
  STREAMING_BUFFER(
      Duration.ofMinutes(2),
      "Rows streamed into this table cannot be changed for up to 90 minutes. Stop the tool that"
          + " streams into it; Lopper keeps trying."),
  QUOTA(
      Duration.ofMinutes(10),
      "Lopper tries again in ten minutes. Lengthen flush intervals, or ask for a higher quota."),
  DUPLICATE(null, "Something of that name exists already."),
  NOT_FOUND(null, "Check the names, and that the dataset is in the destination's location."),
  CREDENTIALS(
      null, "Give the destination a valid service-account key, or set up default credentials."),
  DENIED(
      null,
      "Grant roles/bigquery.jobUser on the project that runs jobs, and roles/bigquery.dataEditor on"
          + " the target and staging datasets."),
  /** Masking or a row filter hides some of what Lopper must read. */
  PARTIAL_ACCESS(
      null,
      "Make Lopper's account a Fine-Grained Reader of the table's policy tags, and if the table has row access policies, grant it one with FILTER USING (TRUE)."),
  UNPROTECTED_STAGING(
      null,
      "Give the destination a stagingDataset, other than the target's dataset, that only Lopper can read."),
  UNPROTECTED_HISTORY(
      null,
      "Grant Lopper's account roles/bigquery.dataOwner on the dataset, or protect the history as its target is."),
  POLICIES_DENIED(
      null,
      "Grant Lopper's account roles/bigquery.dataOwner on the dataset while it copies the table."),
  DISABLED(null, "Turn on billing and the BigQuery API for the project that runs jobs."),
  TOO_LONG(null, "A statement names each column several times, so replicate fewer columns."),
  BYTES_LIMIT(
      null, "Raise or remove the table's maximumBytesBilled, or turn on its merge predicate."),
  /** The job ran out of time, memory or CPU. */
  TOO_MUCH_WORK(
      null,
      "Give each job less work, with the merge predicate, finer partitions or a shorter flush interval, or give the project more slots."),
  TOO_MANY_MODIFIED(null, "Turn on the merge predicate, or repartition more coarsely."),
  PARTITION_LIMIT(
      null,
      "A table holds at most 10,000 partitions. Set a partition expiry, or repartition more"
          + " coarsely."),
  INVALID(null, "Check the table's definition in BigQuery against its settings here.");

  private final @Nullable Duration firstWait;
  private final String advice;

  FailureKind(@Nullable Duration firstWait, String advice) {
    this.firstWait = firstWait;
    this.advice = advice;
  }

  /** How long to wait before the first retry; empty if a retry cannot help. */
  public Optional<Duration> firstWait() {
    return Optional.ofNullable(firstWait);
  }

  public boolean temporary() {
    return firstWait != null;
  }

  /** Whether Lopper itself refused, because of how the target is protected. */
  public boolean protective() {
    return this == PARTIAL_ACCESS
        || this == UNPROTECTED_STAGING
        || this == POLICIES_DENIED
        || this == UNPROTECTED_HISTORY;
  }

  /** Whether a job that fails so can have stumbled on a value. */
  boolean mayQuoteRows() {
    return this == INVALID || this == UNAVAILABLE;
  }

  public String advice() {
    return advice;
  }

  /** A job that ran and failed. */
  static FailureKind ofJob(String reason, String message) {
    return known(reason, message).orElse(INVALID);
  }

  /** A call that failed. The status is 0 for a network fault. */
  static FailureKind ofCall(int status, String reason, String message) {
    return known(reason, message).orElseGet(() -> ofStatus(status, message));
  }

  private static Optional<FailureKind> known(String reason, String message) {
    String text = message.toLowerCase(Locale.ROOT);
    // A load's error quotes the row, and a row may say anything.
    FailureKind kind = text.startsWith("error while reading data") ? null : ofMessage(text);
    return Optional.ofNullable(kind != null ? kind : ofReason(reason));
  }

  /** These share their reasons with bad SQL, and only their messages tell them apart. */
  private static @Nullable FailureKind ofMessage(String text) {
    if (text.contains("due to concurrent update")
        || text.contains("too many dml statements outstanding")
        || text.contains("total number of dml jobs")
        || text.contains("queued for too long")) {
      return CONFLICT;
    }
    if (text.contains(Jobs.WITHDRAWN.toLowerCase(Locale.ROOT))) {
      return UNAVAILABLE;
    }
    if (text.contains("rows in the streaming buffer")) {
      return STREAMING_BUFFER;
    }
    if (text.contains("too many partitions produced")) {
      return TOO_MANY_MODIFIED;
    }
    if (text.contains("partitions when the job finishes")) {
      return PARTITION_LIMIT;
    }
    if (text.startsWith("resources exceeded")) {
      return TOO_MUCH_WORK;
    }
    if (text.contains("billing has not been enabled")) {
      return DISABLED;
    }
    return text.contains("exceeded limit for bytes billed") ? BYTES_LIMIT : null;
  }

  private static @Nullable FailureKind ofReason(String reason) {
    return switch (reason) {
      case "backendError",
          "internalError",
          "jobBackendError",
          "jobInternalError",
          "blocked",
          "stopped",
          "tableUnavailable" ->
          UNAVAILABLE;
      case "rateLimitExceeded", "jobRateLimitExceeded" -> RATE_LIMIT;
      case "quotaExceeded" -> QUOTA;
      case "duplicate" -> DUPLICATE;
      case "notFound" -> NOT_FOUND;
      case "accessDenied", "policyViolation" -> DENIED;
      case "billingNotEnabled", "accessNotConfigured" -> DISABLED;
      case "timeout", "billingTierLimitExceeded" -> TOO_MUCH_WORK;
      case "notImplemented" -> INVALID;
      case "bytesBilledLimitExceeded" -> BYTES_LIMIT;
      default -> null;
    };
  }

  private static FailureKind ofStatus(int status, String text) {
    if (status == 401 || text.contains("invalid_grant") || text.contains("invalid_client")) {
      return CREDENTIALS;
    }
    return switch (status) {
      case 403 -> DENIED;
      case 404 -> NOT_FOUND;
      case 409 -> DUPLICATE;
      case 412 -> CONFLICT;
      case 429 -> RATE_LIMIT;
      // An upload that is short of bytes, a proxy's refusal, a timeout, an upload that has lapsed.
      case 308, 407, 408, 410 -> UNAVAILABLE;
      default -> status <= 0 || status >= 500 ? UNAVAILABLE : INVALID;
    };
  }
}
