package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.StoredJsonText;
import dev.lopper.sandbox.syntax.Expr;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Types and translates expressions in one scope. */
record Expressions(StatementPlanner planner, Scope scope, Consumer<ScopedColumn> onRead) {

  Expressions(StatementPlanner planner, Scope scope) {
    this(planner, scope, column -> column.onRead().run());
  }

  String condition(Expr condition) {
    return Casts.coerce(translate(condition), SqlType.BOOL, "a condition").sql();
  }

  List<TypedSql> translate(List<Expr> expressions) {
    return expressions.stream().map(this::translate).toList();
  }

  TypedSql translate(Expr expression) {
    if (expression instanceof Expr.Literal literal) {
      return Casts.literal(literal.type(), literal.text());
    } else if (expression instanceof Expr.Name name) {
      return name(name);
    } else if (expression instanceof Expr.Call call) {
      return call(call);
    } else if (expression instanceof Expr.Aggregate aggregate) {
      return new Aggregates(this, aggregate).translate();
    } else if (expression instanceof Expr.Cast cast) {
      return cast(cast);
    } else if (expression instanceof Expr.Struct struct) {
      return struct(struct);
    } else if (expression instanceof Expr.Subquery subquery) {
      return subquery(subquery);
    }
    throw ApiException.invalidQuery("Unexpected " + ((Expr.Word) expression).text());
  }

  String orderBy(List<Expr.Order> keys) {
    return keys.isEmpty()
        ? ""
        : " ORDER BY "
            + DuckSql.join(
                keys.size(),
                i -> translate(keys.get(i).key()).sortKey() + " " + keys.get(i).direction());
  }

  private TypedSql name(Expr.Name name) {
    Scope.Found found = scope.resolve(name.path());
    onRead.accept(found.column());
    TypedSql value = found.column().value();
    for (String field : found.fields()) {
      value = member(value, field);
    }
    return value;
  }

  private static TypedSql member(TypedSql value, String name) {
    if (value.kind() == Kind.JSON) {
      String path = DuckSql.quote("$." + StoredJsonText.quote(name));
      return TypedSql.of(
          "(json_extract(" + value.sql() + ", " + path + ")::VARCHAR)", SqlType.JSON);
    }
    int index = value.kind() == Kind.STRUCT ? Field.indexOf(value.type().fields(), name) : -1;
    if (index < 0) {
      throw ApiException.invalidQuery("Field name " + name + " does not exist in " + value.type());
    }
    return Casts.field(value, index);
  }

  private TypedSql call(Expr.Call call) {
    String name = call.name();
    List<Expr> arguments = call.arguments();
    if (name.equals(".")) {
      return member(translate(arguments.get(0)), ((Expr.Word) arguments.get(1)).text());
    }
    if (Aggregates.NAMES.contains(name)) {
      return translate(new Expr.Aggregate(call, false, false, List.of(), -1, null));
    }
    List<TypedSql> values =
        arguments.stream()
            .map(
                argument ->
                    argument instanceof Expr.Word word
                        ? Casts.literal(SqlType.STRING, word.text())
                        : translate(argument))
            .toList();
    return Operators.apply(name, values)
        .or(() -> TimeFunctions.apply(name, values, planner.now()))
        .or(() -> JsonFunctions.apply(name, values))
        .orElseGet(() -> Signatures.apply(name, values));
  }

  private TypedSql cast(Expr.Cast cast) {
    TypedSql operand = translate(cast.operand());
    if (!cast.safe()) {
      return TypedSql.of(Casts.cast(operand, cast.type()).sql(), cast.type());
    }
    TypedSql atRunTime = TypedSql.of(operand.sql(), operand.type());
    return TypedSql.of("try(" + Casts.cast(atRunTime, cast.type()).sql() + ")", cast.type());
  }

  private TypedSql struct(Expr.Struct struct) {
    List<TypedSql> values = translate(struct.values());
    if (values.size() != struct.names().size()) {
      throw ApiException.invalidQuery("STRUCT constructor has the wrong number of arguments");
    }
    List<Field> fields =
        IntStream.range(0, values.size())
            .mapToObj(i -> Field.of(struct.names().get(i), values.get(i).type()))
            .toList();
    String sql = DuckSql.struct(values.size(), i -> values.get(i).sql());
    return new TypedSql(sql, new SqlType(Kind.STRUCT, fields), null, values);
  }

  private TypedSql subquery(Expr.Subquery subquery) {
    TranslatedRelation rows = new Queries(planner).translate(subquery.query(), scope);
    if (subquery.use().equals("EXISTS")) {
      return TypedSql.of("(EXISTS (" + rows.sql() + "))", SqlType.BOOL);
    }
    if (rows.read().columns().size() != 1) {
      throw ApiException.invalidQuery("This subquery must have exactly one output column");
    }
    TypedSql item = rows.columns().get(0).value();
    return switch (subquery.use()) {
      case "SCALAR" -> TypedSql.of("(" + rows.sql() + ")", item.type());
      case "ARRAY" -> TypedSql.of("(ARRAY(" + rows.sql() + "))", SqlType.arrayOf(item.type()));
      default -> {
        List<TypedSql> sides =
            Casts.unify("operator IN", List.of(translate(subquery.operand()), item));
        yield TypedSql.of(
            "(%s IN (SELECT %s FROM (%s)))"
                .formatted(sides.get(0).sql(), sides.get(1).sql(), rows.sql()),
            SqlType.BOOL);
      }
    };
  }
}
