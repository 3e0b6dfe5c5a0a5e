package dev.lopper.insight.check;

import java.util.ArrayList;
import java.util.List;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExpressionVisitorAdapter;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.SelectItem;

/** The columns that a SELECT passes on, as a filter further out would reach them. */
record Projection(QueryReader queries, NameScope scope, PlainSelect select) {

  FromItemColumns rows() {
    List<FromItemColumns.Output> outputs = new ArrayList<>();
    boolean open = false;
    for (SelectItem<?> item : select.getSelectItems()) {
      if (item.getExpression() instanceof AllColumns star) {
        outputs.addAll(expanded(star));
        open |= scope.relations().stream().anyMatch(FromItemColumns::open);
      } else {
        outputs.add(output(item));
      }
    }
    List<TableScan> behindBarrier = blockedByWindows();
    return new FromItemColumns(
        "",
        outputs.stream()
            .map(
                each ->
                    behindBarrier.stream().anyMatch(each.term()::mentions)
                        ? new FromItemColumns.Output(
                            each.name(), FromItemColumns.barrier(each.term()), false)
                        : each)
            .toList(),
        open,
        scope.scans());
  }

  private FromItemColumns.Output output(SelectItem<?> item) {
    String name = QueryReader.aliasOf(item.getAlias());
    if (name.isEmpty() && item.getExpression() instanceof Column column) {
      name = QueryReader.unquoted(column.getColumnName());
    }
    return new FromItemColumns.Output(name, queries.term(item.getExpression(), scope), false);
  }

  private List<FromItemColumns.Output> expanded(AllColumns star) {
    List<String> dropped =
        QueryReader.<Column>orEmpty(star.getExceptColumns()).stream()
            .map(column -> QueryReader.unquoted(column.getColumnName()))
            .toList();
    List<FromItemColumns.Output> replaced =
        QueryReader.orEmpty(star.getReplaceExpressions()).stream().map(this::output).toList();
    return scope.relations().stream()
        .filter(
            relation ->
                !(star instanceof AllTableColumns one)
                    || relation.named(QueryReader.unquoted(one.getTable().getName())))
        .flatMap(relation -> relation.outputs().stream())
        .filter(output -> !output.hidden() && dropped.stream().noneMatch(output::named))
        .map(
            output ->
                replaced.stream().filter(r -> r.named(output.name())).findFirst().orElse(output))
        .toList();
  }

  /** A window needs all rows of its group, unless it is grouped by the partition column itself. */
  private List<TableScan> blockedByWindows() {
    Windows windows = new Windows();
    for (SelectItem<?> item : select.getSelectItems()) {
      item.getExpression().accept(windows, null);
    }
    if (select.getQualify() != null) {
      select.getQualify().accept(windows, null);
    }
    return scope.scans().stream()
        .filter(scan -> windows.found.stream().anyMatch(window -> !groupsBy(window, scan)))
        .toList();
  }

  private boolean groupsBy(AnalyticExpression window, TableScan scan) {
    List<? extends Expression> keys = window.getPartitionExpressionList();
    return keys != null && keys.stream().anyMatch(key -> queries.term(key, scope).mentions(scan));
  }

  private static final class Windows extends ExpressionVisitorAdapter<Boolean> {
    private final List<AnalyticExpression> found = new ArrayList<>();

    @Override
    public <S> Boolean visit(AnalyticExpression window, S context) {
      return found.add(window);
    }
  }
}
