package dev.lopper.insight.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Whatever the text, a review ends, and each finding says what it found. */
class AnySqlTest {
  private static final List<String> WRAPPERS =
      List.of(
          "(%s)",
          "DATE(%s)",
          "(SELECT %s FROM d.u)",
          "CASE WHEN %s THEN 1 END",
          "IF(id > 1, %s, p)",
          "[%s]",
          "CAST(%s AS DATE)",
          "(id = 1 OR %s)",
          "NOT %s",
          "- %s",
          "STRUCT(%s)",
          "%s + 1",
          "p IN (%s)",
          "EXISTS (SELECT 1 FROM d.u WHERE %s)",
          "(%s) > '2026-01-01'",
          "tags[%s]",
          "EXTRACT(DATE FROM %s)",
          "SUM(%s) OVER (PARTITION BY p)",
          "(%s, 1)",
          "INTERVAL (%s) DAY",
          "(SELECT * FROM (SELECT %s))",
          "p BETWEEN (%s) AND p",
          "ARRAY(SELECT %s)",
          "(%s) IS NULL");

  private final List<String> statements = new ArrayList<>(samples("statements.txt", ""));
  private final List<String> words = new ArrayList<>();

  AnySqlTest() throws IOException {
    statements.addAll(samples("filters.txt", "SELECT id FROM d.t WHERE "));
    statements.forEach(sql -> words.addAll(SqlTokenizer.of(sql)));
  }

  @Property(seed = "1", tries = 1_000)
  void aDamagedStatementNeverCrashesTheReview(@ForAll Random random) {
    List<String> tokens = new ArrayList<>(SqlTokenizer.of(any(statements, random)));
    for (int edits = 1 + random.nextInt(2); edits > 0 && !tokens.isEmpty(); edits--) {
      int at = random.nextInt(tokens.size());
      switch (random.nextInt(4)) {
        case 0 -> tokens.subList(at, Math.min(tokens.size(), at + 1 + random.nextInt(4))).clear();
        case 1 -> tokens.add(at, any(words, random));
        case 2 -> tokens.set(at, any(words, random));
        default -> tokens.set(at, any(WRAPPERS, random).formatted(tokens.get(at)));
      }
    }
    assertEndsClearly(String.join(" ", tokens));
  }

  @Property(seed = "1", tries = 150)
  void nestingUpToTheLimitNeverCrashesTheReview(@ForAll Random random) {
    List<String> kinds = List.of(any(WRAPPERS, random), any(WRAPPERS, random));
    String filter = random.nextInt(4) == 0 ? "p p" : "p";
    for (int depth = random.nextInt(100); depth > 0; depth--) {
      filter = any(kinds, random).formatted(filter);
    }
    assertEndsClearly("SELECT id FROM d.t WHERE " + filter);
  }

  @Property(seed = "1", tries = 200)
  void arbitraryTextNeverCrashesTheReview(@ForAll String text, @ForAll Random random) {
    StringBuilder sql = new StringBuilder(any(statements, random));
    for (String piece :
        List.of(text, any(List.of("'", "\"\"\"", "`", "\\", "/*", "#", ";"), random))) {
      assertEndsClearly(sql.insert(random.nextInt(sql.length() + 1), piece).toString());
    }
  }

  private static void assertEndsClearly(String sql) {
    assertThat(QueryReviewTest.review(sql).findings())
        .as(sql)
        .allSatisfy(
            finding -> assertThat(finding.message()).endsWith(".").doesNotContain("Exception"));
  }

  private static String any(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> samples(String file, String prefix) throws IOException {
    try (InputStream in = AnySqlTest.class.getResourceAsStream("/query-check/" + file)) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> line.contains(" | "))
          .map(line -> prefix + line.substring(line.indexOf(" | ") + 3))
          .toList();
    }
  }
}
