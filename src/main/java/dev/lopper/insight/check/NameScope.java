package dev.lopper.insight.check;

import dev.lopper.schema.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The names that an expression can use: those of its own query, then those of the ones around.
 *
 * @param onOuterUse is told when a name from around is used
 */
record NameScope(
    List<FromItemColumns> relations,
    Map<String, Supplier<FromItemColumns>> named,
    @Nullable NameScope outer,
    Runnable onOuterUse) {

  static final NameScope EMPTY = new NameScope(List.of(), Map.of(), null, () -> {});

  NameScope inner() {
    return new NameScope(List.of(), named, this, () -> {});
  }

  /** The scope around a subquery, which tells whenever the subquery uses one of its names. */
  NameScope noting(Runnable use) {
    Map<String, Supplier<FromItemColumns>> noted = new HashMap<>();
    named.forEach(
        (name, query) ->
            noted.put(
                name,
                () -> {
                  use.run();
                  return query.get();
                }));
    return new NameScope(List.of(), noted, this, use);
  }

  NameScope with(List<FromItemColumns> more) {
    List<FromItemColumns> all = new ArrayList<>(relations);
    all.addAll(more);
    return new NameScope(all, named, outer, onOuterUse);
  }

  /** BigQuery runs a WITH query anew for each use, so each use has scans of its own. */
  NameScope withQuery(String name, Supplier<FromItemColumns> query) {
    Map<String, Supplier<FromItemColumns>> all = new HashMap<>(named);
    all.put(Column.fold(name), query);
    return new NameScope(relations, all, outer, onOuterUse);
  }

  Optional<FromItemColumns> query(String name) {
    return Optional.ofNullable(named.get(Column.fold(name))).map(Supplier::get);
  }

  List<TableScan> scans() {
    return relations.stream().flatMap(relation -> relation.scans().stream()).toList();
  }

  boolean knows(String name) {
    return relations.stream().anyMatch(each -> each.named(name) || !each.columns(name).isEmpty())
        || (outer != null && outer.knows(name));
  }

  /** A name that nothing can supply is a script's variable, and so a constant. */
  Term resolve(List<String> path, Object source) {
    String first = path.get(0);
    Optional<FromItemColumns> qualifier =
        relations.stream().filter(r -> r.named(first)).findFirst();
    List<Term> found =
        qualifier.isPresent() && path.size() > 1
            ? qualifier.get().columns(path.get(1))
            : relations.stream().flatMap(relation -> relation.columns(first).stream()).toList();
    if (!found.isEmpty() && path.size() == (qualifier.isPresent() && path.size() > 1 ? 2 : 1)) {
      Term column = Term.either(found);
      if (column.constant()) {
        // Even a column that holds a constant is not known until its rows are read.
        return Term.leaf(Term.Kind.OTHER, source);
      }
      return switch (column.kind()) {
        case OTHER, PARTITION_COLUMN, EITHER -> column.writtenAs(source);
        default -> column;
      };
    }
    if (!found.isEmpty() || qualifier.isPresent()) {
      return Term.leaf(Term.Kind.OTHER, source);
    }
    if (relations.stream().anyMatch(FromItemColumns::open) && !knows(first)) {
      return Term.leaf(Term.Kind.OTHER, source);
    }
    if (outer == null) {
      return Term.leaf(Term.Kind.CONSTANT, source);
    }
    onOuterUse.run();
    return outer.resolve(path, source);
  }
}
