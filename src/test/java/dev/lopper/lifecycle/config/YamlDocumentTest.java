package dev.lopper.lifecycle.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.support.RefusedException;
import dev.lopper.support.web.SentBody;
import dev.lopper.testing.Damage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class YamlDocumentTest {
  private static final String RICH =
      """
      %YAML 1.1
      ---
      x-usual: &usual {destination: wh, dataset: "sh\\u00f6p\\U0001F600", deletes: soft} # shared
      destinations:
        wh: {project: p, pricePerTib: 6.25, serviceAccountKey: {type: !!str a}}
      sources:
        shop:
          type: POSTGRES
          port: 5432
          password: ${A}
          caCertificate: |-
            one
            two
      tables:
        orders:
          <<: [*usual]
          primaryKey: ['id']
          maximumBytesBilled: 1e+11
          columns:
            - {name: id, type: INT64, nullable: false}
      """;

  private static void assertRefused(String yaml, String cause) {
    assertThatThrownBy(() -> ConfigurationFile.uploaded(yaml))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aLargeNumberIsReadAsHelmWritesIt() {
    assertThat(ConfigurationFile.uploaded(RICH).tables().get(0).request().maximumBytesBilled())
        .isEqualTo(100_000_000_000L);
  }

  @Test
  void whatPastingAndCurlDoToAFileIsNamed() {
    String yaml = "tables:\n  a:\n    table: x\n";

    assertRefused(yaml.replace("\n", ""), "--data-binary");
    assertRefused(("# Settings\n" + yaml).replace("\n", ""), "--data-binary");
    assertRefused(yaml.replace("  ", "\u00A0 "), "Line 2: Replace the no-break spaces");
    assertRefused(yaml.replace(": ", ":\u00A0"), "Line 3: Replace the no-break spaces");
    assertRefused("```yaml\n" + yaml + "```\n", "Remove the backticks");
  }

  @Test
  void whatWouldTakeTooMuchTimeOrMemoryIsRefused() {
    String many = ("a,".repeat(1000) + "\n ").repeat(500);

    assertRefused("x-a: [" + many + "]", "500,000 keys and values");
    assertRefused("tables:\n#" + "a".repeat(250_000), "Line 2: A line has at most 250,000");
    assertRefused("? x-" + "a".repeat(200_000) + "\n: [" + "a,".repeat(1000) + "]", "too large");
  }

  @Test
  void aFileFullOfErrorsListsTheFirstThousandAndUsesNoInvalidEntry() {
    String yaml =
        IntStream.range(0, 1200)
            .mapToObj("  t%s: {table: '${UNSET}'}\n"::formatted)
            .collect(Collectors.joining("", "tables:\n", "  t: {table: x}\n"));

    ConfigurationFile file = ConfigurationFile.mounted(yaml, Map.of());

    assertThat(file.problems().errors()).hasSize(1000);
    assertThat(file.tables()).map(ConfigurationFile.Entry::name).containsExactly("t");
  }

  @Property(seed = "1", tries = 5_000)
  void aDamagedFileEndsInSettingsOrAClearError(@ForAll Random random) throws IOException {
    anyBytesEndInSettingsOrAClearError(Damage.of(RICH, random));
  }

  @Property(seed = "1")
  void anyBytesEndInSettingsOrAClearError(@ForAll byte[] bytes) throws IOException {
    try {
      String text = SentBody.textOf(new ByteArrayInputStream(bytes));
      assertThat(ConfigurationFile.mounted(text, Map.of("A", "b")).problems().errors())
          .allSatisfy(error -> assertClear(error.message()));
    } catch (RefusedException refusal) {
      assertClear(refusal.detail());
    }
  }

  private static void assertClear(String message) {
    assertThat(message).endsWith(".").doesNotContain("Exception", "java.", "too large");
  }
}
