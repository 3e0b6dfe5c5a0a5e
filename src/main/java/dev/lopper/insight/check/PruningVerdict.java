package dev.lopper.insight.check;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether a condition lets BigQuery skip partitions of one scan, and what in it does not. */
record PruningVerdict(boolean prunes, List<Flaw> flaws) {
  static final PruningVerdict PRUNES = new PruningVerdict(true, List.of());
  static final PruningVerdict UNRELATED = new PruningVerdict(false, List.of());

  /**
   * One reason why partitions are not skipped.
   *
   * @param filter the condition at fault; null if the fault is that there is none
   * @param cause the part of it that prevents pruning
   */
  record Flaw(QueryFinding.Code code, @Nullable Term filter, @Nullable Term cause) {}

  static PruningVerdict flawed(
      QueryFinding.Code code, @Nullable Term filter, @Nullable Term cause) {
    return new PruningVerdict(false, List.of(new Flaw(code, filter, cause)));
  }

  static PruningVerdict all(List<PruningVerdict> verdicts) {
    return new PruningVerdict(
        verdicts.stream().anyMatch(PruningVerdict::prunes), flawsOf(verdicts));
  }

  static PruningVerdict any(List<PruningVerdict> verdicts) {
    return new PruningVerdict(
        verdicts.stream().allMatch(PruningVerdict::prunes), flawsOf(verdicts));
  }

  private static List<Flaw> flawsOf(List<PruningVerdict> verdicts) {
    return verdicts.stream().flatMap(verdict -> verdict.flaws().stream()).toList();
  }
}
