package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.PartitionSpec;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.plan.ScopedColumn.Visibility;
import dev.lopper.sandbox.syntax.Expr;
import dev.lopper.sandbox.syntax.Statement;
import dev.lopper.sandbox.syntax.Statement.Action;
import dev.lopper.sandbox.syntax.Statement.Match;
import dev.lopper.sandbox.syntax.Statement.When;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans one MERGE, UPDATE or DELETE as joins. DuckDB's own MERGE would not tell which partitions
 * the changed rows left, nor how large they were.
 */
final class Merges {
  private final StatementPlanner statementPlanner;
  private final Statement.Merge merge;
  private final Scan scan;
  private final Table table;
  private final String prefix;
  private final List<ScopedColumn> target;
  private final TranslatedRelation source;

  Merges(StatementPlanner statementPlanner, Statement.Merge merge) {
    this.statementPlanner = statementPlanner;
    this.merge = merge;
    this.scan = statementPlanner.scan(merge.target());
    this.table = scan.table();
    this.prefix = statementPlanner.newName();
    this.target = FromItems.columns(scan, merge.table().alias(), prefix);
    this.source =
        merge.source().isEmpty()
            ? new TranslatedRelation("(SELECT 1)", List.of())
            : new FromItems(statementPlanner).translate(merge.source().get(0), Scope.EMPTY);
  }

  MergePlan plan() {
    PartitionSpec partitioning = table.partitioning();
    String place =
        prefix + "n, " + prefix + (partitioning == null ? "pt" : partitioning.storageColumn());
    String rows = FromItems.renamed(table, table.liveRows(), prefix);
    List<String> matching = new ArrayList<>();
    matching.add(
        "CREATE TEMP TABLE src AS SELECT row_number() OVER () AS sn, * FROM " + source.sql());
    matching.add(
        "CREATE TEMP TABLE hit(n, p, sn, clause) AS SELECT %s, sn, %s FROM %s, src WHERE %s"
            .formatted(
                place,
                choice(Match.MATCHED),
                rows,
                expressions(Match.MATCHED).condition(merge.on())));
    if (!clauses(Match.NOT_MATCHED_BY_TARGET).isEmpty()) {
      matching.add(
          "INSERT INTO hit SELECT NULL, NULL, sn, %s FROM src ANTI JOIN hit USING (sn)"
              .formatted(choice(Match.NOT_MATCHED_BY_TARGET)));
    }
    if (!clauses(Match.NOT_MATCHED_BY_SOURCE).isEmpty()) {
      matching.add(
          "INSERT INTO hit SELECT %s, NULL, %s AS taker FROM %s ANTI JOIN hit ON n = %sn WHERE taker IS NOT NULL"
              .formatted(place, choice(Match.NOT_MATCHED_BY_SOURCE), rows, prefix));
    }
    BitSet searched = scan.columns();
    prune();
    List<Action> actions = merge.clauses().stream().map(When::action).toList();
    return new MergePlan(scan, matching, actions, newRows(), unchanged(), searched);
  }

  private List<When> clauses(Match match) {
    return merge.clauses().stream().filter(when -> when.match() == match).toList();
  }

  private Scope scope(Match match) {
    return Scope.EMPTY.with(
        switch (match) {
          case MATCHED -> Stream.concat(target.stream(), source.columns().stream()).toList();
          case NOT_MATCHED_BY_TARGET -> source.columns();
          case NOT_MATCHED_BY_SOURCE -> target;
        });
  }

  private Expressions expressions(Match match) {
    return new Expressions(statementPlanner, scope(match));
  }

  /** SQL for the position of the first clause that takes a row. */
  private String choice(Match match) {
    StringJoiner choice = new StringJoiner(" ", "CASE ", " END").setEmptyValue("NULL::INTEGER");
    for (int i = 0; i < merge.clauses().size(); i++) {
      When when = merge.clauses().get(i);
      if (when.match() == match) {
        choice.add("WHEN " + expressions(match).condition(when.condition()) + " THEN " + i);
      }
    }
    return choice.toString();
  }

  private String newRows() {
    StringJoiner union = new StringJoiner(" UNION ALL ");
    for (int i = 0; i < merge.clauses().size(); i++) {
      When when = merge.clauses().get(i);
      if (when.action() != Action.DELETE) {
        boolean update = when.action() == Action.UPDATE;

        union.add(
            "SELECT %s FROM hit LEFT JOIN src USING (sn)%s WHERE clause = %d"
                .formatted(
                    (update ? updated(when) : inserted(when)).sql(),
                    update ? withOldRows() : "",
                    i));
      }
    }
    return union.toString();
  }

  private String withOldRows() {
    return " JOIN " + FromItems.renamed(table, "taken", prefix) + " ON n = " + prefix + "n";
  }

  /** Rows are compared as bytes, since a collation hides case, and a month equals 30 days. */
  private List<String> unchanged() {
    String old = NewRow.updated(statementPlanner, table, prefix).sql();
    return IntStream.range(0, merge.clauses().size())
        .filter(i -> merge.clauses().get(i).action() == Action.UPDATE)
        .mapToObj(
            i ->
                "SELECT count(*) FROM hit LEFT JOIN src USING (sn)%s WHERE clause = %d AND encode(row(%s)::VARCHAR) = encode(row(%s)::VARCHAR)"
                    .formatted(withOldRows(), i, updated(merge.clauses().get(i)).sql(), old))
        .toList();
  }

  private NewRow updated(When when) {
    NewRow row = NewRow.updated(statementPlanner, table, prefix);
    for (int i = 0; i < when.values().size(); i++) {
      List<String> path = when.columns().get(i);
      boolean qualified = path.size() > 1 && path.get(0).equalsIgnoreCase(merge.table().alias());
      row.set(
          path.subList(qualified ? 1 : 0, path.size()),
          when.values().get(i),
          expressions(when.match()));
    }
    return row;
  }

  private NewRow inserted(When when) {
    NewRow row = NewRow.inserted(statementPlanner, table);
    boolean wholeRow = when.values().isEmpty();
    List<ScopedColumn> shown =
        source.columns().stream().filter(c -> c.visibility() == Visibility.EVERYWHERE).toList();
    List<String> listed = when.columns().stream().map(path -> path.get(0)).toList();
    List<String> names =
        NewRow.columns(table, listed, wholeRow ? shown.size() : when.values().size());
    for (int i = 0; i < names.size(); i++) {
      if (wholeRow) {
        shown.get(i).onRead().run();
        row.set(List.of(names.get(i)), shown.get(i).value());
      } else {
        row.set(List.of(names.get(i)), when.values().get(i), expressions(when.match()));
      }
    }
    return row;
  }

  /** A filter prunes only where no clause needs the rows that it leaves out. */
  private void prune() {
    boolean inserts = !clauses(Match.NOT_MATCHED_BY_TARGET).isEmpty();
    boolean sweeps = !clauses(Match.NOT_MATCHED_BY_SOURCE).isEmpty();
    if (!inserts && !sweeps) {
      Pruning.apply(statementPlanner, scope(Match.MATCHED), source.columns(), merge.on());
    }
    if (table.partitioning() == null || (inserts && sweeps && !merge.on().equals(Expr.FALSE))) {
      return;
    }
    Optional<String> on =
        new Pruning(statementPlanner, scope(Match.MATCHED), scan).test(merge.on());
    List<Optional<String>> needed = new ArrayList<>();
    if (inserts) {
      needed.add(on);
    }
    needed.addAll(filters(Match.NOT_MATCHED_BY_SOURCE));
    if (!inserts && !clauses(Match.MATCHED).isEmpty()) {
      needed.add(Pruning.all(List.of(on, Pruning.any(filters(Match.MATCHED)))));
    }
    Pruning.any(needed).ifPresent(scan::restrict);
  }

  private List<Optional<String>> filters(Match match) {
    Pruning pruning = new Pruning(statementPlanner, scope(match), scan);
    return clauses(match).stream().map(when -> pruning.test(when.condition())).toList();
  }
}
