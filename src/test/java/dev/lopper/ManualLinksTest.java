package dev.lopper;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ManualLinksTest {
  private static final Path DOCS = Path.of("docs");
  private static final Pattern CODE_BLOCK = Pattern.compile("(?s)```.*?```");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?:)([^)]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

  static List<Path> pages() throws IOException {
    try (Stream<Path> root = Files.list(Path.of("."));
        Stream<Path> docs = Files.list(DOCS)) {
      return Stream.concat(root, docs).filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void relativeLinksLeadToExistingFilesAndHeadings(Path page) throws IOException {
    for (String link : find(RELATIVE_LINK, page)) {
      String[] parts = link.split("#", 2);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      assertThat(target).as("%s links to %s", page, link).exists();
      if (parts.length == 2) {
        assertThat(find(HEADING, target).stream().map(ManualLinksTest::anchor))
            .as("%s links to %s", page, link)
            .contains(parts[1]);
      }
    }
  }

  @Test
  void indexLinksToEveryPage() throws IOException {
    List<String> linked = new ArrayList<>(find(RELATIVE_LINK, DOCS.resolve("README.md")));
    linked.add("README.md");
    assertThat(pages())
        .filteredOn(page -> page.startsWith(DOCS))
        .extracting(page -> DOCS.relativize(page).toString())
        .isNotEmpty()
        .isSubsetOf(linked);
  }

  private static List<String> find(Pattern pattern, Path page) throws IOException {
    String text = CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  /** The anchor that GitHub gives a heading. */
  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }
}
