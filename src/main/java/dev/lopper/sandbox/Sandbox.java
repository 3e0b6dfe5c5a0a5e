package dev.lopper.sandbox;

import dev.lopper.sandbox.fault.Faults;
import dev.lopper.sandbox.job.JobRunner;
import dev.lopper.sandbox.job.ObservedStatement;
import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.rest.RestServer;
import dev.lopper.sandbox.store.DuckDatabase;
import dev.lopper.sandbox.store.FormatFile;
import dev.lopper.sandbox.store.TableCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A running stand-in for BigQuery. It serves any project, in US, and its bytes are modelled. */
public final class Sandbox implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Sandbox.class.getName());

  /** Both this parser and DuckDB's recurse as deeply as a statement nests. */
  private static final long STACK_BYTES = 64L << 20;

  /** The version of what the data directory holds, DuckDB's tables included. */
  private static final int FORMAT = 1;

  private final Faults faults = new Faults();
  private final List<Consumer<ObservedStatement>> observers = new CopyOnWriteArrayList<>();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final ExecutorService threads = Executors.newCachedThreadPool(Sandbox::newThread);
  private final DuckDatabase duckDatabase;
  private final JobRunner jobRunner;
  private final RestServer server;

  private Sandbox(DuckDatabase duckDatabase, Path uploads, int port) throws IOException {
    this.duckDatabase = duckDatabase;
    try (DirectoryStream<Path> abandoned = Files.newDirectoryStream(uploads)) {
      for (Path file : abandoned) {
        Files.delete(file);
      }
    }
    jobRunner =
        new JobRunner(
            duckDatabase,
            faults,
            threads,
            statement -> observers.forEach(observer -> observer.accept(statement)));
    server = new RestServer(port, threads, duckDatabase, jobRunner, faults, uploads);
    threads.execute(this::sweepUntilClosed);
  }

  /**
   * Starts on this port, or on a free one if it is 0, with whatever the directory already holds.
   */
  public static Sandbox start(Path dataDirectory, int port) {
    try {
      FormatFile.require(dataDirectory, FORMAT);
      Path uploads = Files.createDirectories(dataDirectory.resolve("uploads"));
      DuckDatabase duckDatabase =
          new DuckDatabase(dataDirectory.resolve("sandbox.duckdb").toAbsolutePath());
      try {
        return new Sandbox(duckDatabase, uploads, port);
      } catch (IOException | RuntimeException e) {
        duckDatabase.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot start the sandbox on port " + port + " in " + dataDirectory, e);
    }
  }

  /** Runs it alone, on the data that local mode would use. */
  public static void main(String[] args) {
    Path data = Path.of(System.getenv().getOrDefault("LOPPER_DATA_DIR", ".lopper"), "sandbox");
    Sandbox sandbox =
        start(data, Integer.parseInt(System.getenv().getOrDefault("LOPPER_SANDBOX_PORT", "0")));
    Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
    System.out.println("The sandbox is at " + sandbox.url());
  }

  public URI url() {
    return server.url();
  }

  public Faults faults() {
    return faults;
  }

  /** Shows an observer each statement, dry runs too, on the thread that is about to run it. */
  public void observe(Consumer<ObservedStatement> observer) {
    observers.add(observer);
  }

  /** Runs an action after each job that writes to a dataset, until what it returns is closed. */
  public AutoCloseable afterEachWrite(String dataset, Runnable action) {
    Consumer<Set<TableId>> listener =
        written -> {
          if (written.stream().anyMatch(table -> table.dataset().equals(dataset))) {
            action.run();
          }
        };
    jobRunner.afterJob().add(listener);
    return () -> jobRunner.afterJob().remove(listener);
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(null, work, "sandbox", STACK_BYTES);
    thread.setDaemon(true);
    return thread;
  }

  private void sweepUntilClosed() {
    try {
      while (!closing.await(1, TimeUnit.MINUTES)) {
        sweep();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void sweep() {
    server.forgetOldUploads();
    try {
      for (TableId id : duckDatabase.lookUp(session -> new TableCatalog(session).expired())) {
        duckDatabase.change(Set.of(id), session -> new TableCatalog(session).dropIfExpired(id));
      }
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, "Could not drop expired tables; will try again in a minute", e);
    }
  }

  @Override
  public void close() {
    closing.countDown();
    server.close();
    jobRunner.cancelAll();
    threads.shutdown();
    try {
      if (!threads.awaitTermination(30, TimeUnit.SECONDS)) {
        LOG.log(Level.WARNING, "A job was still running; it will have no effect");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    duckDatabase.close();
  }
}
