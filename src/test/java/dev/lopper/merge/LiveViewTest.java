package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.bigquery.sql.RecentRow;
import dev.lopper.change.Change;
import dev.lopper.schema.Column;
import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The live view as a seeded property, in memory. It is read after every refresh, and after every
 * statement of a merge that is killed at random. {@link LiveViewPropertyIT} does the same in SQL.
 */
class LiveViewTest {
  private static final int HISTORIES = Integer.getInteger("histories", 1_000);
  private static final List<String> COLUMNS = List.of("id", "p", "a", "b");

  private final Random random = new Random(Long.getLong("seed", 1));
  private final Set<RecentRow.Action> actions = EnumSet.noneOf(RecentRow.Action.class);

  @Test
  void theViewEqualsTheModelAfterEveryJob() {
    for (int i = 0; i < HISTORIES; i++) {
      check(row -> true);
    }
    assertThat(actions).containsExactly(RecentRow.Action.values());
  }

  @Test
  void thePropertyFailsIfPartialRowsAreNotLaidOverTheTarget() {
    assertThatThrownBy(
            () ->
                IntStream.range(0, 20)
                    .forEach(i -> check(row -> row.action() != RecentRow.Action.AMEND)))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("The view");
  }

  private void check(Predicate<RecentRow> loaded) {
    Scenario.Layout[] layouts = Scenario.Layout.values();
    Scenario scenario = Scenario.random(random, layouts[random.nextInt(layouts.length - 1)]);
    InMemoryTable table = new InMemoryTable(scenario, new InMemoryTarget(), random);
    ScenarioModel model = new ScenarioModel(scenario);
    List<String> told = new ArrayList<>(List.of(scenario.settings()));
    List<Change> pending = new ArrayList<>();
    List<Change> readings = new ArrayList<>();
    List<RecentRow> recent = new ArrayList<>();
    Runnable read =
        () ->
            assertThat(view(table, recent, scenario.columnInKey()))
                .as(() -> "The view after\n" + String.join("\n", told))
                .isEqualTo(model.rows());
    table.target.onCommit = table.target.onCommit.andThen(added -> read.run());
    for (Scenario.Step step : scenario.steps()) {
      told.add(model.tell(step));
      pending.add(table.read(told.get(told.size() - 1)));
      if (step.then() != Scenario.Then.GO_ON) {
        told.add("refresh");
        recent.clear();
        table.recent(pending, readings).stream().filter(loaded).forEach(recent::add);
        recent.forEach(row -> actions.add(row.action()));
        read.run();
      }
      if (step.then() == Scenario.Then.FLUSH) {
        told.add("merge");
        table.flush(pending);
        pending.clear();
        readings.clear();
      }
    }
  }

  /** What the view's SQL gives. */
  private static List<String> view(
      InMemoryTable table, List<RecentRow> recent, boolean columnInKey) {
    int keyParts = columnInKey ? 2 : 1;
    Map<List<String>, RecentRow> byKey =
        recent.stream()
            .collect(
                Collectors.toMap(
                    row -> overlay(new String[5], row).subList(0, keyParts), row -> row));
    List<String> shown = new ArrayList<>();
    for (String line : table.rows()) {
      String[] stored = line.split("\\|", -1);
      RecentRow change = byKey.get(List.of(stored).subList(0, keyParts));
      if (change == null) {
        shown.add(line);
      } else if (change.action() == RecentRow.Action.AMEND) {
        List<String> amended = overlay(stored.clone(), change);
        amended.set(1, stored[1]);
        shown.add(String.join("|", amended));
      }
    }
    recent.stream()
        .filter(row -> row.action() == RecentRow.Action.REPLACE)
        .forEach(
            row ->
                shown.add(String.join("|", overlay(new String[] {"", "", "", "", "false"}, row))));
    return shown.stream().sorted().toList();
  }

  private static List<String> overlay(String[] values, RecentRow recent) {
    for (int i = 0; i < COLUMNS.size(); i++) {
      Value value = recent.row().get(COLUMNS.get(i));
      if (value.known()) {
        values[i] =
            value instanceof Value.Scalar scalar
                ? scalar.text().replace("T", " ").replace("Z", "")
                : "null";
      }
    }
    Value mark = recent.row().get(Column.DELETED_AT.name());
    if (mark.known()) {
      values[4] = Boolean.toString(mark != Value.NULL);
    }
    return Arrays.asList(values);
  }
}
