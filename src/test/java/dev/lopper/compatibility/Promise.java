package dev.lopper.compatibility;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.util.DigestUtils;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** Something that users rely on: how it stands in this checkout, and what would break it. */
enum Promise {
  OPENAPI,
  VARIABLES,
  CHART_VALUES,
  CHART_SCHEMA,
  MIGRATIONS,
  STORED_JSON;

  /** {@link OpenApiIT} holds it equal to the document that is served. */
  static final Path API_DOCUMENT = Path.of("docs", "openapi.json");

  String file() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-') + ".json";
  }

  JsonNode now() throws IOException {
    return switch (this) {
      case OPENAPI -> JsonFiles.read(API_DOCUMENT);
      case VARIABLES -> JsonFiles.of(Variables.withDefaults());
      case CHART_VALUES -> JsonFiles.of(new Yaml().load(Files.readString(chart("values.yaml"))));
      case CHART_SCHEMA -> JsonFiles.read(chart("values.schema.json"));
      case MIGRATIONS -> JsonFiles.of(checksums(Path.of("db", "migration")));
      case STORED_JSON -> StoredTypes.schemas();
    };
  }

  List<String> breaks(JsonNode released, JsonNode now) {
    return switch (this) {
      case OPENAPI -> ApiBreaks.between(released, now);
      case VARIABLES, CHART_VALUES, MIGRATIONS -> lostOrChanged("", released, now);
      case CHART_SCHEMA -> SchemaBreaks.ofInput(released, now).between("values", released, now);
      case STORED_JSON -> StoredTypes.breaks(StoredTypes.withoutHints(released), now);
    };
  }

  private static Path chart(String file) {
    return Path.of("helm", file);
  }

  private static Map<String, String> checksums(Path folder) throws IOException {
    Map<String, String> checksums = new TreeMap<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        // Git may have changed the ends of lines, which Flyway passes over too.
        byte[] text = Files.readString(file).replace("\r", "").getBytes(StandardCharsets.UTF_8);
        checksums.put(file.getFileName().toString(), DigestUtils.md5DigestAsHex(text));
      }
    }
    return checksums;
  }

  private static List<String> lostOrChanged(String where, JsonNode released, JsonNode now) {
    if (now.isMissingNode()) {
      return List.of(where + " is gone");
    }
    if (!released.isObject() || !now.isObject()) {
      return released.equals(now)
          ? List.of()
          : List.of(where + " was " + released + ", and is " + now);
    }
    List<String> breaks = new ArrayList<>();
    String prefix = where.isEmpty() ? "" : where + ".";
    released.forEachEntry(
        (name, value) -> breaks.addAll(lostOrChanged(prefix + name, value, now.path(name))));
    return breaks;
  }
}
