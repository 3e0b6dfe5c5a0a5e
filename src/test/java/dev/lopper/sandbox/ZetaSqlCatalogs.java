package dev.lopper.sandbox;

import com.google.zetasql.Analyzer;
import com.google.zetasql.AnalyzerOptions;
import com.google.zetasql.LanguageOptions;
import com.google.zetasql.PreparedQuery;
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
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * ZetaSQL's catalogs, for one thread. Building the built-in functions costs more than an analysis,
 * so the most recent catalogs stay registered with it.
 */
final class ZetaSqlCatalogs {
  private static final int KEPT = 24;

  private final LanguageOptions language = language();
  private final Map<String, SimpleCatalog> recent = new LinkedHashMap<>(KEPT, 1, true);

  static String schemaOf(Table table) {
    return table.fields() + " " + table.isIngestionTime();
  }

  /** Equal for tables that have the same names and schemas. */
  static String describe(Map<List<String>, Table> tables) {
    return tables.entrySet().stream()
        .map(named -> named.getKey() + schemaOf(named.getValue()))
        .sorted()
        .toList()
        .toString();
  }

  /** Throws unless the statement is valid. */
  void analyse(String sql, Map<List<String>, Table> tables) {
    Analyzer.analyzeStatement(sql, options(), catalog(tables));
  }

  /** Runs a query that names no table, and whose one column is a STRING. */
  List<String> evaluate(String sql) {
    try (PreparedQuery query =
        PreparedQuery.builder()
            .setSql(sql)
            .setAnalyzerOptions(options())
            .setCatalog(catalog(Map.of()))
            .prepare()) {
      return query.execute(Map.of()).getTableData().stream()
          .map(row -> row.get(0).getStringValue())
          .toList();
    }
  }

  private AnalyzerOptions options() {
    AnalyzerOptions options = new AnalyzerOptions();
    options.setLanguageOptions(language);
    options.setDefaultTimezone("UTC");
    options.setPruneUnusedColumns(true);
    return options;
  }

  private SimpleCatalog catalog(Map<List<String>, Table> tables) {
    String key = describe(tables);
    if (!recent.containsKey(key)) {
      recent.put(key, register(tables));
    }
    return recent.get(key);
  }

  private SimpleCatalog register(Map<List<String>, Table> tables) {
    SimpleCatalog catalog = spare();
    tables.forEach((path, table) -> add(catalog, path, table));
    catalog.register();
    return catalog;
  }

  /** A catalog with the built-in functions alone: a new one, or the one least recently used. */
  private SimpleCatalog spare() {
    if (recent.size() < KEPT) {
      SimpleCatalog catalog = new SimpleCatalog("root");
      catalog.addZetaSQLFunctionsAndTypes(new ZetaSQLBuiltinFunctionOptions(language));
      return catalog;
    }
    Iterator<SimpleCatalog> oldestFirst = recent.values().iterator();
    SimpleCatalog catalog = oldestFirst.next();
    oldestFirst.remove();
    catalog.unregister();
    catalog.getTableNameList().forEach(catalog::removeSimpleTable);
    catalog.getCatalogList().forEach(child -> catalog.removeSimpleCatalog(child.getFullName()));
    return catalog;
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
      columns.add(new SimpleColumn(name, "_PARTITIONTIME", type(SqlType.TIMESTAMP), true, true));
      columns.add(new SimpleColumn(name, "_PARTITIONDATE", type(SqlType.DATE), true, false));
    }
    catalog.addSimpleTable(name, new SimpleTable(name, columns));
  }

  private static com.google.zetasql.Type type(SqlType type) {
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
