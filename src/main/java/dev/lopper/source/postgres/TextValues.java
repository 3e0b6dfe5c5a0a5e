package dev.lopper.source.postgres;

import dev.lopper.change.ColumnHasher;
import dev.lopper.schema.Adjuster;
import dev.lopper.schema.Column;
import dev.lopper.schema.Scalars;
import dev.lopper.schema.TimeRange;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import dev.lopper.support.Texts;
import java.util.Base64;
import java.util.HexFormat;

/** Turns PostgreSQL's text of a value into a value of a BigQuery column, and a key's back. */
final class TextValues {
  static final String UTC = "+00";

  private TextValues() {}

  /** Throws {@link dev.lopper.schema.BadValueException} unless the column can hold the value. */
  static Value read(PgType from, Column to, String text, Adjuster adjuster) {
    String plain = PlainValues.canonical(from, to, text);
    if (plain != null) {
      return new Value.Scalar(plain);
    }
    if (from.array() && to.repeated()) {
      return new Value.Items(
          ArrayText.elements(text, from).stream()
              .<Value>map(
                  element -> Scalars.parse(to, respell(from.kind(), to.type(), element), adjuster))
              .toList());
    }
    String spelled = spell(from, to, text);
    return to.repeated()
        ? Values.convert(new Value.Scalar(spelled), Column.of(to.name(), Type.STRING), to)
        : Scalars.parse(to, spelled, adjuster);
  }

  /** The same for the type that a column maps to. */
  static String canonical(SourceColumn column, String text) {
    return ((Value.Scalar) read(column.type(), column.stored(), text, Adjuster.EXACT)).text();
  }

  /** The text in the notation of the column's type, whether or not it fits. */
  static String spell(PgType from, Column to, String text) {
    if (from.array()) {
      return to.type() == Type.JSON && !to.repeated() ? ArrayText.toJson(text, from) : text;
    }
    return respell(from.kind(), to.type(), text);
  }

  private static String respell(PgType.Kind from, Type to, String text) {
    if (from == PgType.Kind.BOOLEAN && to != Type.INT64) {
      return text.equals("t") ? "true" : "false";
    }
    if (from == PgType.Kind.BOOLEAN) {
      return text.equals("t") ? "1" : "0";
    }
    if (from == PgType.Kind.BYTEA && to == Type.BYTES) {
      return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text, 2, text.length()));
    }
    if (from == PgType.Kind.TIMESTAMPTZ && to != Type.STRING && text.endsWith(UTC)) {
      return text.substring(0, text.length() - UTC.length());
    }
    return to == Type.RANGE ? text.replace("\"", "") : text;
  }

  /** Text that PostgreSQL reads as the value which was stored as this one. */
  static String write(PgType to, Column from, Value.Scalar value) {
    if (to.kind() == PgType.Kind.BYTEA && from.type() == Type.BYTES) {
      return "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(value.text()));
    }
    if (from.type() == Type.RANGE) {
      TimeRange range = TimeRange.parse(from, value.text());
      return "[%s,%s)".formatted(Texts.orEmpty(range.start()), Texts.orEmpty(range.end()));
    }
    return value.text();
  }

  /**
   * The hash of the text that a STRING column would hold. No value fails, so none is ever quoted.
   */
  static String hashed(PgType from, String text, ColumnHasher hasher) {
    String spelled = from.array() ? text : respell(from.kind(), Type.STRING, text);
    return hasher.hash(
        ServerText.hasUndefinedBytes(spelled) ? ServerText.spell(spelled, "\\x") : spelled);
  }
}
