package dev.lopper.insight.check;

import dev.lopper.schema.Column;
import java.util.List;

/**
 * A table or a subquery, as a FROM clause sees it.
 *
 * @param open whether it may have columns that are not listed
 * @param scans those of partitioned tables that a filter on it may reach
 */
record FromItemColumns(String alias, List<Output> outputs, boolean open, List<TableScan> scans) {
  /** A {@code hidden} column is left out of {@code *}. */
  record Output(String name, Term term, boolean hidden) {
    boolean named(String other) {
      return Column.fold(name).equals(Column.fold(other));
    }
  }

  static FromItemColumns unknown(String alias) {
    return new FromItemColumns(alias, List.of(), true, List.of());
  }

  FromItemColumns as(String newAlias) {
    return new FromItemColumns(newAlias, outputs, open, scans);
  }

  boolean named(String name) {
    return alias.equalsIgnoreCase(name);
  }

  List<Term> columns(String name) {
    return outputs.stream().filter(output -> output.named(name)).map(Output::term).toList();
  }

  /** The same rows from beyond a step that no filter is moved past. */
  FromItemColumns behindBarrier() {
    return new FromItemColumns(
        alias,
        outputs.stream().map(each -> new Output(each.name(), barrier(each.term()), false)).toList(),
        open,
        scans);
  }

  /** The same rows on the side of an outer join that may be all NULL. */
  FromItemColumns padded() {
    return new FromItemColumns(
        alias,
        outputs.stream()
            .map(each -> new Output(each.name(), each.term().padded(), each.hidden()))
            .toList(),
        open,
        scans);
  }

  static Term barrier(Term term) {
    return new Term(Term.Kind.BEHIND_BARRIER, "", List.of(term), "");
  }
}
