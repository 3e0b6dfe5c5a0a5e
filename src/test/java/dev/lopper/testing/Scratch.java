package dev.lopper.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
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

  private static final long REQUIRED_BYTES = 4L << 30;
  private static final Path FOLDERS =
      Optional.ofNullable(System.getProperty("lopper-tests.memory"))
          .map(Path::of)
          .filter(Scratch::canHoldTheTests)
          .orElse(Path.of(System.getProperty("java.io.tmpdir")));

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

  /** In memory where the build offers that, which it does not to a benchmark. */
  public static Path folder() {
    try {
      return Files.createTempDirectory(FOLDERS, "lopper-test-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** In a container it is often small, and may refuse to run the native libraries put there. */
  private static boolean canHoldTheTests(Path memory) {
    if (memory.toFile().getUsableSpace() < REQUIRED_BYTES) {
      return false;
    }
    try {
      Path probe = Files.createTempFile(memory, "lopper-test-", "");
      boolean runs = probe.toFile().setExecutable(true) && Files.isExecutable(probe);
      Files.delete(probe);
      return runs;
    } catch (IOException e) {
      return false;
    }
  }

  public static void delete(Path folder) {
    FileSystemUtils.deleteRecursively(folder.toFile());
  }
}
