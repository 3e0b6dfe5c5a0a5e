package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.syntax.Statement.Action;
import java.util.BitSet;
import java.util.List;

/**
 * How to run a MERGE, UPDATE or DELETE.
 *
 * @param matching statements that leave the temporary table {@code hit(n, p, sn, clause)}: a target
 *     row's number and partition value, a source row's number, and the clause that takes them
 * @param actions each clause's action
 * @param newRows the updated and inserted rows, given the taken target rows in {@code taken}; empty
 *     if no clause writes any
 * @param unchanged for each clause that updates, a count of the taken rows that it leaves as they
 *     are
 * @param searched the target's columns that conditions read
 */
public record MergePlan(
    Scan target,
    List<String> matching,
    List<Action> actions,
    String newRows,
    List<String> unchanged,
    BitSet searched) {

  public boolean onlyInserts() {
    return actions.stream().allMatch(action -> action == Action.INSERT);
  }
}
