package dev.lopper.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.bigquery.QueryParameterValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest extends WithSandbox {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '~',
      textBlock =
          """
          SELECT 7 / 2, DIV(-7, 2), MOD(-7, 2), CAST(2.5 AS INT64), NUMERIC '1' / 3, SAFE_CAST('x' AS INT64) -> 3.5|-3|-1|3|0.333333333|null
          SELECT CONCAT('k', 1), FORMAT('%s-%03d', 'a', 7), RANGE<DATE> '[2020-01-01, NULL)' -> k1|a-007|2020-01-01..null
          SELECT MAX(b), SUM(b) FROM UNNEST([BIGNUMERIC '9', 10, -20]) b -> 10|-1
          SELECT CONCAT('a', NULL), LPAD('7', 3, '0'), SUBSTR("it's", -2), 'ab' LIKE 'a%', '\\x41' -> null|007|'s|true|A
          SELECT DATE_TRUNC(DATE '2026-01-07', WEEK), DATE_DIFF('2026-02-01', '2026-01-31', MONTH), DATE(TIMESTAMP '2026-01-01', 'America/New_York') -> 2026-01-04|1|2025-12-31
          SELECT FORMAT_TIMESTAMP('%FT%H:%M:%E6SZ', TIMESTAMP_MICROS(1)), CAST(TIMESTAMP_SECONDS(0) AS STRING) -> 1970-01-01T00:00:00.000001Z|1970-01-01 00:00:00+00
          SELECT JSON 'null' IS NULL, JSON_VALUE(JSON '{"a": "x"}', '$.a'), JSON_VALUE('{"a": [1]}', '$.a'), JSON_TYPE(JSON '1') -> false|x|null|number
          SELECT TO_JSON_STRING(STRUCT(1 AS b, ['x'] AS a, NULL AS c)), LENGTH(GENERATE_UUID()) -> {"b":1,"a":["x"],"c":null}|36
          SELECT MOD(i, 2) AS m, COUNT(*) AS c, COUNTIF(i > 9), AVG(i) FROM UNNEST([1, 2, 3]) i GROUP BY m HAVING c > 1 -> 1|2|0|2.0
          SELECT i FROM UNNEST([2, NULL, 3]) i WHERE TRUE QUALIFY ROW_NUMBER() OVER (ORDER BY i) <= 2 ORDER BY i DESC -> 2;null
          SELECT k, b FROM (SELECT 1 AS k) FULL JOIN (SELECT 2 AS k, 'x' AS b) USING (k) ORDER BY 1 -> 1|null;2|x
          SELECT 2 AS k UNION ALL SELECT 1.5 UNION ALL SELECT 3 ORDER BY k LIMIT 2 -> 1.5;2.0
          SELECT o, e, (SELECT COUNT(*) FROM UNNEST(a)) FROM (SELECT ['x', 'y'] AS a) r, UNNEST(r.a) e WITH OFFSET o ORDER BY o -> 0|x|2;1|y|2
          SELECT CAST('nan' AS FLOAT64) = CAST('nan' AS FLOAT64), CASE 2 WHEN 1 THEN 'a' ELSE 'b' END, 1 IN UNNEST([1]) -> false|b|true
          """)
  void answersAsBigQueryDoes(String sql, String rows) {
    assertThat(String.join(";", client.rows(sql))).isEqualTo(rows);
  }

  @Test
  void takesParametersAsValues() {
    QueryJobConfiguration query =
        client
            .query("SELECT @text, 2 IN UNNEST(@numbers)")
            .addNamedParameter("text", QueryParameterValue.string("it's"))
            .addNamedParameter(
                "numbers", QueryParameterValue.array(new Long[] {1L, 2L}, Long.class))
            .build();
    assertThat(client.rows(query)).containsExactly("it's|true");
  }

  @Test
  void aLargeResultKeepsItsOrder() {
    assertThat(
            client.rows("SELECT i FROM UNNEST(GENERATE_ARRAY(100000, 230000)) i ORDER BY i DESC"))
        .hasSize(130_001)
        .isSortedAccordingTo((a, b) -> b.compareTo(a));
  }

  @Test
  void refusesWhatItDoesNotSupportAndSaysSo() {
    assertThat(client.failure("SELECT READ_TEXT('notes.txt')").getMessage())
        .contains("not supported by the sandbox");
    assertThat(client.failure("SELECT 1; SELECT 2").getMessage()).contains("scripts");
    assertThat(client.failure("SELECT 1 = '1'").getMessage()).contains("No matching signature");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1 / 0", "DIV(1, 0)", "MOD(1, 0)"})
  void divisionByZeroIsAnError(String division) {
    assertThat(client.failure("SELECT " + division).getMessage())
        .containsIgnoringCase("division by zero");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ERROR('no')", "IF(TRUE, ERROR('no'), 'x')", "IF(TRUE, ERROR('no'), [1])"})
  void errorFailsAStatementWhateverTypeIsWanted(String call) {
    assertThat(client.failure("SELECT " + call).getMessage()).isEqualTo("no");
    assertThat(client.rows("SELECT IF(FALSE, ERROR('no'), DATE '2026-01-01')"))
        .containsExactly("2026-01-01");
  }

  @Test
  void aShortStatementThatDoublesAtEachLevelIsRefused() {
    assertThat(client.failure("SELECT " + "1 / (".repeat(60) + "1" + ")".repeat(60)).getMessage())
        .contains("too complex");
  }

  @Test
  void theOracleRejectsATypeErrorThatDuckDbAccepts() {
    assumeTrue(ZetaSqlOracle.isAvailable());
    long before = oracle.analysed();

    assertThat(client.rows("SELECT NULLIF(JSON '1', JSON '2')")).containsExactly("1");

    assertThatThrownBy(oracle::assertAllValid)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("NULLIF");
    assertThat(oracle.analysed()).isEqualTo(before + 1);
  }
}
