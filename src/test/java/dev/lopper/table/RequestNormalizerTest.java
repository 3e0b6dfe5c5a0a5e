package dev.lopper.table;

import static dev.lopper.testing.TestTable.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class RequestNormalizerTest {
  private static TableRequest request(String members) {
    return JsonMapper.shared().treeToValue(json("{" + members + "}"), TableRequest.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      'destination': '\ufeff main\u00a0', 'flushInterval': ' ' | 'destination': 'main'
      'primaryKey': [' `id`, region ', '', null]            | 'primaryKey': ['id', 'region']
      'mergePredicate': {'column': '`unit day`\u200b'}       | 'mergePredicate': {'column': 'unit day'}
      'source': {'name': ' shop', 'table': 'a.b ', 'topic': ''} | 'source': {'name': 'shop', 'table': 'a.b'}
      'columns': [{'name': ' `a` ', 'type': ' numeric( 12, 2 ) not null'}] | 'columns': [{'name': 'a', 'type': 'NUMERIC(12,2)', 'mode': 'REQUIRED'}]
      'columns': [{'name': 'a', 'type': 'struct', 'fields': [{'name': 'b ', 'type': 'date'}]}] | 'columns': [{'name': 'a', 'type': 'STRUCT', 'fields': [{'name': 'b', 'type': 'DATE'}]}]
      'columns': [{'name': 'a', 'type': 'ARRAY<STRUCT<`b c` NUMERIC(5, 1), d struct<E int64 NOT NULL>>>'}] | 'columns': [{'name': 'a', 'type': 'ARRAY<STRUCT>', 'fields': [{'name': 'b c', 'type': 'NUMERIC(5,1)'}, {'name': 'd', 'type': 'STRUCT', 'fields': [{'name': 'E', 'type': 'INT64', 'mode': 'REQUIRED'}]}]}]
      """)
  void spacesQuotesAndDdlTypesAreNormalized(String typed, String clean) {
    String lists = "'primaryKey': [], 'excludedColumns': [], ";

    assertThat(RequestNormalizer.request(request(typed))).isEqualTo(request(lists + clean));
  }

  @Test
  void anyTypeEndsInAColumnOrInAnError() {
    String[] pieces =
        "STRUCT<|ARRAY<|RANGE<|>|>|(|)|,|`| |a |b |DATE|NUMERIC|9| NOT NULL".split("\\|", -1);
    Random random = new Random(8);
    for (int i = 0; i < 20_000; i++) {
      assertColumnOrError(
          random
              .ints(random.nextInt(9), 0, pieces.length)
              .mapToObj(n -> pieces[n])
              .collect(Collectors.joining()));
    }
    assertColumnOrError("STRUCT<a ".repeat(10_000) + "DATE" + ">".repeat(10_000));
  }

  private static void assertColumnOrError(String type) {
    ValidationProblems problems = new ValidationProblems();
    TableRequest normalized =
        RequestNormalizer.request(request("'columns': [{'name': 'a', 'type': '" + type + "'}]"));

    List<Column> columns =
        new ColumnRules(problems).read(normalized.columns(), Columns.of(List.of()));

    assertThat(problems.failed() || columns.size() == 1).as(type).isTrue();
  }
}
