package dev.lopper.source;

import dev.lopper.api.RowData;
import org.jspecify.annotations.Nullable;

/** A source cannot be read just now. The message is fit to show, and says what to do. */
public final class SourceFailure extends RuntimeException implements RowData.WithoutRowData {
  public SourceFailure(String message) {
    this(message, null);
  }

  public SourceFailure(String message, @Nullable Throwable cause) {
    super(message.replace('\0', ' '), cause);
  }

  public String explanation() {
    return String.valueOf(getMessage());
  }

  /** Whoever can break a TLS handshake must not be given the password for it. */
  public static SourceFailure passwordInClear(String server) {
    return new SourceFailure(
        server
            + " did not accept TLS, and this login would send the password in clear, so Lopper did not send it. Use TLS or a SCRAM login, or set tls to DISABLE to allow it.");
  }
}
