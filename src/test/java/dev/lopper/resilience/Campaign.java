package dev.lopper.resilience;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Hands out fault cases in random order, and counts those that fired. */
final class Campaign {
  private final List<FaultCase> cases;
  private final Deque<FaultCase> waiting = new ArrayDeque<>();
  private final List<FaultCase> fired = new ArrayList<>();

  /** One of each kind comes first, so that even a short campaign has them all. */
  Campaign(List<FaultCase> cases, int faults, Random random) {
    this.cases = cases;
    List<FaultCase> shuffled = new ArrayList<>(cases);
    Collections.shuffle(shuffled, random);
    Map<String, FaultCase> oneOfEach = new TreeMap<>();
    shuffled.forEach(faultCase -> oneOfEach.putIfAbsent(faultCase.kind(), faultCase));
    waiting.addAll(oneOfEach.values());
    while (waiting.size() < faults) {
      Collections.shuffle(shuffled, random);
      shuffled.stream().limit(faults - waiting.size()).forEach(waiting::add);
    }
  }

  /** A table that never looks up gets no look-up faults, which would never fire. */
  synchronized List<FaultCase> take(int most, boolean looksUp) {
    List<FaultCase> chosen =
        waiting.stream()
            .filter(faultCase -> looksUp || !faultCase.site().ofLookUps())
            .limit(most)
            .toList();
    chosen.forEach(waiting::remove);
    return chosen;
  }

  /** A fault that never fired is handed out again. */
  synchronized void recordOutcome(InjectedFault fault) {
    (fault.fired() ? fired : waiting).add(fault.faultCase());
  }

  synchronized void abandon() {
    waiting.clear();
  }

  synchronized List<FaultCase> fired() {
    return List.copyOf(fired);
  }

  /** A Markdown table, by kind and place. */
  synchronized String counts() {
    List<String> groups = cases.stream().map(each -> each.site().group).distinct().toList();
    List<String> lines = new ArrayList<>();
    lines.add("| Fault | " + String.join(" | ", groups) + " |");
    lines.add("|---" + "|--:".repeat(groups.size()) + "|");
    for (String kind : cases.stream().map(FaultCase::kind).distinct().toList()) {
      lines.add(
          groups.stream()
              .map(group -> count(kind, group))
              .collect(Collectors.joining(" | ", "| " + kind.replace('_', ' ') + " | ", " |")));
    }
    return String.join("\n", lines);
  }

  private String count(String kind, String group) {
    long count =
        fired.stream().filter(t -> t.kind().equals(kind) && t.site().group.equals(group)).count();
    return count == 0 ? "" : Long.toString(count);
  }
}
