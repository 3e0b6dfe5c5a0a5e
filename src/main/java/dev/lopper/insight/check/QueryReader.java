package dev.lopper.insight.check;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.TableFunction;
import net.sf.jsqlparser.statement.select.Values;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/** Walks a query, and hands each condition to the scans that BigQuery could apply it to. */
record QueryReader(TableScans scans) {

  FromItemColumns read(Select select, NameScope around) {
    scans.countRelation();
    NameScope scope = around;
    for (WithItem<?> item : orEmpty(select.getWithItemsList())) {
      NameScope before = scope;
      scope = scope.withQuery(unquoted(item.getAliasName()), () -> read(item.getSelect(), before));
    }
    FromItemColumns rows;
    if (select instanceof PlainSelect plain) {
      rows = plain(plain, scope.inner());
    } else if (select instanceof ParenthesedSelect inner) {
      rows = read(inner.getSelect(), scope);
    } else if (select instanceof SetOperationList union) {
      rows = union(union, scope);
    } else if (select instanceof Values values) {
      term(values.getExpressions(), scope);
      rows = FromItemColumns.unknown("");
    } else {
      throw new UnreadableSqlException("It has a kind of query that is not known here.");
    }
    return select.getLimit() == null ? rows : rows.behindBarrier();
  }

  /** The scope with what a FROM clause adds to it. */
  NameScope from(@Nullable FromItem first, @Nullable List<Join> joins, NameScope start) {
    NameScope scope = first == null ? start : start.with(relations(first, start));
    for (Join join : orEmpty(joins)) {
      List<TableScan> left = scope.scans();
      List<FromItemColumns> joined = relations(join.getFromItem(), scope);
      List<TableScan> right = NameScope.EMPTY.with(joined).scans();
      List<FromItemColumns> before =
          scope.relations().subList(start.relations().size(), scope.relations().size());
      scope = scope.with(joined);
      for (Expression on : join.getOnExpressions()) {
        Term condition = term(on, scope);
        left.forEach(scan -> joinFilter(scan, condition, join.isLeft() || join.isFull()));
        right.forEach(scan -> joinFilter(scan, condition, join.isRight() || join.isFull()));
      }
      scope =
          start
              .with(paddedIf(join.isRight() || join.isFull(), before))
              .with(paddedIf(join.isLeft() || join.isFull(), joined));
    }
    return scope;
  }

  private static List<FromItemColumns> paddedIf(boolean padded, List<FromItemColumns> side) {
    return padded ? side.stream().map(FromItemColumns::padded).toList() : side;
  }

  void where(@Nullable Expression condition, NameScope scope) {
    if (condition != null) {
      Term term = term(condition, scope);
      scope.scans().forEach(scan -> scan.restrict(term));
    }
  }

  Term term(Expression expression, NameScope scope) {
    return new TermReader(this, scope).read(expression);
  }

  List<FromItemColumns> relations(FromItem item, NameScope scope) {
    scans.countRelation();
    String alias = aliasOf(item.getAlias());
    if (item instanceof Table table) {
      return List.of(table(path(table), alias, scope));
    }
    if (item instanceof Select select) {
      return List.of(read(select, scope).as(alias));
    }
    if (item instanceof ParenthesedFromItem group) {
      List<FromItemColumns> inside =
          from(group.getFromItem(), group.getJoins(), scope.inner()).relations();
      return alias.isEmpty() ? inside : inside.stream().map(each -> each.as(alias)).toList();
    }
    if (item instanceof TableFunction function) {
      term(function.getFunction(), scope);
    }
    return List.of(FromItemColumns.unknown(alias));
  }

  private FromItemColumns table(List<String> path, String alias, NameScope scope) {
    String name = alias.isEmpty() ? path.get(path.size() - 1) : alias;
    if (path.size() == 1) {
      return scope.query(path.get(0)).orElse(FromItemColumns.unknown("")).as(name);
    }
    // "FROM orders o, o.items" reads an array, not a table.
    boolean array =
        scope.relations().stream()
            .anyMatch(each -> !each.columns(path.get(1)).isEmpty() && each.named(path.get(0)));
    return array ? FromItemColumns.unknown(name) : scans.open(path, alias);
  }

  /** An outer join keeps all rows of one side, whether they meet its condition or not. */
  private static void joinFilter(TableScan scan, Term condition, boolean keepsAllRows) {
    if (!keepsAllRows) {
      scan.restrict(condition);
    } else if (condition.mentions(scan) && scan.verdictOn(condition).prunes()) {
      scan.add(PruningVerdict.flawed(QueryFinding.Code.OUTER_JOIN_FILTER, condition, condition));
    }
  }

  private FromItemColumns plain(PlainSelect select, NameScope start) {
    NameScope scope = from(select.getFromItem(), select.getJoins(), start);
    where(select.getWhere(), scope);
    Projection projection = new Projection(this, scope, select);
    FromItemColumns rows = projection.rows();
    if (select.getHaving() != null) {
      // HAVING sees the query's own aliases before the columns of its tables.
      Term having = term(select.getHaving(), scope.inner().with(List.of(rows)));
      scope.scans().forEach(scan -> scan.restrict(having));
    }
    if (select.getQualify() != null) {
      term(select.getQualify(), scope);
    }
    return rows;
  }

  private FromItemColumns union(SetOperationList union, NameScope scope) {
    List<FromItemColumns> branches =
        union.getSelects().stream().map(each -> read(each, scope)).toList();
    List<FromItemColumns.Output> first = branches.get(0).outputs();
    List<FromItemColumns.Output> outputs = new ArrayList<>();
    for (int i = 0; i < first.size(); i++) {
      int position = i;
      List<Term> terms =
          branches.stream()
              .filter(branch -> position < branch.outputs().size())
              .map(branch -> branch.outputs().get(position).term())
              .toList();
      outputs.add(new FromItemColumns.Output(first.get(i).name(), Term.either(terms), false));
    }
    return new FromItemColumns(
        "", outputs, branches.get(0).open(), NameScope.EMPTY.with(branches).scans());
  }

  static List<String> path(Table table) {
    List<String> path =
        new ArrayList<>(
            table.getNameParts().stream()
                .filter(Objects::nonNull)
                .map(QueryReader::unquoted)
                .toList());
    Collections.reverse(path);
    return path;
  }

  static String aliasOf(@Nullable Alias alias) {
    return alias == null ? "" : unquoted(alias.getName());
  }

  static String unquoted(String name) {
    return name.replace("`", "");
  }

  static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}
