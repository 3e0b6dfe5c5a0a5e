package dev.lopper.bigquery;

import com.google.api.client.http.HttpResponseException;
import com.google.cloud.bigquery.BigQueryException;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A call that BigQuery refused or did not answer, or a job that failed. */
public final class BigQueryFailure extends RuntimeException {
  private static final int LONGEST_MESSAGE = 1000;
  private static final Pattern REASON = Pattern.compile("\"reason\"\\s*:\\s*\"(\\w+)\"");

  private final FailureKind kind;

  public BigQueryFailure(FailureKind kind, String message) {
    this(kind, message, null);
  }

  private BigQueryFailure(FailureKind kind, String message, @Nullable Throwable cause) {
    super(
        message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)).replace('\0', ' '),
        cause);
    this.kind = kind;
  }

  public FailureKind kind() {
    return kind;
  }

  /** BigQuery's own words. */
  public String detail() {
    return String.valueOf(getMessage());
  }

  /** BigQuery's words, and what to do about them. */
  public String explanation() {
    return sentence() + " " + kind.advice();
  }

  /** BigQuery's words, with a full stop so that others can follow. */
  public String sentence() {
    String detail = detail().strip();
    return detail.endsWith(".") ? detail : detail + ".";
  }

  /** For a call that can be done without if BigQuery refuses it for good. */
  public void rethrowIfTemporary() {
    if (kind.temporary()) {
      throw this;
    }
  }

  static <T> T translating(Supplier<T> call) {
    try {
      return call.get();
    } catch (BigQueryException e) {
      throw of(e);
    }
  }

  static BigQueryFailure of(Exception e) {
    int status = 0;
    String reason = "";
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof BigQueryException known) {
        status = status > 0 ? status : known.getCode();
        reason = reason.isEmpty() ? Objects.requireNonNullElse(known.getReason(), "") : reason;
      } else if (cause instanceof HttpResponseException raw) {
        // The client does not parse the replies of an upload.
        status = status > 0 ? status : raw.getStatusCode();
        Matcher inBody = REASON.matcher(String.valueOf(raw.getContent()));
        reason = reason.isEmpty() && inBody.find() ? inBody.group(1) : reason;
      }
    }
    String message = Objects.requireNonNullElse(e.getMessage(), e.toString());
    FailureKind kind = FailureKind.ofCall(status, reason, message);
    return new BigQueryFailure(
        kind, status <= 0 ? "BigQuery could not be reached: " + message : message, e);
  }
}
