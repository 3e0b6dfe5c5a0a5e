package dev.lopper.table.web;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.support.web.JsonFailures;
import dev.lopper.support.web.StrictJson;
import dev.lopper.table.ColumnSetting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Declared columns as text: {@code name TYPE} a line, as in DDL, or a JSON schema. */
final class ColumnText {
  // Lenient, because BigQuery's own schema files also hold descriptions and policy tags.
  private static final JsonMapper JSON =
      StrictJson.MAPPER
          .rebuild()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();
  private static final Pattern NAME_AND_TYPE =
      Pattern.compile("(?:`([^`]*)`|([^\\s:]+))[\\s:]*(.*)", Pattern.DOTALL);
  private static final Pattern NOT_NULL = Pattern.compile("(?i)(?:^|\\s)NOT\\s+NULL$");

  private ColumnText() {}

  /** Uses lines wherever reading them gives the same columns back. */
  static String write(List<ColumnSetting> columns) {
    String lines = columns.stream().map(ColumnText::line).collect(Collectors.joining("\n"));
    return read(lines).equals(columns)
        ? lines
        : columns.stream()
            .map(JSON::writeValueAsString)
            .collect(Collectors.joining(",\n ", "[", "]"));
  }

  static List<@Nullable ColumnSetting> read(String typed) {
    String text = Texts.orEmpty(typed.replace('\u00A0', ' '));
    if (!text.startsWith("[")) {
      return new ArrayList<>(entries(text).stream().map(ColumnText::column).toList());
    }
    try {
      return Arrays.asList(JSON.readValue(text, ColumnSetting[].class));
    } catch (StreamConstraintsException e) {
      throw RefusedException.invalid("columns", JsonFailures.explain(e).detail());
    } catch (JacksonException e) {
      String where = e.getLocation() == null ? "" : " on line " + e.getLocation().getLineNr();
      throw RefusedException.invalid(
          "columns",
          "The JSON"
              + where
              + " is not a list of columns like {\"name\": \"id\", \"type\": \"INT64\"}.");
    }
  }

  private static String line(ColumnSetting column) {
    String name = Texts.orEmpty(column.name());
    return (name.matches("\\w+") ? name : "`" + name + "`")
        + (column.type() == null ? "" : " " + column.type())
        + (column.mode() == Column.Mode.REQUIRED ? " NOT NULL" : "");
  }

  /** Splits at line ends, and at the commas that are not part of a type or a quoted name. */
  private static List<String> entries(String text) {
    StringBuilder lines = new StringBuilder(text);
    int depth = 0;
    boolean quoted = false;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next == '`') {
        quoted = !quoted;
      } else if (!quoted && (next == '(' || next == '<')) {
        depth++;
      } else if (!quoted && (next == ')' || next == '>')) {
        depth--;
      } else if (!quoted && next == ',' && depth <= 0) {
        lines.setCharAt(i, '\n');
      }
    }
    List<String> entries =
        lines
            .toString()
            .lines()
            .map(Texts::orEmpty)
            .filter(line -> !line.isEmpty())
            .limit(Columns.MOST + 1)
            .toList();
    if (entries.size() > Columns.MOST) {
      throw RefusedException.invalid(
          "columns", String.format(Locale.ROOT, "A table has at most %,d columns.", Columns.MOST));
    }
    return entries;
  }

  private static ColumnSetting column(String entry) {
    Matcher parts = NAME_AND_TYPE.matcher(entry);
    if (!parts.matches()) {
      return ColumnSetting.of(entry, "");
    }
    Matcher notNull = NOT_NULL.matcher(parts.group(3));
    Column.Mode mode = notNull.find() ? Column.Mode.REQUIRED : null;
    return new ColumnSetting(
        Objects.toString(parts.group(1), parts.group(2)),
        Texts.orNull(notNull.replaceFirst("")),
        mode,
        null,
        null,
        null,
        null);
  }
}
