package dev.lopper.inbox;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Encoding;
import dev.lopper.schema.JsonText;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import dev.lopper.table.ColumnSetting;
import dev.lopper.table.TableSettings;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Writes a change in the form in which it could be fixed and pushed again. */
public final class ChangeJson {
  /** Debezium's placeholder for an unchanged TOAST value. */
  public static final String WITHHELD = "__debezium_unavailable_value";

  private ChangeJson() {}

  public static String of(Change change, TableSettings settings) {
    Op op = change.op() == Op.MOVE_IN ? Op.UPDATE : change.op();
    return JsonText.write(
        out -> {
          out.writeStartObject();
          out.writeStringProperty("op", op.name().toLowerCase(Locale.ROOT));
          image(out, "before", change.before(), settings);
          image(out, "after", change.after(), settings);
          out.writeEndObject();
        });
  }

  private static void image(
      JsonGenerator out, String name, @Nullable Row row, TableSettings settings) {
    if (row == null) {
      return;
    }
    out.writeObjectPropertyStart(name);
    for (int i = 0; i < row.columns().size(); i++) {
      Column column = row.columns().get(i);
      if (settings.excludes(column)) {
        continue;
      }
      if (row.get(i) == Value.WITHHELD) {
        out.writeStringProperty(column.name(), WITHHELD);
      } else if (row.get(i).known()) {
        out.writeName(column.name());
        Values.write(out, asPushed(column, settings.declared(column)), row.get(i));
      }
    }
    out.writeEndObject();
  }

  /** The column with a type whose written form a push reads back as the same value. */
  private static Column asPushed(Column column, Optional<ColumnSetting> declared) {
    return declared
        .map(
            setting ->
                new Column(
                    column.name(),
                    pushedType(column.type(), setting.encoding()),
                    column.mode(),
                    column.fields().stream()
                        .map(field -> asPushed(field, setting.declared(field)))
                        .toList(),
                    column.traits()))
        .orElse(column);
  }

  private static Type pushedType(Type type, @Nullable Encoding encoding) {
    if (encoding == null || !encoding.suits(type)) {
      return type;
    }
    return switch (encoding) {
      // As a bare number: in quotes, its digits could pass for base64.
      case BASE64_DECIMAL -> Type.JSON;
      case JSON_TEXT -> Type.STRING;
      case EPOCH_DAYS, EPOCH_SECONDS, EPOCH_MILLIS, EPOCH_MICROS, EPOCH_NANOS -> type;
    };
  }
}
