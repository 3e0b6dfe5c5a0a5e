package dev.lopper.merge;

import dev.lopper.testing.TestTable;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A table whose column {@code place} takes a value that only a flush finds to be bad. */
abstract class QuarantineTesting extends MergeTesting {
  static final String BAD = "'place': 'NOWHERE'";

  TestTable places() {
    return table()
        .columns("id INT64", "created_at DATE", "place GEOGRAPHY", "status STRING", "note STRING");
  }

  static String change(String op, int id, String members) {
    return "{'op': '%s', 'after': {'id': %d, %s}}".formatted(op, id, members);
  }

  JsonNode listing(TestTable table) {
    return api.get(table.route() + "/quarantine").expect(200).json();
  }

  /** Each entry as its key, and whether it is being retried, waits or is rejected. */
  List<String> entries(TestTable table) {
    return listing(table)
        .get("items")
        .valueStream()
        .map(item -> item.get("key").asString("none") + " " + state(item))
        .toList();
  }

  private static String state(JsonNode item) {
    if (item.path("retrying").asBoolean(false)) {
      return "retrying";
    }
    return item.get("waiting").asBoolean() ? "waiting" : "rejected";
  }

  /** Says how many were discarded, once those that waited have been retried. */
  int discardAll(TestTable table) {
    int count = api.delete(table.route() + "/quarantine").expect(200).json().get("changes").asInt();
    table.drained();
    return count;
  }

  void retryAll(TestTable table) {
    table.ask("quarantine/retry").drained();
  }
}
