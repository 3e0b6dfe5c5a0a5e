package dev.lopper.sandbox.syntax;

import dev.lopper.sandbox.model.ApiException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Parses queries, noting the tables that they name. */
final class QueryParser {
  private final TokenCursor in;
  private final ExpressionParser expressions;
  private final Set<List<String>> tables = new LinkedHashSet<>();
  private final Set<String> commonTables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> aliases = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  QueryParser(TokenCursor in, Map<String, Expr> parameters) {
    this.in = in;
    this.expressions = new ExpressionParser(in, this::query, parameters);
  }

  ExpressionParser expressions() {
    return expressions;
  }

  Set<List<String>> tables() {
    return tables;
  }

  Query query() {
    return in.nested(() -> in.accept("WITH") ? with() : ordered());
  }

  private Query ordered() {
    Query query = combined();
    List<Expr.Order> order = expressions.orderBy();
    long limit = in.accept("LIMIT") ? count() : -1;
    long offset = limit >= 0 && in.accept("OFFSET") ? count() : 0;
    return order.isEmpty() && limit < 0 ? query : new Query.Ordered(query, order, limit, offset);
  }

  private long count() {
    if (expressions.expression() instanceof Expr.Literal count
        && count.text().matches("\\d{1,18}")) {
      return Long.parseLong(count.text());
    }
    throw ApiException.invalidQuery(
        "LIMIT and OFFSET expect a non-negative integer literal or parameter");
  }

  private Query with() {
    in.link();
    String name = in.name();
    in.expect("AS");
    Query definition = in.parenthesized(this::query);
    commonTables.add(name);
    return new Query.With(name, definition, in.accept(",") ? with() : query());
  }

  private Query combined() {
    List<Query> parts = new ArrayList<>(List.of(primary()));
    String operator = "";
    while (in.sees("UNION") || in.sees("INTERSECT") || in.sees("EXCEPT")) {
      String next = in.word();
      if (next.equals("UNION") && in.accept("ALL")) {
        next = "UNION ALL";
      } else {
        in.expect("DISTINCT");
      }
      if (!operator.isEmpty() && !operator.equals(next)) {
        throw in.expected("parentheses around different set operations");
      }
      operator = next;
      parts.add(primary());
    }
    return parts.size() == 1 ? parts.get(0) : new Query.Combined(operator, parts);
  }

  private Query primary() {
    if (in.sees("(")) {
      return in.parenthesized(this::query);
    }
    in.expect("SELECT");
    boolean distinct = !in.accept("ALL") && in.accept("DISTINCT");
    boolean asStruct = in.accept("AS", "STRUCT");
    List<Query.Item> items = new ArrayList<>();
    do {
      items.add(item());
    } while (in.accept(",") && !in.sees("FROM"));
    List<Query.From> from = in.accept("FROM") ? List.of(from()) : List.of();
    Expr where = expressions.conditionAfter("WHERE");
    List<Expr> groupBy = List.of();
    if (in.accept("GROUP", "BY")) {
      groupBy = in.accept("ALL") ? List.of(new Expr.Word("ALL")) : in.list(expressions::expression);
    }
    Expr having = expressions.conditionAfter("HAVING");
    Expr qualify = expressions.conditionAfter("QUALIFY");
    return new Query.Select(distinct, asStruct, items, from, where, groupBy, having, qualify);
  }

  private Query.Item item() {
    List<String> path = List.of();
    if (!in.accept("*")) {
      Query.Single single = expressions.aliased();
      if (!(single.value() instanceof Expr.Name name && in.accept(".", "*"))) {
        return single;
      }
      path = name.path();
    }
    List<String> except = List.of();
    if (in.sees("EXCEPT", "(")) {
      in.next();
      except = in.enclosed("(", in::name, ")");
    }
    Map<String, Expr> replace = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (in.accept("REPLACE")) {
      in.enclosed("(", expressions::aliased, ")").forEach(r -> replace.put(r.alias(), r.value()));
    }
    return new Query.Star(path, except, replace);
  }

  Query.From from() {
    Query.From left = source();
    while (true) {
      in.link();
      if (in.accept(",") || in.accept("CROSS", "JOIN")) {
        left = new Query.Join("INNER", left, source(), Expr.TRUE, List.of());
        continue;
      }
      String kind = "INNER";
      if (in.sees("LEFT") || in.sees("RIGHT") || in.sees("FULL") || in.sees("INNER")) {
        kind = in.word();
        in.accept("OUTER");
      } else if (!in.sees("JOIN")) {
        return left;
      }
      in.expect("JOIN");
      Query.From right = source();
      List<String> using = in.accept("USING") ? in.enclosed("(", in::name, ")") : List.of();
      left = new Query.Join(kind, left, right, expressions.conditionAfter("ON"), using);
    }
  }

  Query.From source() {
    if (in.accept("UNNEST")) {
      return unnest(in.parenthesized(expressions::expression), "");
    }
    if (in.sees("(")) {
      if (in.peek(1).is("SELECT") || in.peek(1).is("WITH") || in.peek(1).is("(")) {
        return new Query.Derived(in.parenthesized(this::query), in.alias());
      }
      return in.parenthesized(() -> in.nested(this::from));
    }
    List<String> path = in.path();
    if (path.size() == 2 && aliases.contains(path.get(0))) {
      return unnest(new Expr.Name(path), path.get(1));
    }
    return named(path);
  }

  Query.Named named(List<String> path) {
    if (path.size() > 1 || !commonTables.contains(path.get(0))) {
      tables.add(path);
    }
    String alias = in.alias();
    aliases.add(alias);
    String last = path.get(path.size() - 1);
    return new Query.Named(path, alias.isEmpty() ? last : alias);
  }

  private Query.From unnest(Expr array, String implied) {
    String alias = in.alias();
    String offset = "";
    if (in.accept("WITH", "OFFSET")) {
      offset = in.sees("AS") || in.seesName() ? in.alias() : "offset";
    }
    return new Query.Unnest(array, alias.isEmpty() ? implied : alias, offset);
  }
}
