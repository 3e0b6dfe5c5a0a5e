package dev.lopper.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.zetasql.Analyzer;
import com.google.zetasql.AnalyzerOptions;
import com.google.zetasql.LanguageOptions;
import com.google.zetasql.SimpleCatalog;
import com.google.zetasql.SimpleColumn;
import com.google.zetasql.SimpleTable;
import com.google.zetasql.StructType;
import com.google.zetasql.TypeFactory;
import com.google.zetasql.ZetaSQLBuiltinFunctionOptions;
import com.google.zetasql.ZetaSQLOptions.LanguageFeature;
import com.google.zetasql.ZetaSQLOptions.ProductMode;
import com.google.zetasql.ZetaSQLType.TypeKind;
import com.google.zetasql.toolkit.options.BigQueryLanguageOptions;
import dev.lopper.sandbox.job.ObservedStatement;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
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
  private static SimpleCatalog builtIns;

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
    String sql = statement.sql();
    String shape = shape(statement);
    analysed.incrementAndGet();
    if (VALID.contains(shape)) {
      return;
    }
    try {
      SimpleCatalog catalog = emptyCatalog();
      statement.tables().forEach((path, table) -> add(catalog, path, table));
      AnalyzerOptions options = new AnalyzerOptions();
      options.setLanguageOptions(language());
      options.setDefaultTimezone("UTC");
      options.setPruneUnusedColumns(true);
      Analyzer.analyzeStatement(sql, options, catalog);
      VALID.add(shape);
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      failures.add(
          e.getMessage() + "\n  in: " + sql.substring(0, Math.min(sql.length(), SHOWN_SQL)));
    }
  }

  /**
   * Equal for statements that differ only in the quoted full names of tables with equal schemas.
   */
  private static String shape(ObservedStatement statement) {
    String sql = statement.sql();
    Set<String> others = new TreeSet<>();
    for (Map.Entry<List<String>, Table> named : statement.tables().entrySet()) {
      String schema = named.getValue().fields() + " " + named.getValue().isIngestionTime();
      String quoted = "`" + named.getValue().id().dotted() + "`";
      if (named.getKey().equals(List.of(named.getValue().id().dotted())) && sql.contains(quoted)) {
        sql = sql.replace(quoted, schema);
      } else {
        others.add(named.getKey() + schema);
      }
    }
    return UUID.nameUUIDFromBytes((sql + others).getBytes(StandardCharsets.UTF_8)).toString();
  }

  /** Loading the built-in functions costs more than an analysis, so the analyst keeps them. */
  private static SimpleCatalog emptyCatalog() {
    if (builtIns == null) {
      builtIns = new SimpleCatalog("root");
      builtIns.addZetaSQLFunctionsAndTypes(new ZetaSQLBuiltinFunctionOptions(language()));
    }
    builtIns.getTableNameList().forEach(builtIns::removeSimpleTable);
    builtIns.getCatalogList().forEach(child -> builtIns.removeSimpleCatalog(child.getFullName()));
    return builtIns;
  }

  private static LanguageOptions language() {
    LanguageOptions language = new LanguageOptions(BigQueryLanguageOptions.get().serialize());
    Set<LanguageFeature> features =
        new HashSet<>(language.serialize().getEnabledLanguageFeaturesList());
    features.remove(LanguageFeature.FEATURE_TIMESTAMP_NANOS);
    features.add(LanguageFeature.FEATURE_RANGE_TYPE);
    features.add(LanguageFeature.FEATURE_JSON_CONSTRUCTOR_FUNCTIONS);
    language.setEnabledLanguageFeatures(features);
    language.setProductMode(ProductMode.PRODUCT_EXTERNAL);
    language.setSupportsAllStatementKinds();
    return language;
  }

  private static void add(SimpleCatalog root, List<String> path, Table table) {
    SimpleCatalog catalog = root;
    for (String part : path.subList(0, path.size() - 1)) {
      SimpleCatalog parent = catalog;
      catalog =
          parent.getCatalogList().stream()
              .filter(child -> child.getFullName().equalsIgnoreCase(part))
              .findFirst()
              .orElseGet(() -> parent.addNewSimpleCatalog(part));
    }
    String name = path.get(path.size() - 1);
    List<SimpleColumn> columns = new ArrayList<>();
    table
        .fields()
        .forEach(field -> columns.add(new SimpleColumn(name, field.name(), type(field.type()))));
    if (table.isIngestionTime()) {
      columns.add(new SimpleColumn(name, "_PARTITIONTIME", type(Type.TIMESTAMP), true, true));
      columns.add(new SimpleColumn(name, "_PARTITIONDATE", type(Type.DATE), true, false));
    }
    catalog.addSimpleTable(name, new SimpleTable(name, columns));
  }

  private static com.google.zetasql.Type type(Type type) {
    return switch (type.kind()) {
      case ARRAY -> TypeFactory.createArrayType(type(type.element()));
      case RANGE -> TypeFactory.createRangeType(type(type.element()));
      case STRUCT ->
          TypeFactory.createStructType(
              type.fields().stream()
                  .map(field -> new StructType.StructField(field.name(), type(field.type())))
                  .toList());
      case FLOAT64 -> TypeFactory.createSimpleType(TypeKind.TYPE_DOUBLE);
      default -> TypeFactory.createSimpleType(TypeKind.valueOf("TYPE_" + type.kind()));
    };
  }
}
