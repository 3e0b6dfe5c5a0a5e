package dev.lopper.insight.check;

import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableName;
import java.util.ArrayList;
import java.util.List;

/** One reading of a partitioned table in a statement, and the verdicts on its filters so far. */
final class TableScan {
  private final TableName table;
  private final Partitioning partitioning;
  private final String column;
  private final List<PruningVerdict> verdicts = new ArrayList<>();
  private boolean mergeTarget;

  /** {@code column} is the partition column as the statement would write it. */
  TableScan(TableName table, Partitioning partitioning, String column) {
    this.table = table;
    this.partitioning = partitioning;
    this.column = column;
  }

  TableName table() {
    return table;
  }

  Partitioning partitioning() {
    return partitioning;
  }

  String column() {
    return column;
  }

  /** Whether it is a MERGE's target, where a filter also changes which rows match. */
  boolean mergeTarget() {
    return mergeTarget;
  }

  void markAsMergeTarget() {
    mergeTarget = true;
  }

  PruningVerdict verdictOn(Term condition) {
    return new PruningRules(this).verdict(condition);
  }

  /** Notes a condition that every row which is read must meet. */
  void restrict(Term condition) {
    add(verdictOn(condition));
  }

  void add(PruningVerdict verdict) {
    verdicts.add(verdict);
  }

  PruningVerdict verdict() {
    return PruningVerdict.all(verdicts);
  }
}
