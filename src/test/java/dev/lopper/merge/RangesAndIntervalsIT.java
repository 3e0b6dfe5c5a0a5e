package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.Test;

/** A load takes no RANGE, and an INTERVAL in one form only. */
class RangesAndIntervalsIT extends MergeTesting {
  private static final String VALUES =
"""
'r': '[2026-01-01, UNBOUNDED)', 'open': '[UNBOUNDED, UNBOUNDED)', 'i': '-1-2 3 -0:0:0.5',
'many': ['[2026-03-01T10:00:00.25, 2026-03-02T00:00:00)', '[UNBOUNDED, 2020-01-01T00:00:00)'],
'stays': [{'name': 'a', 'during': ['[2026-01-01T00:00:00Z, 2026-01-01T00:00:00.000001Z)'], 'gaps': ['P1M', 'P30D']}, {'name': 'b'}],
'one': {'start': 'text', 'inner': {'r': '[2026-05-01, 2026-06-01)'}}"""
          .replace('\n', ' ');

  private static final String READ =
"""
r IS NULL, RANGE_START(r), RANGE_END(r), open IS NULL, CAST(i AS STRING), ARRAY_LENGTH(many),
RANGE_START(many[SAFE_OFFSET(0)]), RANGE_END(many[SAFE_OFFSET(1)]),
RANGE_END(stays[SAFE_OFFSET(0)].during[SAFE_OFFSET(0)]), TO_JSON_STRING(stays[SAFE_OFFSET(0)].gaps),
stays[SAFE_OFFSET(1)].name, one IS NULL, one.start, RANGE_END(one.`inner`.r)""";

  private static final String STORED =
      "false|2026-01-01|null|false|-1-2 3 -0:0:0.500|2|2026-03-01T10:00:00.250000|2020-01-01T00:00:00"
          + "|2026-01-01T00:00:00.000001Z|[\"0-1 0 0:0:0\",\"0-0 30 0:0:0\"]|b|false|text|2026-06-01";

  private static final String EMPTY =
      "true|null|null|true|null|0|null|null|null|null|null|true|null|null";

  private TestTable nested() {
    return table()
        .with(
"""
'columns': [{'name': 'id', 'type': 'INT64'}, {'name': 'created_at', 'type': 'DATE'},
  {'name': 'r', 'type': 'RANGE<DATE>'}, {'name': 'open', 'type': 'RANGE<DATE>'},
  {'name': 'i', 'type': 'INTERVAL'}, {'name': 'many', 'type': 'ARRAY<RANGE<DATETIME>>'},
  {'name': 'stays', 'type': 'ARRAY<STRUCT<name STRING, during ARRAY<RANGE<TIMESTAMP>>, gaps ARRAY<INTERVAL>>>'},
  {'name': 'one', 'type': 'STRUCT<start STRING, inner STRUCT<r RANGE<DATE>>>'}]""")
        .save();
  }

  @Test
  void theyAreMergedAtAnyDepthAndSurviveAPartialUpdateAndAChangeOfKey() {
    TestTable table = nested();
    table.merge(
        "{'op': 'insert', 'after': {'id': 1, %s}}".formatted(VALUES),
        "{'op': 'insert', 'after': {'id': 2}}");
    assertThat(table.rows("id, " + READ)).containsExactly("1|" + STORED, "2|" + EMPTY);

    table.merge(
        "{'op': 'update', 'before': {'id': 1}, 'after': {'id': 3}}",
        "{'op': 'update', 'after': {'id': 2, %s}}".formatted(VALUES));
    table.merge(
        "{'op': 'update', 'after': {'id': 3, 'created_at': '2026-01-01'}}",
        "{'op': 'update', 'after': {'id': 2, 'r': null, 'open': null, 'i': null, 'many': [], 'stays': null, 'one': null}}");

    assertThat(table.rows("id, " + READ)).containsExactly("2|" + EMPTY, "3|" + STORED);
    assertThat(table.status().get("quarantinedChanges").asInt()).isZero();
  }

  @Test
  void aLiveViewShowsThemBeforeTheyAreMerged() {
    TestTable table =
        nested().with("'liveView': {'mergeInterval': 'PT6H'}, 'flushInterval': 'PT5S'").save();
    table.push(
        "{'op': 'insert', 'after': {'id': 1, %s}}".formatted(VALUES),
        "{'op': 'insert', 'after': {'id': 2}}");
    table.awaitStatus(status -> status.at("/liveView/changesNotVisible").asLong() == 0);

    assertThat(table.liveRows("id, " + READ)).containsExactly("1|" + STORED, "2|" + EMPTY);
    assertThat(table.rows("id")).isEmpty();
  }

  @Test
  void aNewKeyWithARangeIsCheckedAmongPendingChanges() {
    TestTable table = table().columns("id INT64", "created_at DATE", "during RANGE<DATE>").save();
    String row = "{'op': 'upsert', 'after': {'id': %d, 'during': '[2026-01-0%d, UNBOUNDED)'}}";
    table.merge(row.formatted(1, 1));
    table.push(row.formatted(1, 1), row.formatted(2, 2));
    table.with("'primaryKey': ['id', 'during']").save().push(row.formatted(3, 1));

    assertThat(table.with("'primaryKey': ['during']").put().expect(422).text())
        .contains("is not unique", "one value");
  }
}
