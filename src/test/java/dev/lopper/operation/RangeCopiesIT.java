package dev.lopper.operation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Operations stage a RANGE as its bounds, as merges do. */
@Slow
class RangeCopiesIT extends SourcedIT {
  private static final String ROWS =
      "RANGE_START(during), RANGE_END(during), CAST(span AS STRING), RANGE_END(others[SAFE_OFFSET(1)])";

  @Test
  void aTableWithARangeForAKeyIsBackfilledVerifiedAndRepaired() {
    TestTable stays =
        source.create(
            "(during daterange PRIMARY KEY, created_at timestamptz, span interval, others daterange[])");
    source.run(
        stays,
"""
INSERT INTO $T VALUES ('[2026-01-01,)', '2026-01-01Z', '1 mon -2 days', '{"(,)","[2026-01-01,2026-01-03)"}'),
  ('(,2026-01-01)', '2026-01-02Z', NULL, NULL)""");
    List<String> rows =
        List.of("2026-01-01|null|0-1 -2 0:0:0|2026-01-03", "null|2026-01-01|null|null");
    replicate(
        stays.with(
"""
'primaryKey': ['during'],
'columns': [{'name': 'during', 'type': 'RANGE<DATE>'}, {'name': 'others', 'type': 'ARRAY<RANGE<DATE>>'}]"""));
    assertThat(table.rows(ROWS)).isEqualTo(rows);

    for (String action : List.of("repair", "backfill")) {
      atTarget("UPDATE $T SET others = [], span = NULL WHERE TRUE");
      atTarget(
          "INSERT $T (during, created_at) VALUES (RANGE<DATE> '[2000-01-01, 2000-01-02)', '2026-01-01'), (RANGE<DATE> '[2026-01-01, UNBOUNDED)', '2026-01-02')");
      operations.verify("{}");
      operations.run(action, "{'targetOnlyRows': 'DELETE'}");
      assertThat(table.rows(ROWS)).as(action).isEqualTo(rows);
    }
  }
}
