package dev.lopper;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Each table of Lopper's database has one owning package, the only one whose SQL writes to it.
 * Packages that may use the owner may also read the table, so that a page takes few queries.
 */
class TableOwnershipTest {
  private static final Path SOURCE = Path.of("src", "main", "java", "dev", "lopper");
  private static final Pattern CREATED = Pattern.compile("(?:CREATE TABLE|RENAME TO) (\\w+)");
  private static final Pattern WRITTEN =
      Pattern.compile("(?:INSERT INTO|UPDATE|DELETE FROM)\\s+(\\w+)");
  private static final Pattern READ = Pattern.compile("(?:FROM|JOIN|USING)\\s+(\\w+)");

  /** The tables that JPA or a library writes. */
  private static final Map<String, String> WRITTEN_WITHOUT_SQL =
      Map.of("replicated_table", "table", "scheduled_tasks", "run");

  @Test
  void onlyItsOwnerWritesATableAndNoPackageBelowTheOwnerReadsIt() throws IOException {
    Set<String> tables = namesIn(Path.of("db", "migration"), CREATED);
    Map<String, List<String>> writers = new TreeMap<>();
    WRITTEN_WITHOUT_SQL.forEach(
        (table, owner) -> writers.put(table, new ArrayList<>(List.of(owner))));
    List<String> faults = new ArrayList<>();
    Set<String> ownedSoFar = new TreeSet<>();

    for (String feature :
        ArchitectureTest.FEATURES.stream().filter(name -> !name.equals("sandbox")).toList()) {
      namesIn(SOURCE.resolve(feature), WRITTEN).stream()
          .filter(tables::contains)
          .forEach(
              table -> writers.computeIfAbsent(table, absent -> new ArrayList<>()).add(feature));
      writers.forEach(
          (table, features) -> {
            if (features.contains(feature)) {
              ownedSoFar.add(table);
            }
          });
      namesIn(SOURCE.resolve(feature), READ).stream()
          .filter(table -> tables.contains(table) && !ownedSoFar.contains(table))
          .forEach(table -> faults.add(feature + " reads " + table + ", whose owner is above it"));
    }

    assertThat(writers)
        .containsEntry("run", List.of("run"))
        .containsEntry("segment", List.of("inbox"));
    assertThat(writers)
        .allSatisfy((table, features) -> assertThat(Set.copyOf(features)).as(table).hasSize(1));
    assertThat(faults).isEmpty();
  }

  private static Set<String> namesIn(Path folder, Pattern pattern) throws IOException {
    Set<String> names = new TreeSet<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        pattern
            .matcher(Files.readString(file))
            .results()
            .map((MatchResult found) -> found.group(1))
            .forEach(names::add);
      }
    }
    return names;
  }
}
