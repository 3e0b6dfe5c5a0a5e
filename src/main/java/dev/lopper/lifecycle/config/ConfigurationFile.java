package dev.lopper.lifecycle.config;

import dev.lopper.bigquery.DestinationRequest;
import dev.lopper.source.SourceRequest;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.Names;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.JsonFailures;
import dev.lopper.support.web.StrictJson;
import dev.lopper.table.TableRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** A file, read into the requests that the API takes. Nothing here looks at what is stored. */
public final class ConfigurationFile {
  /** The version that an export states. A file that states none has the first. */
  static final int FORMAT = 1;

  /** One destination, source or table; {@code written} has what its request ignores, too. */
  record Entry<R>(Section section, String name, R request, JsonNode written) {
    String path() {
      return section.path(name);
    }

    @Override
    public String toString() {
      return path();
    }
  }

  private final JsonNode root;
  private final ConfigurationProblems problems;
  private final List<Entry<DestinationRequest>> destinations;
  private final List<Entry<SourceRequest>> sources;
  private final List<Entry<TableRequest>> tables;

  private ConfigurationFile(String text, @Nullable Map<String, String> environment) {
    YamlTree yaml = new YamlTree(text);
    root = yaml.root();
    problems = new ConfigurationProblems(yaml);
    checkSections(root, problems);
    VariableReferences references = new VariableReferences(environment, problems);
    destinations = read(Section.DESTINATION, DestinationRequest.class, references);
    sources = read(Section.SOURCE, SourceRequest.class, references);
    tables = read(Section.TABLE, TableRequest.class, references);
  }

  /**
   * A file that a user sent. Throws a {@link RefusedException} if it is not YAML with the right
   * sections.
   */
  public static ConfigurationFile uploaded(String text) {
    return new ConfigurationFile(text, null);
  }

  /** The operator's own file, which may refer to the environment. */
  static ConfigurationFile mounted(String text, Map<String, String> environment) {
    return new ConfigurationFile(text, environment);
  }

  List<Entry<DestinationRequest>> destinations() {
    return destinations;
  }

  List<Entry<SourceRequest>> sources() {
    return sources;
  }

  List<Entry<TableRequest>> tables() {
    return tables;
  }

  /** What was found in reading it. An entry that could not be read is in none of the lists. */
  ConfigurationProblems problems() {
    return problems.copy();
  }

  /** Whether the file has the section, and not this name in it. */
  boolean omits(Section section, String name) {
    return root.path(section.key()).isObject() && !root.path(section.key()).has(name);
  }

  private static void checkSections(JsonNode root, ConfigurationProblems problems) {
    String sections = "The sections are destinations, sources and tables.";
    if (!root.isObject()) {
      throw RefusedException.invalid("", "This is not a configuration. " + sections);
    }
    if (root.hasNonNull("format") && root.get("format").asInt(0) != FORMAT) {
      throw RefusedException.invalid(
          "format",
          "This Lopper reads format " + FORMAT + ". A file of a later one needs a newer Lopper.");
    }
    root.forEachEntry(
        (key, value) -> {
          if (Arrays.stream(Section.values()).anyMatch(section -> section.key().equals(key))) {
            if (!value.isObject() && !value.isNull()) {
              problems.error(key, "Under '" + key + "', give each name as a key, with no '-'.");
            }
          } else if (!key.startsWith("x-") && !key.equals("format")) {
            problems.error(key, "'" + key + "' is not a section. " + sections);
          }
        });
    List<FieldProblem> errors = problems.errors();
    if (!errors.isEmpty()) {
      throw RefusedException.invalid(errors);
    }
  }

  private <R> List<Entry<R>> read(Section section, Class<R> type, VariableReferences references) {
    List<Entry<R>> entries = new ArrayList<>();
    for (Map.Entry<String, JsonNode> member : root.path(section.key()).properties()) {
      String path = section.path(member.getKey());
      try {
        String name = Names.check(member.getKey());
        JsonNode written = references.in(member.getValue(), path);
        if (!written.isObject()) {
          problems.error(path, "Give the " + section.word() + "'s settings, indented below it.");
        } else if (!problems.anyErrorIn(path)) {
          entries.add(
              new Entry<>(section, name, StrictJson.MAPPER.treeToValue(written, type), written));
        }
      } catch (JacksonException unreadable) {
        problems.refused(path, JsonFailures.explain(unreadable));
      } catch (RefusedException badName) {
        problems.error(path, badName.detail());
      }
    }
    return List.copyOf(entries);
  }
}
