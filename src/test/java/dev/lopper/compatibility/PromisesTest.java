package dev.lopper.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

class PromisesTest {

  @ParameterizedTest
  @EnumSource
  void whatAnyReleasePromisedStillHolds(Promise promise) throws IOException {
    JsonNode now = promise.now();
    List<Release> releases = Release.all();

    assertThat(releases).isNotEmpty();
    for (Release release : releases) {
      JsonNode promised = release.promised(promise);
      assertThat(promised).isNotEmpty();
      List<String> breaks = promise.breaks(promised, now);
      assertThat(promise == Promise.OPENAPI ? release.unexplained(breaks) : breaks)
          .as("Breaks of %s since %s; see CONTRIBUTING.md", promise, release)
          .isEmpty();
    }
  }
}
