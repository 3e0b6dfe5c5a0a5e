package dev.lopper.table.web;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.support.web.JsonFailures;
import dev.lopper.support.web.StrictJson;
import dev.lopper.table.ColumnDdl;
import dev.lopper.table.ColumnSetting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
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
      return new ArrayList<>(entries(text).stream().map(ColumnDdl::column).toList());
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

  private static List<String> entries(String text) {
    List<String> entries =
        ColumnDdl.split(text)
            .flatMap(String::lines)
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
}
