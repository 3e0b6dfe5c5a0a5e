package dev.lopper.bigquery.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Scalars;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlTest {
  private static String filter(Partitioning partitioning, String... values) {
    PartitionSet set =
        PartitionSet.of(
            Arrays.stream(values)
                .map(
                    text ->
                        text == null ? Value.NULL : Scalars.parse(partitioning.asColumn(), text))
                .map(partitioning::partitionOf)
                .toList());
    TableDefinition table =
        new TableDefinition(
            new TableName("p", "d", "t"), List.of(), partitioning, List.of(), null, false);
    return PartitionFilter.of(table, "T", set)
        .orElseThrow()
        .replaceAll("\\s+", " ")
        .replace("T.`c`", "c");
  }

  @ParameterizedTest
  @CsvSource({
    "TIMESTAMP, HOURLY, 2026-03-01T00:59:59.999999+01:00, 2026-02-28 23:00:00+00, 2026-03-01 00:00:00+00",
    "TIMESTAMP, DAILY, 1969-12-31T23:59:59Z, 1969-12-31 00:00:00+00, 1970-01-01 00:00:00+00",
    "DATETIME, MONTHLY, 2024-02-29 12:00, 2024-02-01 00:00:00, 2024-03-01 00:00:00",
    "DATETIME, DAILY, 1960-01-01 00:00, 1960-01-01 00:00:00, 1960-01-02 00:00:00",
    "DATE, YEARLY, 2159-12-31, 2159-01-01, 2160-01-01"
  })
  void aPartitionIsAHalfOpenUtcRangeOnTheBareColumnWithLiteralsOfItsOwnType(
      Type type, Granularity unit, String value, String from, String to) {
    assertThat(filter(Partitioning.byTime("c", type, unit), value))
        .isEqualTo("(c >= %s '%s' AND c < %s '%s')", type, from, type, to);
  }

  @Test
  void adjacentPartitionsAreJoinedAndTheSpecialOnesIncludedWhole() {
    assertThat(
            filter(
                Partitioning.byTime("c", Type.DATE, Granularity.DAILY),
                "2026-01-02",
                null,
                "2026-01-01",
                "1959-12-31",
                "2026-01-04"))
        .isEqualTo(
            "((c >= DATE '2026-01-01' AND c < DATE '2026-01-03') OR (c >= DATE '2026-01-04' AND c < DATE '2026-01-05')"
                + " OR c < DATE '1960-01-01' OR c >= DATE '2160-01-01' OR c IS NULL)");
  }

  @Test
  void theLastIntegerPartitionStopsAtTheEndOfTheRangeWithoutOverflow() {
    assertThat(filter(Partitioning.byRange("c", new IntegerRange(-50, 95, 10)), "94", "95"))
        .isEqualTo("((c >= 90 AND c < 95) OR c < -50 OR c >= 95)");
    IntegerRange widest = new IntegerRange(Long.MIN_VALUE, Long.MAX_VALUE, 1L << 62);
    assertThat(filter(Partitioning.byRange("c", widest), "9223372036854775806"))
        .isEqualTo("(c >= 4611686018427387904 AND c < 9223372036854775807)");
  }

  @Test
  void namesAndTextStayText() {
    assertThat(Sql.name("a`b\\c\n")).isEqualTo("`a\\`b\\\\c\\x0a`");
    assertThat(Sql.string("it's")).isEqualTo("'it\\'s'");
  }

  @Test
  void aLongListOfSkippedRowsIsSpreadOverStatementsThatCoverTheRestOnce() {
    List<Integer> even = IntStream.range(0, 50_000).map(n -> 2 * n).boxed().toList();
    List<RowNumbers> pieces = RowNumbers.between(0, 100_000).without(even);
    assertThat(pieces).extracting(RowNumbers::first).containsExactly(0, 39_999, 79_999);
    assertThat(pieces).extracting(RowNumbers::last).containsExactly(39_998, 79_998, 100_000);
    assertThat(
            pieces.stream()
                .mapToInt(piece -> piece.last() - piece.first() + 1 - piece.skipped().size())
                .sum())
        .isEqualTo(50_001);
  }
}
