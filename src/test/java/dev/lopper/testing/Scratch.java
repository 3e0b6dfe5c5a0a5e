package dev.lopper.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.util.FileSystemUtils;

/** Names, ports and folders that no other test has. */
public final class Scratch {
  private static final int LOWEST_PORT = 15_000;
  private static final int PORTS = 17_000;
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

  private Scratch() {}

  /** Valid for a table, a dataset, a database, a topic, a user or a token. */
  public static String uniqueName() {
    return "t" + UUID.randomUUID().toString().replace("-", "").substring(0, 12);
  }

  /**
   * Is given only once, and lies below the ports that the system hands out, so it stays free until
   * it is used and across a restart.
   */
  public static int freePort() {
    IOException failure = null;
    for (int attempt = 0; attempt < 100; attempt++) {
      int port = LOWEST_PORT + NEXT_PORT.getAndIncrement() % PORTS;
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        failure = taken;
      }
    }
    throw new UncheckedIOException(failure);
  }

  public static Path folder() {
    try {
      return Files.createTempDirectory("lopper-test-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void delete(Path folder) {
    FileSystemUtils.deleteRecursively(folder.toFile());
  }
}
