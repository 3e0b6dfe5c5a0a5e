package dev.lopper.local;

import dev.lopper.sandbox.store.FormatFile;
import dev.lopper.support.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Local mode's folder, held by one process. The system frees the lock however that ends. */
final class DataFolder implements Closeable {
  private static final int FORMAT = 1;

  private final Path path;
  private final FileChannel lock;

  private DataFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  static DataFolder lock(Path folder) {
    try {
      if (Files.notExists(folder)) {
        PrivateFiles.restrict(Files.createDirectories(folder));
      }
      Path path = folder.toRealPath();
      requireKnownFormat(path);
      FileChannel lock =
          FileChannel.open(
              path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        lock.close();
        throw new StartupException(
            "Another Lopper is using the data folder " + path + ".",
            "Stop it, or set LOPPER_DATA_DIR to another folder.");
      }
      return new DataFolder(path, lock);
    } catch (IOException e) {
      throw new StartupException(
          "Cannot write to the data folder " + folder.toAbsolutePath() + ": " + e,
          "Set LOPPER_DATA_DIR to a folder that this user may write to.",
          e);
    }
  }

  private static void requireKnownFormat(Path path) throws IOException {
    try {
      FormatFile.require(path, FORMAT);
    } catch (IllegalStateException newer) {
      throw new StartupException(
          String.valueOf(newer.getMessage()),
          "Run the release that wrote it, or set LOPPER_DATA_DIR to another folder.");
    }
  }

  Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
