package dev.lopper.merge;

import dev.lopper.merge.Scenario.Before;
import dev.lopper.merge.Scenario.Kind;
import dev.lopper.merge.Scenario.Promises;
import dev.lopper.merge.Scenario.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/**
 * Turns a scenario's steps into changes that keep its promises, and applies each, one at a time, to
 * a plain map: the model that the target must equal. It shares no code with the product.
 */
final class ScenarioModel {
  private static final String DELETED = "deleted";

  private final Scenario scenario;
  private final Map<Integer, Map<String, String>> rows = new HashMap<>();
  private int serial;

  ScenarioModel(Scenario scenario) {
    this.scenario = scenario;
  }

  /** The model's rows as {@code id|p|a|b|deleted}, sorted. */
  List<String> rows() {
    return rows.values().stream()
        .map(
            r ->
                String.join(
                    "|",
                    r.get("id"),
                    r.get("p"),
                    r.get("a"),
                    r.get("b"),
                    String.valueOf(r.containsKey(DELETED))))
        .sorted()
        .toList();
  }

  String tell(Step step) {
    int key = step.key();
    Map<String, Object> change = new HashMap<>();
    Map<String, String> before = before(step);
    if (step.kind() == Kind.DELETE) {
      delete(key);
      change.putAll(Map.of("op", "delete", "before", before));
    } else if (step.kind() == Kind.CHANGE_KEY && step.otherKey() != key) {
      Map<String, String> after = after(step, step.otherKey(), true);
      Map<String, String> inherited = new HashMap<>(rows.getOrDefault(key, Map.of()));
      if (!inherited.isEmpty()) {
        List.of("p", "a", "b").forEach(column -> inherited.putIfAbsent(column, null));
      }
      inherited.putAll(after);
      delete(key);
      write(step.otherKey(), inherited, false);
      change.putAll(Map.of("op", "update", "before", before, "after", after));
    } else {
      boolean inserts = step.kind() == Kind.INSERT && !(scenario.trustsInserts() && live(key));
      Map<String, String> after = after(step, key, inserts || !live(key));
      write(key, after, inserts);
      change.putAll(
          Map.of(
              "op",
              inserts ? "insert" : step.kind() == Kind.UPDATE ? "update" : "upsert",
              "after",
              after));
      if (!inserts && step.before() != Before.KEY_ONLY) {
        change.put("before", before);
      }
    }
    return JsonMapper.shared().writeValueAsString(change);
  }

  private boolean live(int key) {
    return rows.containsKey(key) && !rows.get(key).containsKey(DELETED);
  }

  private void delete(int key) {
    if (!scenario.soft()) {
      rows.remove(key);
    } else if (rows.containsKey(key)) {
      rows.get(key).put(DELETED, "");
    }
  }

  private void write(int key, Map<String, String> values, boolean whole) {
    Map<String, String> row = live(key) && !whole ? rows.get(key) : new HashMap<>();
    row.putAll(values);
    row.remove(DELETED);
    rows.put(key, row);
  }

  private Map<String, String> keyImage(int key) {
    Map<String, String> image = new HashMap<>();
    // With the column in the key, several keys share an id.
    image.put("id", Integer.toString(scenario.columnInKey() ? key / 3 : key));
    if (scenario.columnInKey()) {
      image.put("p", value(key + 1));
    }
    return image;
  }

  private Map<String, String> before(Step step) {
    Map<String, String> image = keyImage(step.key());
    if (!scenario.columnInKey() && step.before() == Before.UNTRUE) {
      image.put("p", value(step.untruePlace()));
      image.put("a", "untrue");
    } else if (step.before() == Before.TRUE && live(step.key())) {
      image.put("p", rows.get(step.key()).get("p"));
    }
    return image;
  }

  private Map<String, String> after(Step step, int key, boolean startsRow) {
    Map<String, String> image = keyImage(key);
    if (scenario.promises() == Promises.STABLE_COLUMN) {
      if (startsRow || step.place() != -2) {
        image.put("p", value(key - 1));
      }
    } else if (!scenario.columnInKey() && step.place() != -2) {
      image.put("p", value(step.place()));
    }
    if (step.a() != -2) {
      image.put("a", step.a() == -1 ? null : "a" + ++serial);
    }
    if (step.a() % 2 == 0) {
      image.put("b", "b" + ++serial);
    }
    return image;
  }

  private String value(int place) {
    return place < 0 ? null : scenario.layout().places().get(place);
  }
}
