package dev.lopper.insight.check;

import dev.lopper.insight.check.QueryFinding.Code;
import dev.lopper.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.statement.merge.Merge;
import net.sf.jsqlparser.statement.merge.MergeDelete;
import net.sf.jsqlparser.statement.merge.MergeInsert;
import net.sf.jsqlparser.statement.merge.MergeOperation;
import net.sf.jsqlparser.statement.merge.MergeSide;
import net.sf.jsqlparser.statement.merge.MergeUpdate;
import org.jspecify.annotations.Nullable;

/** In a MERGE, whether a filter prunes the target depends on its clause. */
final class MergeReader {
  private static final Term ALWAYS = Term.leaf(Term.Kind.CONSTANT, "TRUE");

  private final QueryReader queries;
  private final Merge merge;
  private final List<Term> matched = new ArrayList<>();
  private final List<Term> bySource = new ArrayList<>();
  private final List<Term> inserts = new ArrayList<>();

  MergeReader(QueryReader queries, Merge merge) {
    this.queries = queries;
    this.merge = merge;
  }

  void read() {
    NameScope target = queries.from(merge.getTable(), List.of(), NameScope.EMPTY);
    NameScope source = queries.from(merge.getFromItem(), List.of(), NameScope.EMPTY);
    NameScope both = target.with(source.relations());
    Term on = queries.term(merge.getOnCondition(), both);
    for (MergeOperation clause : merge.getOperations()) {
      if (clause instanceof MergeInsert insert) {
        inserts.add(condition(insert.getAndPredicate(), source));
      } else if (clause instanceof MergeUpdate update) {
        addClause(update.getSide(), update.getAndPredicate(), target, both);
      } else if (clause instanceof MergeDelete delete) {
        addClause(delete.getSide(), delete.getAndPredicate(), target, both);
      }
    }
    for (TableScan scan : target.scans()) {
      scan.markAsMergeTarget();
      scan.add(bySource.isEmpty() ? ofUpsert(scan, on) : ofNotMatchedBySource(scan, on));
    }
    source.scans().forEach(scan -> scan.add(ofSource(scan, on)));
  }

  private void addClause(
      @Nullable MergeSide side, @Nullable Expression when, NameScope target, NameScope both) {
    if (side == MergeSide.SOURCE) {
      bySource.add(condition(when, target));
    } else {
      matched.add(condition(when, both));
    }
  }

  private Term condition(@Nullable Expression when, NameScope scope) {
    return when == null ? ALWAYS : queries.term(when, scope);
  }

  private PruningVerdict ofUpsert(TableScan scan, Term on) {
    PruningVerdict ofOn = scan.verdictOn(on);
    if (ofOn.prunes()) {
      return ofOn;
    }
    PruningVerdict ofClauses = union(scan, matched);
    if (ofClauses.prunes() && inserts.isEmpty()) {
      return PruningVerdict.all(List.of(ofOn, ofClauses));
    }
    List<PruningVerdict> verdicts = new ArrayList<>(List.of(ofOn));
    Optional<Term> misplaced =
        matched.stream().filter(when -> scan.verdictOn(when).prunes()).findFirst();
    if (misplaced.isPresent()) {
      verdicts.add(PruningVerdict.flawed(Code.FILTER_ONLY_WHEN_MATCHED, misplaced.get(), null));
    } else if (inserts.isEmpty()) {
      verdicts.add(ofClauses);
    }
    if (filtersSourceOn(scan.partitioning().column())) {
      verdicts.add(PruningVerdict.flawed(Code.FILTER_ON_SOURCE_ONLY, null, null));
    }
    return PruningVerdict.all(verdicts);
  }

  /** For a MERGE that also acts on the target rows which nothing matches. */
  private PruningVerdict ofNotMatchedBySource(TableScan scan, Term on) {
    PruningVerdict ofBySource = union(scan, bySource);
    if (!ofBySource.prunes()) {
      return PruningVerdict.all(
          List.of(PruningVerdict.flawed(Code.NOT_MATCHED_BY_SOURCE, null, null), ofBySource));
    }
    if (on.isFalse() || (inserts.isEmpty() && matched.isEmpty())) {
      return ofBySource;
    }
    return inserts.isEmpty()
        ? PruningVerdict.any(List.of(ofBySource, ofUpsert(scan, on)))
        : PruningVerdict.flawed(Code.BOTH_NOT_MATCHED, null, null);
  }

  /** Source rows that fail ON are still inserted, so only the clauses' own conditions drop them. */
  private PruningVerdict ofSource(TableScan scan, Term on) {
    PruningVerdict ofMatched =
        PruningVerdict.all(List.of(scan.verdictOn(on), union(scan, matched)));
    if (inserts.isEmpty()) {
      return new PruningVerdict(ofMatched.prunes(), List.of());
    }
    boolean prunes = union(scan, inserts).prunes() && (matched.isEmpty() || ofMatched.prunes());
    return new PruningVerdict(prunes, List.of());
  }

  private static PruningVerdict union(TableScan scan, List<Term> conditions) {
    return conditions.isEmpty()
        ? PruningVerdict.UNRELATED
        : PruningVerdict.any(conditions.stream().map(scan::verdictOn).toList());
  }

  private boolean filtersSourceOn(String column) {
    List<String> words =
        SqlTokenizer.of(merge.getFromItem().toString()).stream()
            .map(word -> Column.fold(QueryReader.unquoted(word)))
            .toList();
    int where = words.indexOf("where");
    return where >= 0 && words.lastIndexOf(Column.fold(column)) > where;
  }
}
