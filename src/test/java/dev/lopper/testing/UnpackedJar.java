package dev.lopper.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;

/**
 * The packaged jar, unpacked beside an archive of the classes that a start loads. Tests start
 * Lopper dozens of times, and the archive takes a third off each.
 */
final class UnpackedJar {
  /** Set by {@code verify}, which has just built the jar. Otherwise it could be out of date. */
  private static final String JAR = System.getProperty("lopper-tests.jar");

  private UnpackedJar() {}

  /** The JVM's arguments that start it. */
  static synchronized Optional<List<String>> arguments() {
    if (JAR == null) {
      return Optional.empty();
    }
    Path jar = Path.of(JAR);
    Path folder = jar.resolveSibling("unpacked");
    Path archive = folder.resolve("classes.jsa");
    String unpacked = folder.resolve(jar.getFileName()).toString();
    // The tests run in several JVMs.
    try (FileChannel lock =
        FileChannel.open(
            jar.resolveSibling("unpacked.lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      lock.lock();
      if (archive.toFile().lastModified() < Files.getLastModifiedTime(jar).toMillis()) {
        Scratch.delete(folder);
        Programs.run(
                LopperProcess.JAVA,
                "-Djarmode=tools",
                "-jar",
                JAR,
                "extract",
                "--destination",
                folder.toString())
            .expectSuccess();
        try (LopperProcess trainingRun =
            new LopperProcess(List.of("-XX:ArchiveClassesAtExit=" + archive, "-jar", unpacked))) {
          trainingRun.start();
          new TestTable(trainingRun.api(), trainingRun.bigQuery())
              .save()
              .merge("{'op': 'insert', 'after': {'id': 1}}");
          trainingRun.terminate();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.of(List.of("-XX:SharedArchiveFile=" + archive, "-jar", unpacked));
  }
}
