package dev.lopper.sandbox.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.sandbox.model.ApiException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class StatementParserTest {
  private static final List<String> STATEMENTS =
      List.of(
          "WITH c AS ( SELECT DISTINCT a , t . * EXCEPT ( b ) FROM p-q . d . t LEFT JOIN u USING ( k ) , UNNEST ( [ 1 , 2 ] ) WITH OFFSET ) SELECT * FROM c UNION ALL ( SELECT 1 ) ORDER BY 1 DESC LIMIT 5",
          "SELECT CASE a WHEN - 1 THEN 'x' ELSE b'y' END , SAFE . F ( a [ OFFSET ( 0 ) ] , m => 1 ) , EXTRACT ( DAY FROM d ) , SUM ( a ) OVER ( PARTITION BY b ROWS 1 PRECEDING ) , INTERVAL '1' DAY , RANGE < DATE > '[)' , STRUCT < a INT64 > ( 1 ) , CAST ( a AS ARRAY < STRING ( 5 ) > )",
          "MERGE `t` T USING s ON a BETWEEN 1 AND 2 OR NOT b IN ( 1 ) WHEN MATCHED AND c IS NULL THEN UPDATE SET a = 1.5e3 WHEN NOT MATCHED THEN INSERT ( a ) VALUES ( 0x1F ) WHEN NOT MATCHED BY SOURCE THEN DELETE",
          "CREATE TABLE t ( a NUMERIC ( 9 , 2 ) DEFAULT 1 NOT NULL , PRIMARY KEY ( a ) NOT ENFORCED ) PARTITION BY RANGE_BUCKET ( a , GENERATE_ARRAY ( 0 , 9 , 1 ) ) CLUSTER BY a OPTIONS ( x = 1 )",
          "ALTER TABLE t ADD COLUMN IF NOT EXISTS a INT64 , DROP PRIMARY KEY , RENAME TO u",
          "INSERT t ( a ) VALUES ( r'\\d' ) , ( '''\\u00e9''' ) ;");
  private static final List<String> ODDITIES =
      List.of(
          "",
          "'",
          "\"",
          "`",
          "``",
          "\\",
          "'\\",
          "'\\x",
          "'\\U99999999'",
          "/*",
          "--",
          "#",
          "\r",
          "\0",
          "😀",
          "\ud83d",
          "@",
          "?",
          "9999999999999999999",
          "1e999");

  @Example
  void theStatementsThatTheOthersSpoilAreValid() {
    assertThat(
            STATEMENTS.stream().map(sql -> StatementParser.parse(sql, Map.of()).statement().type()))
        .containsExactly("SELECT", "SELECT", "MERGE", "CREATE_TABLE", "ALTER_TABLE", "INSERT");
  }

  @Property(seed = "1", tries = 10_000)
  void anyTextEndsInAStatementOrAClearError(@ForAll("texts") String sql) {
    try {
      assertThat(StatementParser.parse(sql, Map.of()).statement().type()).isNotEmpty();
    } catch (ApiException refusal) {
      assertThat(refusal.reason()).isEqualTo("invalidQuery");
      assertThat(refusal.getMessage()).isNotBlank();
    }
  }

  @Provide
  Arbitrary<String> texts() {
    Arbitrary<String> token =
        Arbitraries.oneOf(
            Arbitraries.of(String.join(" ", STATEMENTS).split(" ")), Arbitraries.of(ODDITIES));
    Arbitrary<String> spoilt =
        Combinators.combine(
                Arbitraries.of(STATEMENTS),
                Arbitraries.randoms(),
                token.list().ofMinSize(1).ofMaxSize(3))
            .as(
                (sql, random, replacements) -> {
                  List<String> tokens = new ArrayList<>(List.of(sql.split(" ")));
                  replacements.forEach(each -> tokens.set(random.nextInt(tokens.size()), each));
                  int end = random.nextInt(4) > 0 ? tokens.size() : random.nextInt(tokens.size());
                  return String.join(" ", tokens.subList(0, end));
                });
    return Arbitraries.oneOf(spoilt, spoilt, Arbitraries.strings().ofMaxLength(40));
  }

  @Example
  void noNestingOverflowsTheStack() {
    List.of(
            List.of("SELECT ", "("),
            List.of("SELECT ", "["),
            List.of("SELECT ", "F("),
            List.of("SELECT ", "NOT "),
            List.of("SELECT ", "- "),
            List.of("SELECT ", "+ "),
            List.of("SELECT ", "1 + "),
            List.of("SELECT ", "CASE "),
            List.of("SELECT ", "(SELECT "),
            List.of("SELECT a", ".b"),
            List.of("SELECT a", "[0]"),
            List.of("SELECT SAFE.F(", "SAFE.F("),
            List.of("SELECT CAST(1 AS ", "ARRAY< "),
            List.of("SELECT CAST(1 AS ", "STRUCT<a "),
            List.of("SELECT * FROM t", ", t"),
            List.of("SELECT * FROM ", "(t JOIN "),
            List.of("WITH ", "c AS (SELECT 1), "),
            List.of("", "("))
        .forEach(
            shape ->
                assertThatThrownBy(
                        () ->
                            StatementParser.parse(
                                shape.get(0) + shape.get(1).repeat(10_000), Map.of()))
                    .as(shape.toString())
                    .isInstanceOf(ApiException.class)
                    .hasMessageContaining("nested too deeply"));
  }

  @Example
  void whatGoogleSqlDoesNotLexIsRefused() {
    Map.of(
            "SELECT 1 /* 2", "Unclosed comment",
            "SELECT ``", "empty identifier",
            "SELECT 'a\rb'", "Unclosed string")
        .forEach(
            (sql, message) ->
                assertThatThrownBy(() -> StatementParser.parse(sql, Map.of()))
                    .hasMessageContaining(message));
  }
}
