package dev.lopper.support.web;

import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Scalars;
import dev.lopper.schema.Type;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.deser.std.StdScalarDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** How users' settings are read: a misspelt or repeated field is an error, and never ignored. */
public final class StrictJson {
  /** A name, a value or a bracket takes far more memory than the bytes that it is written in. */
  static final int MAX_TOKENS = 250_000;

  static final int MAX_DEPTH = 50;

  public static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxTokenCount(MAX_TOKENS)
                          .maxNestingDepth(MAX_DEPTH)
                          .maxNumberLength(Scalars.LONGEST_NUMBER)
                          .build())
                  .build())
          .addModule(
              new SimpleModule()
                  .addDeserializer(
                      Long.class, new ScalarDeserializer<>(Long.class, StrictJson::whole))
                  .addDeserializer(
                      Integer.class,
                      new ScalarDeserializer<>(Integer.class, text -> Math.toIntExact(whole(text))))
                  .addDeserializer(
                      Instant.class, new ScalarDeserializer<>(Instant.class, StrictJson::instant)))
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private StrictJson() {}

  /** Throws a {@link RefusedException} that names the field at fault. */
  public static <T> T read(JsonNode written, Class<T> type) {
    if (!written.isObject()) {
      throw RefusedException.invalid("", "The body must be an object.");
    }
    try {
      return MAPPER.treeToValue(written, type);
    } catch (JacksonException unreadable) {
      throw JsonFailures.explain(unreadable);
    }
  }

  private static long whole(String text) {
    return Long.parseLong(canonical(Type.INT64, text));
  }

  /** Clocks give nanoseconds, which no setting needs. */
  private static Instant instant(String text) {
    return Instant.parse(canonical(Type.TIMESTAMP, text.replaceFirst("(\\.\\d{6})\\d+", "$1")));
  }

  private static String canonical(Type type, String text) {
    return Scalars.parse(Column.of("setting", type), text).text();
  }

  /** Jackson would refuse 5432.0 and psql's times, and take any epoch for seconds. */
  private static final class ScalarDeserializer<T> extends StdScalarDeserializer<T> {
    private final Function<String, T> reader;

    ScalarDeserializer(Class<T> type, Function<String, T> reader) {
      super(type);
      this.reader = reader;
    }

    @Override
    public @Nullable T deserialize(JsonParser parser, DeserializationContext context) {
      String text = Texts.orNull(parser.getString());
      try {
        return text == null ? null : reader.apply(text);
      } catch (ArithmeticException e) {
        throw new InputCoercionException(parser, "Too large", parser.currentToken(), handledType());
      } catch (BadValueException e) {
        return context.reportInputMismatch(this, "Unreadable");
      }
    }
  }
}
