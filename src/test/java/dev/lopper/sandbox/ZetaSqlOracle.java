package dev.lopper.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.sandbox.job.ObservedStatement;
import dev.lopper.sandbox.model.Table;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Has ZetaSQL, Google's own front end, judge every statement that a sandbox receives, against the
 * schemas that it met. It passes over a job labelled {@code oracle=skip}, the SQL that users give
 * to the query check, and a statement that has parameters or names a missing table.
 */
public final class ZetaSqlOracle {
  private static final int SHOWN_SQL = 2_000;
  private static final ExecutorService ANALYST =
      Executors.newSingleThreadExecutor(
          work -> {
            Thread thread = new Thread(null, work, "zetasql", 64L << 20);
            thread.setDaemon(true);
            return thread;
          });

  // Only the analyst touches these.
  private static final Set<String> VALID = new HashSet<>();
  private static ZetaSqlCatalogs catalogs;

  private final List<String> failures = new ArrayList<>();
  private final AtomicLong analysed = new AtomicLong();

  private ZetaSqlOracle() {}

  public static boolean isAvailable() {
    String os = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    return (os.contains("linux") || os.contains("mac"))
        && Set.of("amd64", "x86_64").contains(System.getProperty("os.arch"));
  }

  public static ZetaSqlOracle watch(Sandbox sandbox) {
    ZetaSqlOracle oracle = new ZetaSqlOracle();
    if (isAvailable()) {
      sandbox.observe(oracle::enqueue);
    } else if ("true".equals(System.getenv("CI"))) {
      throw new AssertionError("CI must check SQL with ZetaSQL, which needs x86-64 Linux or macOS");
    } else {
      System.err.println("SKIPPED: ZetaSQL does not run on this platform, so no SQL is checked");
    }
    return oracle;
  }

  /** Fails if any statement since the last call was invalid. */
  public void assertAllValid() {
    List<String> found =
        CompletableFuture.supplyAsync(
                () -> {
                  List<String> copy = List.copyOf(failures);
                  failures.clear();
                  return copy;
                },
                ANALYST)
            .join();
    assertThat(found).as("statements that ZetaSQL rejects").isEmpty();
  }

  /** What Google's reference engine gives for a query of one STRING column, and no table. */
  public static List<String> evaluate(String sql) {
    return CompletableFuture.supplyAsync(() -> catalogs().evaluate(sql), ANALYST).join();
  }

  private static ZetaSqlCatalogs catalogs() {
    if (catalogs == null) {
      catalogs = new ZetaSqlCatalogs();
    }
    return catalogs;
  }

  /** How many statements have been analysed in all. */
  public long analysed() {
    return CompletableFuture.supplyAsync(analysed::get, ANALYST).join();
  }

  private void enqueue(ObservedStatement statement) {
    if (statement.complete()
        && !statement.hasParameters()
        && !statement.jobId().startsWith("lopper_check_")
        && !"skip".equals(statement.labels().get("oracle"))) {
      ANALYST.execute(() -> analyse(statement));
    }
  }

  private void analyse(ObservedStatement statement) {
    analysed.incrementAndGet();
    // A table with a plain, quoted full name is named after its schema, so that tests share
    // catalogs.
    String sql = statement.sql();
    Map<List<String>, Table> tables = new HashMap<>();
    for (Map.Entry<List<String>, Table> named : statement.tables().entrySet()) {
      List<String> path = named.getKey();
      Table table = named.getValue();
      String quoted = "`" + table.id().dotted() + "`";
      if (path.equals(List.of(table.id().dotted()))
          && path.get(0).matches("[\\w.-]+")
          && sql.contains(quoted)) {
        path = List.of("p.d." + digest(ZetaSqlCatalogs.schemaOf(table)));
        sql = sql.replace(quoted, "`" + path.get(0) + "`");
      }
      tables.put(path, table);
    }
    String shape = digest(sql + ZetaSqlCatalogs.describe(tables));
    try {
      if (!VALID.contains(shape)) {
        catalogs().analyse(sql, tables);
        VALID.add(shape);
      }
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      String sent = statement.sql();
      failures.add(
          e.getMessage() + "\n  in: " + sent.substring(0, Math.min(sent.length(), SHOWN_SQL)));
    }
  }

  private static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
  }
}
