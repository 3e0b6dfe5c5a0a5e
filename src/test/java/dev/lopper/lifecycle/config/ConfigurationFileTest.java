package dev.lopper.lifecycle.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.source.SourceRequest;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.table.TableRequest;
import dev.lopper.testing.Programs;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ConfigurationFileTest {
  @TempDir Path folder;

  private static String withPassword(String password) {
    return "sources:\n  shop:\n    type: postgres\n    password: " + password + "\n";
  }

  private static SourceRequest source(ConfigurationFile file) {
    return file.sources().get(0).request();
  }

  @Test
  void aFileOfALaterFormatIsRefusedForThatReasonAlone() {
    assertThat(ConfigurationFile.uploaded("format: 1\n" + withPassword("a")).sources()).hasSize(1);
    assertThatThrownBy(() -> ConfigurationFile.uploaded("format: 2\npipelines: {}\n"))
        .hasMessage("This Lopper reads format 1. A file of a later one needs a newer Lopper.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"no", "on", "y", "007", "0x1F", "1e3", "1_000", "2026-01-31", "True"})
  void whatLooksLikeAnotherTypeStaysAName(String name) {
    String yaml = "tables:\n  @:\n    dataset: @\n    primaryKey: [@]\n".replace("@", name);
    var table = ConfigurationFile.uploaded(yaml).tables().get(0);
    assertThat(List.of(table.name(), table.request().dataset())).containsOnly(name);
    assertThat(table.request().primaryKey()).containsExactly(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "no",
        "N",
        "null",
        "~",
        "007",
        "1e3",
        "12:30",
        "2026-01-31",
        "",
        " a",
        "a: b",
        "a #b",
        "*a",
        "<<",
        "größe",
        "😀",
        "two\nlines",
        " indented\nlines\n",
        "a\tb",
        "a\r\nb",
        "\u0007\u0085"
      })
  void anyTextThatIsWrittenIsReadBackTheSame(String text) {
    Map<String, Object> values = Map.of(text, List.of(text, Map.of("k", text)), "value", text);
    JsonNode tree = JsonMapper.shared().valueToTree(values);
    String yaml = YamlText.of(tree);
    assertThat(new YamlTree(yaml).root()).isEqualTo(tree);
    assertThat(new Yaml().<Object>load(yaml)).isEqualTo(values);
  }

  @ParameterizedTest
  @CsvSource({"UTF-8,true", "UTF-16LE,true", "UTF-16BE,true", "UTF-16LE,false"})
  void aFileFromWindowsIsRead(Charset charset, boolean marked) throws IOException {
    String text = (marked ? "\uFEFF" : "") + "---\n" + withPassword("größe") + "---\n";
    Path file = Files.writeString(folder.resolve("a.yaml"), text.replace("\n", "\r\n"), charset);
    assertThat(source(StartupFile.read(file, Map.of())).password()).isEqualTo("größe");
  }

  @Test
  void tablesShareSettingsThroughAnchors() {
    String yaml =
        """
        x-usual: &usual {dataset: shop, flushInterval: PT1M, trustInserts: false}
        tables:
          orders:
            flushInterval: PT9M
            <<: *usual
            maximumBytesBilled: 9007199254740993
        """;
    TableRequest orders = ConfigurationFile.uploaded(yaml).tables().get(0).request();
    assertThat(orders.dataset()).isEqualTo("shop");
    assertThat(orders.flushInterval()).isEqualTo("PT9M");
    assertThat(orders.trustInserts()).isFalse();
    assertThat(orders.maximumBytesBilled()).isEqualTo(9007199254740993L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          tables:/→orders: {}                  | Line 2, column 1: YAML is indented with spaces
          tables:→{}                           | Line 1, column 8: YAML is indented with spaces
          tables:/  a: {}/  b: {}/  a: {}      | Line 4: 'a' is also on line 2
          tables:/  a:/    table: x/   y: z    | Line 4, column 4: This is not valid YAML
          tables: {}/---/sources: {}           | Line 3: A second document
          tables:/  - name: a                  | Line 1: Under 'tables', give each name as a key
          sources: {}/tabels: {}               | Line 2: 'tabels' is not a section
          just words                           | This is not a configuration
          ` # nothing`                         | The file is empty
          tables: &a {b: *a}                   | too large
          tables: &a {<<: *a}                  | too large
          tables: {a: !!java.io.File x}        | Line 1
          tables: {a: {table: "\\0"}}          | Line 1: Names and settings cannot hold a NUL
          """)
  void whatCannotBeReadIsRefusedWithItsLine(String lines, String message) {
    String yaml = lines.replace('/', '\n').replace('→', '\t');
    assertThatThrownBy(() -> ConfigurationFile.uploaded(yaml))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aliasesThatMultiplyAreRefused() {
    StringBuilder yaml = new StringBuilder("x-0: &a0 [x]\n");
    for (int i = 1; i < 30; i++) {
      yaml.append("x-%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
    }
    assertThatThrownBy(() -> ConfigurationFile.uploaded(yaml.toString()))
        .hasMessageContaining("too large");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"*hunter2", "&hunter2", "!hunter2", "@hunter2", "a: hunter2", "\"hunter2"})
  void aPasswordThatNeedsQuotesIsRefusedAndNotRepeated(String password) {
    assertThatThrownBy(() -> ConfigurationFile.uploaded(withPassword(password)))
        .hasMessageContaining("quotes")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void eachEntryThatDoesNotFitIsNamedByPathAndLine() {
    String yaml =
        """
        tables:
          a:
            mergePredicate:
              enabled: maybe
          b:
            columns:
              - {name: id, typ: INT64}
          c d: {}
          e:
          sound: {table: x}
        """;
    ConfigurationFile file = ConfigurationFile.uploaded(yaml);
    assertThat(file.problems().errors())
        .map(error -> error.field() + " " + error.message().substring(0, 6))
        .containsExactly(
            "tables.a.mergePredicate.enabled Line 4",
            "tables.b.columns[0].typ Line 7",
            "tables.c d Line 8",
            "tables.e Line 9");
    assertThat(file.tables()).map(ConfigurationFile.Entry::name).containsExactly("sound");
  }

  @Test
  void aVariableStaysOneValueWhateverItHolds() {
    String awkward = "a\n    user: $1 \\ ${B} #";
    SourceRequest shop =
        source(ConfigurationFile.mounted(withPassword("<${A}$${B}$"), Map.of("A", awkward)));
    assertThat(shop.password()).isEqualTo("<" + awkward + "${B}$");
    assertThat(shop.user()).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "${UNSET},UNSET is not set",
    "${EMPTY},is empty",
    "${BLANK},is empty",
    "${A:-b},Write a reference as"
  })
  void aReferenceWithoutAValueStopsTheStart(String password, String message) throws IOException {
    Path file = Files.writeString(folder.resolve("a.yaml"), withPassword(password));
    assertThatThrownBy(() -> StartupFile.read(file, Map.of("EMPTY", "", "BLANK", "\n")))
        .hasMessageContainingAll("LOPPER_CONFIG_FILE", "Line 4", "sources.shop.password", message);
  }

  @Test
  void aMissingFileStopsTheStart() {
    assertThatThrownBy(() -> StartupFile.read(folder.resolve("none.yaml"), Map.of()))
        .hasMessageContainingAll("LOPPER_CONFIG_FILE", "none.yaml", "missing");
  }

  @Test
  void anUploadedFileCannotReadTheEnvironment() {
    ConfigurationFile file = ConfigurationFile.uploaded(withPassword("${PATH}"));
    assertThat(source(file).password()).isNull();
    assertThat(file.problems().warnings())
        .map(FieldProblem::field)
        .containsExactly("sources.shop.password");
  }

  @Test
  void anyOtherReferenceInAnUploadedFileIsRefusedAndNotSavedAsText() {
    ConfigurationFile file =
        ConfigurationFile.uploaded(withPassword("a-${PATH}\n    user: ${PATH}"));
    assertThat(file.problems().errors())
        .map(FieldProblem::field)
        .containsExactly("sources.shop.password", "sources.shop.user");
  }

  @Test
  void whatTheChartMountsIsReadAsItWasGiven() throws IOException {
    Path values =
        Files.writeString(
            folder.resolve("values.yaml"),
            """
            configuration:
              tables:
                orders: {primaryKey: ["y"], maximumBytesBilled: 100000000000, trustInserts: false}
            """);
    ProcessBuilder helm =
        new ProcessBuilder(Programs.require("helm").toString(), "template", "lopper", "helm");
    helm.command().addAll(List.of("-f", "helm/ci/everything.yaml", "-f", values.toString()));
    helm.command().addAll(List.of("--show-only", "templates/configmap.yaml"));
    helm.environment().put("KUBECONFIG", folder.resolve("no-cluster").toString());
    Map<String, Map<String, String>> configMap =
        new Yaml().load(Programs.run(helm).expectSuccess());
    Path mounted =
        Files.writeString(
            folder.resolve("a.yaml"), configMap.get("data").get("configuration.yaml"));

    ConfigurationFile file = StartupFile.read(mounted, Map.of("SHOP_PASSWORD", "secret"));
    assertThat(source(file))
        .isEqualTo(SourceRequest.postgres("shop-db", 5432, "shop", "lopper", "secret"));
    TableRequest orders = file.tables().get(0).request();
    assertThat(orders.primaryKey()).containsExactly("y");
    assertThat(orders.maximumBytesBilled()).isEqualTo(100_000_000_000L);
    assertThat(orders.trustInserts()).isFalse();
  }
}
