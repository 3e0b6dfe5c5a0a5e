package dev.lopper.merge;

import static dev.lopper.testing.TestTable.kinds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.TestTable;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Tables with a key index, and what it has done. */
abstract class KeyIndexTesting extends MergeTesting {
  static final String JAN = "2025-01-05";
  static final String AUG = "2025-08-20";
  static final String DEC = "2025-12-01";

  TestTable filled(TestTable table) {
    table.save().merge(insert(1, JAN, "new"), insert(2, AUG, "new"), insert(3, AUG, "new"));
    return table;
  }

  /** Ten rows in each of so many days before 2025, which Lopper has not written. */
  TestTable adopted(int days) {
    TestTable table = table();
    bigQuery.execute("CREATE SCHEMA " + table.name);
    bigQuery.execute(
        """
        CREATE TABLE %s PARTITION BY DATE(created_at) AS SELECT n AS id,
          TIMESTAMP_SUB(TIMESTAMP '2025-01-01', INTERVAL DIV(n, 10) DAY) AS created_at,
          'old' AS status, '' AS note
        FROM UNNEST(GENERATE_ARRAY(0, %d)) AS n"""
            .formatted(table.target(), days * 10 - 1));
    return table;
  }

  void write(TestTable table, String sql) {
    bigQuery.execute(sql.replace("$T", table.target()));
  }

  /** Newest first. */
  List<JsonNode> indexJobs(TestTable table) {
    return api.get(table.route() + "/key-index/jobs")
        .expect(200)
        .json()
        .get("items")
        .valueStream()
        .toList();
  }

  static void assertPlaced(JsonNode merge, int placed, int absent) {
    assertThat(merge.at("/placement/index"))
        .isEqualTo(TestTable.json("{'placed': %d, 'absent': %d}".formatted(placed, absent)));
    assertThat(kinds(merge)).containsExactly("LOAD", "MERGE");
  }
}
