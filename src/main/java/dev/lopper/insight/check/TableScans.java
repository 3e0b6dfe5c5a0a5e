package dev.lopper.insight.check;

import dev.lopper.bigquery.QueryParameter;
import dev.lopper.schema.Column;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Looks up the tables that a statement names, and keeps each scan of a partitioned one. */
final class TableScans {
  private static final int MAX_TABLES = 100;
  private static final int MAX_SCANS = 1_000;
  private static final int MAX_RELATIONS = 10_000;
  private static final int MAX_EXPRESSIONS = 1_000_000;
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");

  private final String defaultProject;
  private final Function<TableName, Optional<TableDefinition>> catalog;
  private final Map<TableName, Optional<TableDefinition>> definitions = new LinkedHashMap<>();
  private final List<TableScan> all = new ArrayList<>();
  private final List<QueryParameter> parameters;
  private int relations;
  private int expressions;

  TableScans(
      String defaultProject,
      Function<TableName, Optional<TableDefinition>> catalog,
      List<QueryParameter> parameters) {
    this.parameters = parameters;
    this.defaultProject = defaultProject;
    this.catalog = catalog;
  }

  List<TableScan> all() {
    return all;
  }

  /** A parameter's value as a literal; empty if it is not known. */
  String valueOf(String parameter) {
    return parameters.stream()
        .filter(each -> parameter.equalsIgnoreCase(each.bareName()))
        .findFirst()
        .map(QueryParameter::literal)
        .orElse("");
  }

  int tables() {
    return definitions.size();
  }

  List<String> unchecked() {
    return definitions.entrySet().stream()
        .filter(table -> table.getValue().isEmpty())
        .map(table -> table.getKey().toString())
        .toList();
  }

  /** WITH queries that each use the last one twice double the work at every level. */
  void countRelation() {
    if (++relations > MAX_RELATIONS || all.size() > MAX_SCANS) {
      throw new UnreadableSqlException("It has too many subqueries and joins.");
    }
  }

  void countExpression() {
    if (++expressions > MAX_EXPRESSIONS) {
      throw new UnreadableSqlException("Its expressions are too large.");
    }
  }

  /** {@code alias} is empty if the statement gives none. */
  FromItemColumns open(List<String> path, String alias) {
    int last = path.size() - 1;
    String name = alias.isEmpty() ? path.get(last) : alias;
    if (last < 1 || last > 2 || path.get(last - 1).equalsIgnoreCase("INFORMATION_SCHEMA")) {
      return FromItemColumns.unknown(name);
    }
    TableName table =
        new TableName(last == 2 ? path.get(0) : defaultProject, path.get(last - 1), path.get(last));
    if (!definitions.containsKey(table) && definitions.size() == MAX_TABLES) {
      throw new UnreadableSqlException("It names more than " + MAX_TABLES + " tables.");
    }
    return definitions
        .computeIfAbsent(table, catalog)
        .map(definition -> read(definition, alias).as(name))
        .orElse(FromItemColumns.unknown(name));
  }

  private FromItemColumns read(TableDefinition table, String alias) {
    Partitioning partitioning = table.partitioning();
    TableScan scan = null;
    List<FromItemColumns.Output> outputs = new ArrayList<>();
    if (partitioning != null) {
      String prefix = alias.isEmpty() ? "" : quoted(alias) + ".";
      scan = new TableScan(table.name(), partitioning, prefix + quoted(partitioning.column()));
      all.add(scan);
      if (partitioning.byIngestionTime()) {
        for (String pseudo : List.of(Partitioning.INGESTION_TIME, "_PARTITIONDATE")) {
          outputs.add(
              new FromItemColumns.Output(
                  pseudo, Term.partitionColumn(scan, prefix + pseudo), true));
        }
      }
    }
    for (Column column : table.columns()) {
      Term term =
          scan != null && column.named(scan.partitioning().column())
              ? Term.partitionColumn(scan, scan.column())
              : Term.leaf(Term.Kind.OTHER, column.name());
      outputs.add(new FromItemColumns.Output(column.name(), term, false));
    }
    return new FromItemColumns(alias, outputs, false, scan == null ? List.of() : List.of(scan));
  }

  private static String quoted(String name) {
    return PLAIN_NAME.matcher(name).matches() ? name : "`" + name + "`";
  }
}
