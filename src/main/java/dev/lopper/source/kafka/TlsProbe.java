package dev.lopper.source.kafka;

import dev.lopper.source.SourceException;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.springframework.core.NestedExceptionUtils;

/** Finds out whether a listener speaks TLS, since Kafka's protocol has no way to ask. */
final class TlsProbe {
  private static final int TIMEOUT_MILLIS = 5_000;

  private TlsProbe() {}

  /** The first server that answers decides. Silence is no answer, so it never turns TLS off. */
  static boolean speaksTls(String servers, SSLContext tls) {
    IOException last = null;
    for (String server : servers.split(",", 0)) {
      int colon = server.lastIndexOf(':');
      String host = server.substring(0, colon);
      int port = Integer.parseInt(server.substring(colon + 1));
      try (Socket socket = new Socket()) {
        socket.connect(new InetSocketAddress(host, port), TIMEOUT_MILLIS);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        return shakesHands(
            (SSLSocket) tls.getSocketFactory().createSocket(socket, host, port, true));
      } catch (IOException e) {
        last = e;
      }
    }
    throw new SourceException(
        "Kafka at %s cannot be reached (%s). Check the address, and that it runs."
            .formatted(servers, last == null ? "" : last.getMessage()),
        last);
  }

  /** A plain listener takes the greeting for an oversized request, and hangs up. */
  private static boolean shakesHands(SSLSocket socket) throws IOException {
    try {
      socket.startHandshake();
      return true;
    } catch (SSLException | SocketException e) {
      Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
      return !(cause instanceof EOFException || cause instanceof SocketException);
    }
  }
}
