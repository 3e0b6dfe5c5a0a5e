package dev.lopper.table;

import dev.lopper.schema.Column;
import dev.lopper.support.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses columns as DDL writes them. {@link ColumnRules} decides whether they are valid. */
public final class ColumnDdl {
  private static final Pattern NAME_AND_TYPE =
      Pattern.compile("(?s)(?:`([^`]*)`|([^\\s:]+))[\\s:]*(.*)");
  private static final Pattern NOT_NULL = Pattern.compile("(?i)(?:^|\\s)NOT\\s+NULL$");
  private static final Pattern STRUCT =
      Pattern.compile("(?is)STRUCT\\s*<(.*)>|ARRAY\\s*<\\s*STRUCT\\s*<(.*)>\\s*>");
  private static final int LONGEST_TYPE_NAME = 100;

  private ColumnDdl() {}

  /** Splits at the commas that are not part of a type or a quoted name. */
  public static Stream<String> split(String list) {
    return IntStream.iterate(0, start -> start <= list.length(), start -> end(list, start) + 1)
        .mapToObj(start -> list.substring(start, end(list, start)));
  }

  private static int end(String list, int start) {
    int depth = 0;
    boolean quoted = false;
    for (int i = start; i < list.length(); i++) {
      char next = list.charAt(i);
      if (next == '`') {
        quoted = !quoted;
      } else if (!quoted && (next == '(' || next == '<')) {
        depth++;
      } else if (!quoted && (next == ')' || next == '>')) {
        depth--;
      } else if (!quoted && next == ',' && depth <= 0) {
        return i;
      }
    }
    return list.length();
  }

  /** Reads {@code name TYPE} or {@code name:TYPE}, either of which may end in NOT NULL. */
  public static ColumnSetting column(String entry) {
    Matcher parts = NAME_AND_TYPE.matcher(entry.strip());
    return parts.matches()
        ? withNotNullAsMode(
            ColumnSetting.of(Objects.toString(parts.group(1), parts.group(2)), parts.group(3)))
        : ColumnSetting.of(entry, "");
  }

  /** Takes one level of a type such as {@code STRUCT<at DATE> NOT NULL} apart. */
  static ColumnSetting expand(ColumnSetting typed) {
    ColumnSetting column = withNotNullAsMode(typed);
    String type = Texts.orEmpty(column.type());
    Matcher struct = STRUCT.matcher(type);
    if (column.fields() == null && struct.matches()) {
      List<@Nullable ColumnSetting> fields = new ArrayList<>();
      split(Objects.toString(struct.group(1), struct.group(2)))
          .forEach(field -> fields.add(column(field)));
      return column.retyped(
          struct.group(1) == null ? "ARRAY<STRUCT>" : "STRUCT", column.mode(), fields);
    }
    return column.retyped(canonical(type), column.mode(), column.fields());
  }

  // Beside a mode that contradicts it, NOT NULL stays in the type, which is then refused.
  private static ColumnSetting withNotNullAsMode(ColumnSetting column) {
    String type = Texts.orEmpty(column.type());
    Matcher notNull = NOT_NULL.matcher(type);
    return (column.mode() == null || column.mode() == Column.Mode.REQUIRED) && notNull.find()
        ? column.retyped(notNull.replaceFirst(""), Column.Mode.REQUIRED, column.fields())
        : column.retyped(type, column.mode(), column.fields());
  }

  private static String canonical(String type) {
    return type.length() > LONGEST_TYPE_NAME
        ? type
        : type.toUpperCase(Locale.ROOT).replaceAll("\\s*([<>(),])\\s*", "$1");
  }
}
