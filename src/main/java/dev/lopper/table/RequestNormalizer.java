package dev.lopper.table;

import dev.lopper.schema.Column;
import dev.lopper.support.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives a request that was typed or pasted the form of a clean one. It judges nothing. */
final class RequestNormalizer {
  private static final Pattern QUOTED = Pattern.compile("`([^`]*)`|\"([^\"]*)\"");
  private static final Pattern NOT_NULL = Pattern.compile("(?is)(.*\\S)\\s+NOT\\s+NULL");
  private static final Pattern STRUCT = Pattern.compile("(?is)(ARRAY\\s*<\\s*)?STRUCT\\s*<(.*)>");
  private static final Pattern FIELD = Pattern.compile("(?s)(`[^`]*`|\\S*)(.*)");
  private static final int LONGEST_TYPE_NAME = 100;

  private RequestNormalizer() {}

  static TableRequest request(TableRequest typed) {
    SourceRef source = typed.source();
    TableRequest.Predicate predicate = typed.mergePredicate();
    return new TableRequest(
        Texts.orNull(typed.destination()),
        Texts.orNull(typed.dataset()),
        Texts.orNull(typed.table()),
        names(typed.primaryKey()),
        columns(typed.columns(), 1),
        source == null
            ? null
            : new SourceRef(
                Texts.orNull(source.name()),
                Texts.orNull(source.table()),
                Texts.orNull(source.topic()),
                source.backfill()),
        predicate == null
            ? null
            : new TableRequest.Predicate(
                predicate.enabled(),
                name(predicate.column()),
                predicate.granularity(),
                predicate.range(),
                predicate.stable()),
        typed.trustInserts(),
        typed.deletes(),
        Texts.orNull(typed.flushInterval()),
        typed.maximumBytesBilled(),
        names(typed.excludedColumns()),
        typed.newColumns(),
        typed.onTruncate(),
        typed.onSchemaChange(),
        names(typed.clustering()),
        Texts.orNull(typed.partitionExpiry()),
        typed.requirePartitionFilter(),
        typed.targetOnlyRows(),
        typed.confirm());
  }

  // No column's name can hold a backtick, a double quote or a comma.
  private static @Nullable String name(@Nullable String typed) {
    String name = Texts.orNull(typed);
    return name != null && QUOTED.matcher(name).matches()
        ? Texts.orNull(name.substring(1, name.length() - 1))
        : name;
  }

  private static List<@Nullable String> names(@Nullable List<@Nullable String> typed) {
    List<@Nullable String> names = new ArrayList<>();
    for (String entry : Objects.requireNonNullElse(typed, List.<@Nullable String>of())) {
      for (String part : Texts.orEmpty(entry).split(",", -1)) {
        Optional.ofNullable(name(part)).ifPresent(names::add);
      }
    }
    return names;
  }

  private static @Nullable List<@Nullable ColumnSetting> columns(
      @Nullable List<@Nullable ColumnSetting> typed, int depth) {
    if (typed == null || depth > ColumnRules.DEEPEST_NESTING) {
      return typed;
    }
    List<@Nullable ColumnSetting> columns = new ArrayList<>();
    typed.forEach(column -> columns.add(column == null ? null : column(column, depth)));
    return columns;
  }

  /** Also takes apart a type as DDL has it, such as {@code STRUCT<at DATE> NOT NULL}. */
  private static ColumnSetting column(ColumnSetting typed, int depth) {
    String type = Texts.orEmpty(typed.type());
    Column.Mode mode = typed.mode();
    List<@Nullable ColumnSetting> fields = typed.fields();
    Matcher notNull = NOT_NULL.matcher(type);
    if (mode != Column.Mode.NULLABLE && mode != Column.Mode.REPEATED && notNull.matches()) {
      type = notNull.group(1);
      mode = Column.Mode.REQUIRED;
    }
    Matcher struct = STRUCT.matcher(type);
    if (fields == null && struct.matches()) {
      String inner = struct.group(2).strip();
      if (struct.group(1) == null) {
        type = "STRUCT";
        fields = fields(inner);
      } else if (inner.endsWith(">")) {
        type = "ARRAY<STRUCT>";
        fields = fields(inner.substring(0, inner.length() - 1));
      }
    }
    return new ColumnSetting(
        name(typed.name()),
        Texts.orNull(spelled(type)),
        mode,
        typed.nullable(),
        columns(fields, depth + 1),
        typed.encoding(),
        typed.scale());
  }

  private static String spelled(String type) {
    return type.length() > LONGEST_TYPE_NAME
        ? type
        : type.toUpperCase(Locale.ROOT).replaceAll("\\s*([<>(),])\\s*", "$1");
  }

  /** Splits at the commas that are not part of a field's type or quoted name. */
  private static List<@Nullable ColumnSetting> fields(String list) {
    List<@Nullable ColumnSetting> fields = new ArrayList<>();
    int open = 0;
    int start = 0;
    boolean quoted = false;
    for (int i = 0; i < list.length(); i++) {
      char next = list.charAt(i);
      if (next == '`') {
        quoted = !quoted;
      } else if (!quoted && (next == '<' || next == '(')) {
        open++;
      } else if (!quoted && (next == '>' || next == ')')) {
        open--;
      } else if (!quoted && next == ',' && open == 0) {
        fields.add(field(list.substring(start, i)));
        start = i + 1;
      }
    }
    fields.add(field(list.substring(start)));
    return fields;
  }

  private static @Nullable ColumnSetting field(String text) {
    Matcher parts = FIELD.matcher(text.strip());
    return parts.matches() ? ColumnSetting.of(parts.group(1), parts.group(2)) : null;
  }
}
