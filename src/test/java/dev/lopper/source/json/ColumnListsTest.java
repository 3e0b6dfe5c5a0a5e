package dev.lopper.source.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnListsTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          renamed                  | id ssn a, id tax a                   | ssn tax
          renamed twice            | id ssn a, id sin a, id tax a         | ssn sin tax
          swapped                  | id ssn a, id a ssn                   | ssn a
          given another's name     | id ssn a, id a b                     | ssn b a
          replaced under its name  | id ssn a, id old a ssn               | ssn old
          renamed beside a drop    | id x a ssn, id a tax                 | ssn tax
          renamed after a key only | id ssn a, id, id tax a               | ssn tax
          the older message later  | id tax a, id ssn a                   | ssn tax
          partitions that mix      | id ssn a, id tax a, id ssn a, id tax a b | ssn tax
          dropped                  | id ssn a, id a                       | ssn
          dropped, then one added  | id ssn a, id a, id a b, id a b c     | ssn b
          others added and renamed | id ssn a, id ssn a b, id ssn c b     | ssn
          """)
  void whatMayBeTheExcludedColumnIsExcluded(String change, String messages, String expected) {
    List<String> excluded = new ArrayList<>(List.of("ssn"));
    ColumnLists lists = ColumnLists.NONE;
    for (String message : messages.split(", ", -1)) {
      List<String> names = List.of(message.split(" ", -1));
      excluded.addAll(lists.possibleRenames(names, excluded::contains));
      lists = lists.with(names);
    }

    assertThat(String.join(" ", excluded)).isEqualTo(expected);
  }
}
