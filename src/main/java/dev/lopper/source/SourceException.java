package dev.lopper.source;

import dev.lopper.support.RowDataRedaction;
import org.jspecify.annotations.Nullable;

/** A source cannot be read just now. The message is fit to show, and says what to do. */
public final class SourceException extends RuntimeException
    implements RowDataRedaction.WithoutRowData {
  public SourceException(String message) {
    this(message, null);
  }

  public SourceException(String message, @Nullable Throwable cause) {
    super(message.replace('\0', ' '), cause);
  }

  public String explanation() {
    return String.valueOf(getMessage());
  }

  /** Whoever can break a TLS handshake must not be given the password for it. */
  public static SourceException passwordInClear(String server) {
    return new SourceException(
        server
            + " did not accept TLS, and this login would send the password in clear, so Lopper did not send it. Use TLS or a SCRAM login, or set tls to DISABLE to allow it.");
  }
}
