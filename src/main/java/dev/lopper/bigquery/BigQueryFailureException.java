package dev.lopper.bigquery;

import com.google.api.client.http.HttpResponseException;
import com.google.cloud.bigquery.BigQueryException;
import dev.lopper.support.RowDataRedaction;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A call that BigQuery refused or did not answer, or a job that failed. */
public final class BigQueryFailureException extends RuntimeException
    implements RowDataRedaction.WithoutRowData {
  private static final int LONGEST_MESSAGE = 1000;
  private static final Pattern REASON = Pattern.compile("\"reason\"\\s*:\\s*\"(\\w+)\"");

  private final FailureKind kind;
  private final String verbatim;

  public BigQueryFailureException(FailureKind kind, String message) {
    this(kind, message, message, null);
  }

  private BigQueryFailureException(
      FailureKind kind, String message, String verbatim, @Nullable Throwable cause) {
    super(storable(message), cause);
    this.kind = kind;
    this.verbatim = storable(verbatim);
  }

  /** The failure of a job that had rows to work on, and may quote them. */
  public static BigQueryFailureException ofJob(FailureKind kind, String words) {
    String safe = kind.mayQuoteRows() ? RowDataRedaction.removeFrom(words) : words;
    String note = " (an editor finds the whole error with its job)";
    return new BigQueryFailureException(
        kind, safe.equals(words) ? words : safe + note, words, null);
  }

  private static String storable(String text) {
    return text.substring(0, Math.min(text.length(), LONGEST_MESSAGE)).replace('\0', ' ');
  }

  /** BigQuery's words in full. They may hold row data, so they are for editors only. */
  public String verbatim() {
    return verbatim;
  }

  public FailureKind kind() {
    return kind;
  }

  /** BigQuery's words, without row data. */
  public String detail() {
    return String.valueOf(getMessage());
  }

  /** BigQuery's words, and what to do about them. */
  public String explanation() {
    return sentence() + " " + denialCause().map(DenialCause::advice).orElse(kind.advice());
  }

  /** Whether granting Lopper its usual roles would help. */
  boolean lacksRole() {
    return kind == FailureKind.DENIED && denialCause().isEmpty();
  }

  private Optional<DenialCause> denialCause() {
    return kind == FailureKind.DENIED ? DenialCause.in(verbatim) : Optional.empty();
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

  /** Throws itself again unless it is of this kind. */
  public BigQueryFailureException unless(FailureKind expected) {
    if (kind != expected) {
      throw this;
    }
    return this;
  }

  static <T> T translating(Supplier<T> call) {
    try {
      return call.get();
    } catch (BigQueryException e) {
      throw of(e);
    }
  }

  static BigQueryFailureException of(Exception e) {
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
    String words = status <= 0 ? "BigQuery could not be reached: " + message : message;
    return new BigQueryFailureException(kind, words, words, e);
  }
}
