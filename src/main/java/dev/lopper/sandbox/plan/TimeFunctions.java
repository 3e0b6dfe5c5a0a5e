package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.ScalarParser;
import dev.lopper.sandbox.model.SqlType;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The functions that take a date part, a time zone or a format. */
final class TimeFunctions {
  private static final Pattern FORMAT_ELEMENT = Pattern.compile("%(E[\\d*]?.|.)");
  private static final Map<String, Long> MICROS =
      Map.of(
          "MICROSECOND", 1L,
          "MILLISECOND", 1_000L,
          "SECOND", 1_000_000L,
          "MINUTE", 60_000_000L,
          "HOUR", 3_600_000_000L,
          "DAY", 86_400_000_000L);

  private final String name;
  private final List<TypedSql> values;

  private TimeFunctions(String name, List<TypedSql> values) {
    this.name = name;
    this.values = values;
  }

  static Optional<TypedSql> apply(String name, List<TypedSql> values, TypedSql now) {
    TimeFunctions call = new TimeFunctions(name, values);
    return Optional.ofNullable(
        switch (name) {
          case "CURRENT_TIMESTAMP" -> TypedSql.of(now.sql(), SqlType.TIMESTAMP);
          case "CURRENT_DATE", "CURRENT_DATETIME", "CURRENT_TIME" ->
              typed(call.local(now.sql(), 0), Kind.valueOf(name.substring("CURRENT_".length())));
          case "DATE", "DATETIME", "TIME", "TIMESTAMP" -> call.convert();
          case "DATE_TRUNC", "DATETIME_TRUNC", "TIMESTAMP_TRUNC" -> call.truncate();
          case "DATE_DIFF", "DATETIME_DIFF", "TIMESTAMP_DIFF" -> call.difference();
          case "EXTRACT" -> call.extract();
          case "INTERVAL" -> call.interval();
          case "RANGE" -> call.range();
          case "RANGE_START", "RANGE_END" -> call.bound();
          case "FORMAT_DATE", "FORMAT_DATETIME", "FORMAT_TIMESTAMP" -> call.format();
          case "PARSE_DATE", "PARSE_DATETIME", "PARSE_TIMESTAMP" -> call.parse();
          default -> null;
        });
  }

  private static TypedSql typed(String sql, Kind kind) {
    return TypedSql.of(DuckSql.cast(sql, SqlType.of(kind)), SqlType.of(kind));
  }

  private TypedSql convert() {
    if (values.isEmpty()
        || values.size() > 2
        || values.get(values.size() - 1).kind() == Kind.TIME) {
      return Signatures.apply(name, values);
    }
    Kind kind = Kind.valueOf(name);
    TypedSql value = values.get(0);
    if (kind == Kind.TIMESTAMP) {
      return typed(utc(Casts.cast(value, SqlType.TIMESTAMP).sql(), 1), kind);
    }
    if (value.kind() == Kind.STRING && values.size() == 1) {
      value = Casts.cast(value, kind == Kind.DATE ? SqlType.TIMESTAMP : SqlType.of(kind));
    }
    return Casts.cast(TypedSql.of(local(value.sql(), 1), value.type()), SqlType.of(kind));
  }

  private TypedSql truncate() {
    TypedSql value = moment(0);
    return typed(utc(truncated(local(value.sql(), 2), word(1)), 2), value.kind());
  }

  private String truncated(String sql, String part) {
    return switch (part) {
      case "WEEK", "WEEK(SUNDAY)" ->
          "(date_trunc('week', " + sql + " + INTERVAL 1 DAY) - INTERVAL 1 DAY)";
      case "ISOWEEK", "WEEK(MONDAY)" -> "date_trunc('week', " + sql + ")";
      case "MICROSECOND",
          "MILLISECOND",
          "SECOND",
          "MINUTE",
          "HOUR",
          "DAY",
          "MONTH",
          "QUARTER",
          "YEAR",
          "ISOYEAR" ->
          "date_trunc('" + part + "', " + sql + ")";
      default -> throw unknown(part);
    };
  }

  private TypedSql difference() {
    List<TypedSql> ends = Casts.unify(name, List.of(argument(0), argument(1)));
    Kind kind = new TimeFunctions(name, ends).moment(0).kind();
    String end = Casts.cast(ends.get(0), SqlType.of(kind)).sql();
    String start = Casts.cast(ends.get(1), SqlType.of(kind)).sql();
    String part = word(2);
    if (kind == Kind.TIMESTAMP) {
      return typed(
          "(epoch_us(" + end + ") - epoch_us(" + start + ")) // " + micros(part), Kind.INT64);
    }
    boolean weeks = part.contains("WEEK");
    String bounds = truncated(start, part) + ", " + truncated(end, part);
    return typed(
        "date_diff('" + (weeks ? "DAY" : part) + "', " + bounds + ")" + (weeks ? " // 7" : ""),
        Kind.INT64);
  }

  private TypedSql extract() {
    boolean dateless = argument(0).kind() == Kind.TIME || argument(0).kind() == Kind.INTERVAL;
    String sql = local((dateless ? argument(0) : moment(0)).sql(), 2);
    String part = word(1);
    if (List.of("DATE", "TIME", "DATETIME").contains(part)) {
      return typed(sql, Kind.valueOf(part));
    }
    return typed(
        switch (part) {
          case "YEAR",
              "ISOYEAR",
              "QUARTER",
              "MONTH",
              "DAY",
              "DAYOFYEAR",
              "HOUR",
              "MINUTE",
              "SECOND" ->
              part + "(" + sql + ")";
          case "DAYOFWEEK" -> "dayofweek(" + sql + ") + 1";
          case "WEEK" -> "strftime(" + sql + ", '%U')";
          case "ISOWEEK" -> "week(" + sql + ")";
          case "MILLISECOND" -> "millisecond(" + sql + ") % 1000";
          case "MICROSECOND" -> "microsecond(" + sql + ") % 1000000";
          default -> throw unknown(part);
        },
        Kind.INT64);
  }

  /** A RANGE is held as text, with the bounds of a TIMESTAMP in microseconds. */
  private TypedSql bound() {
    if (values.size() != 1 || argument(0).kind() != Kind.RANGE) {
      throw Casts.noSignature(name, values);
    }
    Kind element = argument(0).type().element().kind();
    String text =
        "nullif(split_part(trim(%s, '[)'), ', ', %s), 'UNBOUNDED')"
            .formatted(argument(0).sql(), name.equals("RANGE_START") ? "1" : "2");
    return typed(
        element == Kind.TIMESTAMP ? "make_timestamp(" + text + "::BIGINT)" : text, element);
  }

  private TypedSql range() {
    List<TypedSql> bounds = Casts.unify(name, values);
    if (bounds.size() != 2 || !bounds.get(0).kind().hasDate()) {
      throw Casts.noSignature(name, values);
    }
    return TypedSql.of(
        "(CASE WHEN %s >= %s THEN %s ELSE concat('[', %s, ', ', %s, ')') END)"
            .formatted(
                bounds.get(0).sql(),
                bounds.get(1).sql(),
                DuckSql.fail("Range start element must be smaller than range end element"),
                boundText(bounds.get(0)),
                boundText(bounds.get(1))),
        SqlType.containing(Kind.RANGE, bounds.get(0).type()));
  }

  private static String boundText(TypedSql bound) {
    String text =
        switch (bound.kind()) {
          case TIMESTAMP -> "epoch_us(" + bound.sql() + ")::VARCHAR";
          case DATETIME ->
              "replace(strftime(" + bound.sql() + ", '%Y-%m-%dT%H:%M:%S.%f'), '.000000', '')";
          default -> bound.sql() + "::VARCHAR";
        };
    return "coalesce(" + text + ", 'UNBOUNDED')";
  }

  private TypedSql interval() {
    String amount = Casts.coerce(argument(0), SqlType.INT64, "INTERVAL").sql();
    String part = word(1);
    return typed(
        switch (part) {
          case "YEAR", "QUARTER", "MONTH", "WEEK", "DAY" ->
              "to_" + part + "s(" + amount + "::INTEGER)";
          default -> "to_microseconds(" + amount + " * " + micros(part) + ")";
        },
        Kind.INTERVAL);
  }

  private TypedSql format() {
    return typed("strftime(" + local(moment(1).sql(), 2) + ", " + pattern() + ")", Kind.STRING);
  }

  private TypedSql parse() {
    String text = Casts.coerce(argument(1), SqlType.STRING, name).sql();
    return typed(
        utc("strptime(" + text + ", " + pattern() + ")", 2),
        Kind.valueOf(name.substring("PARSE_".length())));
  }

  private String pattern() {
    boolean inUtc = name.startsWith("FORMAT") && (values.size() < 3 || word(2).equals("UTC"));
    return DuckSql.quote(
        FORMAT_ELEMENT
            .matcher(word(0))
            .replaceAll(
                found -> {
                  String element = found.group(1);
                  if (inUtc && List.of("Z", "z", "Ez").contains(element)) {
                    return element.equals("Z") ? "UTC" : element.equals("z") ? "+0000" : "+00:00";
                  }
                  return switch (element) {
                    case "F" -> "%Y-%m-%d";
                    case "T" -> "%H:%M:%S";
                    case "E3S" -> "%S.%g";
                    case "E6S" -> "%S.%f";
                    case "E4Y" -> "%Y";
                    case "Y",
                        "y",
                        "m",
                        "d",
                        "H",
                        "I",
                        "M",
                        "S",
                        "p",
                        "j",
                        "a",
                        "A",
                        "b",
                        "B",
                        "%" ->
                        "%" + element;
                    default -> throw ApiException.unsupported("the format element %" + element);
                  };
                }));
  }

  private String local(String utc, int zoneAt) {
    return shifted(utc, zoneAt, true);
  }

  private String utc(String local, int zoneAt) {
    return shifted(local, zoneAt, false);
  }

  private String shifted(String sql, int zoneAt, boolean toLocal) {
    if (values.size() <= zoneAt) {
      return sql;
    }
    ZoneId zone;
    try {
      zone = ScalarParser.zone(word(zoneAt));
    } catch (DateTimeException e) {
      throw ApiException.invalidQuery("Invalid time zone: " + word(zoneAt));
    }
    if (zone instanceof ZoneOffset offset) {
      return "("
          + sql
          + (toLocal ? " + " : " - ")
          + "to_seconds("
          + offset.getTotalSeconds()
          + "))";
    }
    String named = DuckSql.quote(zone.getId());
    return "timezone(%s, timezone(%s, %s))"
        .formatted(toLocal ? named : "'UTC'", toLocal ? "'UTC'" : named, sql);
  }

  /** A DATE, DATETIME or TIMESTAMP argument; a literal takes the type in the function's name. */
  private TypedSql moment(int position) {
    TypedSql value = argument(position);
    Kind named =
        name.contains("TIMESTAMP")
            ? Kind.TIMESTAMP
            : name.contains("DATETIME") ? Kind.DATETIME : Kind.DATE;
    return value.kind().hasDate() ? value : Casts.coerce(value, SqlType.of(named), name);
  }

  private TypedSql argument(int position) {
    if (position >= values.size()) {
      throw Casts.noSignature(name, values);
    }
    return values.get(position);
  }

  private String word(int position) {
    String word = argument(position).literal();
    if (word == null) {
      throw ApiException.unsupported(name + " with a zone or format that is not a literal");
    }
    return word;
  }

  private long micros(String part) {
    Long micros = MICROS.get(part);
    if (micros == null) {
      throw unknown(part);
    }
    return micros;
  }

  private ApiException unknown(String part) {
    return ApiException.unsupported("the date part " + part + " in " + name);
  }
}
