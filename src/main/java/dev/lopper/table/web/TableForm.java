package dev.lopper.table.web;

import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.table.ColumnSetting;
import dev.lopper.table.Hashing;
import dev.lopper.table.LiveViewSetting;
import dev.lopper.table.MergePredicate;
import dev.lopper.table.SettingsBuilder;
import dev.lopper.table.SourceRef;
import dev.lopper.table.TableRequest;
import dev.lopper.table.TableSettings;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * All of a table's settings as text, under the names that the API gives them. A page lays what was
 * typed over the saved settings, so those that it does not show stay as they are.
 */
public final class TableForm {
  public static final TableForm EMPTY =
      new TableForm(Map.of(), Map.of(), MissingNode.getInstance());
  public static final String ENABLED = "mergePredicate.enabled";
  public static final String COLUMN = "mergePredicate.column";
  public static final String GRANULARITY = "mergePredicate.granularity";

  private static final String RANGE = "mergePredicate.range";
  private static final Pattern RANGE_PARTS =
      Pattern.compile("(-?\\d+)[,\\s]+(-?\\d+)[,\\s]+(\\d+)");

  /** What a form asks for, apart from the fields that could not be read. */
  public record Reading(TableRequest request, List<FieldProblem> problems) {}

  private final Map<String, String> fields;
  private final Map<String, String> savedFields;
  private final JsonNode saved;

  private TableForm(Map<String, String> fields, Map<String, String> savedFields, JsonNode saved) {
    this.fields = Map.copyOf(fields);
    this.savedFields = savedFields;
    this.saved = saved;
  }

  public static TableForm of(TableSettings settings) {
    Long cap = settings.maximumBytesBilled();
    Duration expiry = settings.partitionExpiry();
    LiveViewSetting view = settings.liveView();
    JsonNode saved = JsonMapper.shared().valueToTree(settings.toRequest());
    TableForm form =
        EMPTY
            .withJson("", saved)
            .with("columns", ColumnText.write(settings.columns()))
            .with(settings.mergePredicate())
            .with(
                "hashing.version", settings.hashing() == null ? null : settings.hashing().version())
            .with("flushInterval", Amounts.write(settings.flushInterval()))
            .with(
                "liveView.mergeInterval", view == null ? null : Amounts.write(view.mergeInterval()))
            .with("maximumBytesBilled", cap == null ? null : Amounts.writeBytes(cap))
            .with("partitionExpiry", expiry == null ? null : Amounts.write(expiry));
    return new TableForm(form.fields, form.fields, saved);
  }

  private TableForm withJson(String prefix, JsonNode object) {
    TableForm form = this;
    for (Map.Entry<String, JsonNode> property : object.properties()) {
      String field = prefix + property.getKey();
      JsonNode value = property.getValue();
      if (value.isObject()) {
        form = form.withJson(field + ".", value);
      } else if (value.isArray()) {
        form =
            form.with(
                field,
                String.join(", ", value.valueStream().map(item -> item.asString("")).toList()));
      } else {
        form = form.with(field, value.asString());
      }
    }
    return form;
  }

  public TableForm with(MergePredicate predicate) {
    IntegerRange range = predicate.range();
    return with(ENABLED, predicate.enabled())
        .with(COLUMN, predicate.column())
        .with(GRANULARITY, predicate.granularity())
        .with(
            RANGE,
            range == null ? null : range.start() + ", " + range.end() + ", " + range.interval())
        .with("mergePredicate.stable", predicate.stable());
  }

  public TableForm with(String field, @Nullable Object value) {
    Map<String, String> changed = new HashMap<>(fields);
    changed.put(field, Objects.toString(value, ""));
    return new TableForm(changed, savedFields, saved);
  }

  /**
   * Lays posted fields over these. A switch that is off posts nothing, so each has a marker of the
   * same name after {@code _}. Several values of one name become a list.
   */
  public TableForm typed(Map<String, List<String>> posted) {
    Map<String, String> changed = new HashMap<>(fields);
    posted.forEach(
        (field, values) -> {
          if (!field.startsWith("_")) {
            changed.put(field, String.join(", ", values));
          } else if (!posted.containsKey(field.substring(1))) {
            changed.put(field.substring(1), "false");
          }
        });
    return new TableForm(changed, savedFields, saved);
  }

  public String get(String field) {
    return Texts.orEmpty(fields.get(field));
  }

  /** Whether this field, or one within it, differs from what is saved. */
  public boolean edited(String field) {
    return fields.keySet().stream()
        .filter(key -> key.equals(field) || key.startsWith(field + "."))
        .anyMatch(key -> !get(key).equals(Texts.orEmpty(savedFields.get(key))));
  }

  public boolean on(String field) {
    return get(field).equals("true");
  }

  public List<String> list(String field) {
    return Arrays.stream(get(field).split(",", -1))
        .map(Texts::orEmpty)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  public List<@Nullable ColumnSetting> columns() {
    return ColumnText.read(get("columns"));
  }

  public @Nullable SourceRef source() {
    return get("source.name").isEmpty()
        ? null
        : new SourceRef(
            text("source.name"),
            text("source.table"),
            text("source.topic"),
            flag("source.backfill"));
  }

  /** Refuses text that is no value of its field. The validator checks the rest. */
  public TableRequest toRequest() {
    Reading reading = read();
    if (!reading.problems().isEmpty()) {
      throw RefusedException.invalid(reading.problems());
    }
    return reading.request();
  }

  public Reading read() {
    SettingsBuilder request = SettingsBuilder.empty();
    List<FieldProblem> problems = new ArrayList<>();
    for (RecordComponent setting : TableRequest.class.getRecordComponents()) {
      String field = setting.getName();
      try {
        request.with(field, read(field, setting.getType()));
      } catch (RefusedException unreadable) {
        problems.addAll(unreadable.problems());
        request.with(field, savedValue(field));
      }
    }
    return new Reading(request.toRequest(), problems);
  }

  private @Nullable Object read(String field, Class<?> type) {
    return switch (field) {
      case "columns" -> columns();
      case "source" -> source();
      case "hashing" ->
          new Hashing.Request(
              new ArrayList<>(list("hashing.columns")), fields.get("hashing.secret"));

      case "clustering", "includedColumns" -> list(field).isEmpty() ? null : list(field);
      case "maximumBytesBilled" -> bytes(field);
      case "mergePredicate" ->
          new TableRequest.Predicate(
              flag(ENABLED),
              text(COLUMN),
              choice(GRANULARITY, Granularity.class),
              range(),
              flag("mergePredicate.stable"));
      default -> {
        if (!edited(field)) {
          yield savedValue(field);
        }
        if (type.isRecord()) {
          yield group(field, type);
        }
        if (type.isEnum()) {
          yield choice(field, type);
        }
        if (type == List.class) {
          yield list(field);
        }
        yield type == Boolean.class ? flag(field) : text(field);
      }
    };
  }

  private @Nullable JsonNode savedValue(String field) {
    JsonNode value = saved.at("/" + field.replace('.', '/'));
    return value.isMissingNode() ? null : value;
  }

  /** A setting that has fields of its own is unset once they are all empty. */
  private @Nullable Map<String, Object> group(String field, Class<?> type) {
    Map<String, Object> values = new HashMap<>();
    for (RecordComponent part : type.getRecordComponents()) {
      Object value = read(field + "." + part.getName(), part.getType());
      if (value != null && !value.equals(List.of())) {
        values.put(part.getName(), value);
      }
    }
    return values.isEmpty() ? null : values;
  }

  /** The same refusal, with each problem of one column put on the field that holds them all. */
  public static RefusedException byField(RefusedException refusal) {
    return refusal.problems().isEmpty()
        ? refusal
        : RefusedException.invalid(
            refusal.problems().stream()
                .map(each -> new FieldProblem(each.field().split("\\[", 2)[0], each.message()))
                .toList());
  }

  private @Nullable String text(String field) {
    return Texts.orNull(fields.get(field));
  }

  private @Nullable Boolean flag(String field) {
    return get(field).isEmpty() ? null : on(field);
  }

  private <E> @Nullable E choice(String field, Class<E> type) {
    return get(field).isEmpty()
        ? null
        : Arrays.stream(type.getEnumConstants())
            .filter(constant -> constant.toString().equalsIgnoreCase(get(field)))
            .findFirst()
            .orElseThrow(() -> RefusedException.invalid(field, "Choose one of the options."));
  }

  private @Nullable Long bytes(String field) {
    return get(field).isEmpty()
        ? null
        : Amounts.readBytes(get(field))
            .orElseThrow(
                () ->
                    RefusedException.invalid(
                        field, "Write a size like 500 MiB or 1.5 GB, without a comma."));
  }

  private TableRequest.@Nullable Range range() {
    if (get(RANGE).isEmpty()) {
      return null;
    }
    Matcher parts = RANGE_PARTS.matcher(get(RANGE));
    try {
      if (parts.matches()) {
        return new TableRequest.Range(
            Long.valueOf(parts.group(1)),
            Long.valueOf(parts.group(2)),
            Long.valueOf(parts.group(3)));
      }
    } catch (NumberFormatException e) {
      throw RefusedException.invalid(RANGE, "A range's numbers must fit an INT64.");
    }
    throw RefusedException.invalid(
        RANGE, "Write the start, end and interval, like 0, 1000000, 1000.");
  }
}
