package dev.lopper.benchmark.rig;

import static org.awaitility.Awaitility.await;

import dev.lopper.testing.Api;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.Scratch;
import dev.lopper.testing.TestPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Lopper as in production, with a 512 MB heap. Its database and the sandbox run apart from it. */
public final class Rig implements AutoCloseable {
  public static final int HEAP_MEGABYTES = 512;
  private static final Pattern HEAP_AFTER_COLLECTION =
      Pattern.compile("Pause (?:Young|Full).* \\d+M->(\\d+)M");

  private static final Pattern HEAP_FREED = Pattern.compile("Pause .* (\\d+)M->(\\d+)M");
  private static final Pattern HEAP_IN_USE =
      Pattern.compile("jvm_memory_used_bytes\\{.*area=\"heap\".*} (\\S+)");

  private final Path folder = Scratch.folder();
  private final Path collections = folder.resolve("gc.log");
  private final LopperProcess sandbox = new LopperProcess().withUsualJvm();
  private final LopperProcess lopper = new LopperProcess().withUsualJvm();
  private final TestPostgres postgres = new TestPostgres();
  private final String database = postgres.createDatabase();

  /** The variables are Lopper's. LOPPER_BENCHMARK_JVM adds options to its JVM, as for a profile. */
  public Rig(Map<String, String> variables) {
    sandbox.withJvmOption("-Xmx2g").launch("sandbox");
    for (String option : System.getenv().getOrDefault("LOPPER_BENCHMARK_JVM", "").split(" ", -1)) {
      if (!option.isEmpty()) {
        lopper.withJvmOption(option);
      }
    }
    lopper
        .withJvmOption("-Xmx" + HEAP_MEGABYTES + "m")
        .withJvmOption("-XX:+ExitOnOutOfMemoryError")
        .withJvmOption("-Xlog:gc:file=" + collections + "::filecount=0")
        .with(postgres.variables(database))
        .with("LOPPER_SANDBOX_URL", sandbox.sandboxUrl())
        .with(variables)
        .start();
    await("the sandbox")
        .atMost(Duration.ofMinutes(2))
        .until(() -> sandbox.log().contains(sandbox.sandboxUrl()));
  }

  public Api api() {
    return lopper.api();
  }

  /** The server that holds Lopper's own database. */
  public TestPostgres postgres() {
    return postgres;
  }

  public JdbcClient ownDatabase() {
    return postgres.jdbc(database);
  }

  public Project sandbox() {
    return Project.sandbox(sandbox.sandboxUrl());
  }

  /** A new dataset in the sandbox. */
  public Dataset dataset() {
    return new Dataset(sandbox(), Budget.unlimited());
  }

  /** The megabytes of Lopper's heap in use after each garbage collection so far. */
  public List<Integer> heapAfterCollections() {
    return HEAP_AFTER_COLLECTION
        .matcher(collectionLog())
        .results()
        .map(match -> Integer.valueOf(match.group(1)))
        .toList();
  }

  /** All that Lopper has put on its heap: what is there now, and what collections have freed. */
  public double allocatedMegabytes() {
    String log = collectionLog();
    double used =
        HEAP_IN_USE
            .matcher(api().get("/actuator/prometheus").expect(200).text())
            .results()
            .mapToDouble(match -> Double.parseDouble(match.group(1)))
            .sum();
    long freed =
        HEAP_FREED
            .matcher(log)
            .results()
            .mapToLong(match -> Long.parseLong(match.group(1)) - Long.parseLong(match.group(2)))
            .sum();
    return log.equals(collectionLog()) ? freed + used / (1 << 20) : allocatedMegabytes();
  }

  private String collectionLog() {
    try {
      return Files.readString(collections);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String logs() {
    return lopper.log() + "\n" + sandbox.log();
  }

  @Override
  public void close() {
    if (lopper.isAlive()) {
      lopper.terminate();
    }
    lopper.close();
    sandbox.close();
    postgres.close();
    Scratch.delete(folder);
  }
}
