package dev.lopper.bigquery;

import dev.lopper.bigquery.sql.Staging;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Interval;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.BiFunction;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;

/** Encodes rows as lines of JSON. It ends with a newline even if there are none. */
public final class JsonLines {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .rootValueSeparator("\n")
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .build();

  private JsonLines() {}

  public static void write(Iterable<Row> rows, OutputStream target) throws IOException {
    write(rows, target, (column, value) -> value);
  }

  /** A load takes an INTERVAL only in ISO 8601. It takes no RANGE, which {@link Staging} splits. */
  static void writeForLoad(Iterable<Row> rows, OutputStream target) throws IOException {
    write(
        rows,
        target,
        (column, value) ->
            Values.replace(
                column,
                value,
                Type.INTERVAL,
                (field, text) -> new Value.Scalar(Interval.parse(text).isoText())));
  }

  private static void write(
      Iterable<Row> rows, OutputStream target, BiFunction<Column, Value, Value> form)
      throws IOException {
    try (JsonGenerator out = JSON.createGenerator(ObjectWriteContext.empty(), target)) {
      for (Row row : rows) {
        out.writeStartObject();
        for (int i = 0; i < row.columns().size(); i++) {
          if (!(row.get(i) instanceof Value.Absent)) {
            Column column = row.columns().get(i);
            out.writeName(column.name());
            Values.write(out, column, form.apply(column, row.get(i)));
          }
        }
        out.writeEndObject();
      }
    } catch (JacksonIOException e) {
      throw e.getCause();
    }
    target.write('\n');
  }
}
