package dev.lopper.sandbox.syntax;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Parses the statements that create, alter, empty and drop tables and datasets. */
final class DefinitionParser {
  private final TokenCursor in;
  private final QueryParser queries;

  DefinitionParser(TokenCursor in, QueryParser queries) {
    this.in = in;
    this.queries = queries;
  }

  Statement parse(String verb) {
    boolean replace = in.accept("OR", "REPLACE");
    String type = verb + "_" + in.word();
    boolean lenient = lenient();
    return switch (type) {
      case "CREATE_TABLE" -> createTable(in.path(), replace, lenient);
      case "ALTER_TABLE" ->
          new Statement.AlterTable(existing(), lenient, in.list(this::alteration));
      case "TRUNCATE_TABLE" -> new Statement.Command(type, existing(), false, false);
      case "DROP_TABLE", "CREATE_SCHEMA", "DROP_SCHEMA" ->
          new Statement.Command(type, in.path(), lenient, in.accept("CASCADE"));
      default -> throw ApiException.unsupported(type.replace('_', ' '));
    };
  }

  private List<String> existing() {
    List<String> path = in.path();
    queries.tables().add(path);
    return path;
  }

  private boolean lenient() {
    return in.accept("IF", "EXISTS") || in.accept("IF", "NOT", "EXISTS");
  }

  private Statement createTable(List<String> path, boolean replace, boolean ifAbsent) {
    ObjectNode layout = Json.object();
    List<Field> fields = new ArrayList<>();
    if (in.accept("(")) {
      do {
        if (in.accept("PRIMARY", "KEY")) {
          primaryKey(layout, in.enclosed("(", in::name, ")"));
        } else {
          fields.add(column(layout));
        }
      } while (in.accept(",") && !in.sees(")"));
      in.expect(")");
    }
    if (in.accept("PARTITION", "BY")) {
      partitioning(layout);
    }
    if (in.accept("CLUSTER", "BY")) {
      in.list(in::name).forEach(layout.putObject("clustering").putArray("fields")::add);
    }
    Map<String, Expr> options = in.accept("OPTIONS") ? options() : Map.of();
    Query query = in.accept("AS") ? queries.query() : null;
    return new Statement.CreateTable(path, replace, ifAbsent, fields, layout, options, query);
  }

  private void primaryKey(ObjectNode layout, List<String> names) {
    in.expect("NOT", "ENFORCED");
    ArrayNode columns =
        layout.putObject("tableConstraints").putObject("primaryKey").putArray("columns");
    names.forEach(columns::add);
  }

  private Field column(ObjectNode layout) {
    Field field = TypeParser.field(in, in.name());
    if (in.accept("PRIMARY", "KEY")) {
      primaryKey(layout, List.of(field.name()));
    }
    String defaultValue = in.accept("DEFAULT") ? in.sourceOf(this::defaultValue) : "";
    boolean required = in.accept("NOT", "NULL") || field.required();
    return new Field(
        field.name(), field.type(), required, field.limit(), field.scale(), defaultValue);
  }

  private void defaultValue() {
    queries.expressions().expression();
  }

  private void partitioning(ObjectNode layout) {
    String function = in.peek(1).is("(") ? in.word() : "";
    if (!List.of("", "DATE", "DATE_TRUNC", "DATETIME_TRUNC", "TIMESTAMP_TRUNC", "RANGE_BUCKET")
        .contains(function)) {
      throw ApiException.invalidQuery("PARTITION BY cannot use " + function);
    }
    in.accept("(");
    String column = in.name();
    if (function.equals("RANGE_BUCKET")) {
      in.expect(",", "GENERATE_ARRAY");
      List<Long> bounds = in.enclosed("(", () -> TypeParser.integer(in), ")");
      if (bounds.size() < 2) {
        throw in.expected("a start and an end");
      }
      layout
          .putObject("rangePartitioning")
          .put("field", column)
          .putObject("range")
          .put("start", bounds.get(0))
          .put("end", bounds.get(1))
          .put("interval", bounds.size() > 2 ? bounds.get(2) : 1);
    } else {
      ObjectNode time = layout.putObject("timePartitioning");
      time.put("type", in.accept(",") ? in.word() : "DAY");
      if (!column.equalsIgnoreCase("_PARTITIONTIME")
          && !column.equalsIgnoreCase("_PARTITIONDATE")) {
        time.put("field", column);
      }
    }
    if (!function.isEmpty()) {
      in.expect(")");
    }
  }

  private Map<String, Expr> options() {
    Map<String, Expr> options = new LinkedHashMap<>();
    in.expect("(");
    do {
      String name = in.word();
      in.expect("=");
      options.put(name, queries.expressions().expression());
    } while (in.accept(","));
    in.expect(")");
    return options;
  }

  private Statement.Alteration alteration() {
    if (in.accept("RENAME", "TO")) {
      return new Statement.Rename(String.join(".", in.path()));
    }
    if (in.accept("DROP", "PRIMARY", "KEY")) {
      return new Statement.DropPrimaryKey(lenient());
    }
    if (in.accept("SET", "OPTIONS")) {
      return new Statement.SetOptions(options());
    }
    String verb = in.word();
    in.expect("COLUMN");
    boolean lenient = lenient();
    if (verb.equals("ADD")) {
      Field field = column(Json.object());
      String collation = in.accept("COLLATE") ? in.next().text() : null;
      return new Statement.AddColumn(
          field, collation, in.accept("OPTIONS") ? options() : Map.of(), lenient);
    }
    String column = in.name();
    if (verb.equals("DROP")) {
      return new Statement.DropColumn(column, lenient);
    }
    if (verb.equals("RENAME")) {
      in.expect("TO");
      return new Statement.RenameColumn(column, in.name());
    }
    if (in.accept("DROP", "NOT", "NULL")) {
      return new Statement.AlterColumn(column, null);
    }
    in.expect("SET", "DATA", "TYPE");
    return new Statement.AlterColumn(column, TypeParser.field(in, column));
  }
}
