package dev.lopper.support.web;

import dev.lopper.schema.Scalars;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.JsonSyntax;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.TokenStreamContext;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.exc.InvalidTypeIdException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Says in plain words why JSON could not be read. Never quotes a value, which may be a secret. */
public final class JsonFailures {
  private JsonFailures() {}

  public static RefusedException explain(JacksonException failure) {
    String field = pathOf(failure);
    String subject = field.isEmpty() ? "The body" : "'" + field + "'";
    if (failure.getCause() instanceof RefusedException refusal) {
      return within(field, refusal);
    }
    if (failure instanceof StreamConstraintsException) {
      return RefusedException.invalid(
          "",
          String.format(
              Locale.ROOT,
              "Settings hold at most %,d names, values and brackets, %d levels deep. A number has at most %,d characters.",
              StrictJson.MAX_TOKENS,
              StrictJson.MAX_DEPTH,
              Scalars.LONGEST_NUMBER));
    }
    if (failure instanceof InputCoercionException) {
      return RefusedException.invalid(field, subject + " is out of range.");
    }
    if (!(failure instanceof DatabindException) || isPastFirstValue(failure)) {
      return malformed(failure);
    }
    if (failure instanceof UnrecognizedPropertyException unknown) {
      return RefusedException.invalid(
          field, subject + " is not a known field." + knownFields(unknown));
    }
    if (failure instanceof InvalidTypeIdException) {
      String type = join(field, "type");
      return RefusedException.invalid(type, "'" + type + "' is missing, or is not a known type.");
    }
    if (failure instanceof MismatchedInputException mismatch) {
      return RefusedException.invalid(
          field, subject + " must be " + describe(mismatch.getTargetType()) + ".");
    }
    if (failure.getCause() instanceof IllegalArgumentException rejected) {
      return RefusedException.invalid(field, String.valueOf(rejected.getMessage()));
    }
    return RefusedException.invalid(field, subject + " lacks a required value, or holds a null.");
  }

  public static String describe(@Nullable Class<?> target) {
    if (target == null) {
      return "of another type";
    }
    Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(target);
    if (type.isEnum()) {
      return "one of " + listed(Arrays.stream(type.getEnumConstants()));
    } else if (type == Boolean.class) {
      return "true or false";
    } else if (type == Integer.class || type == Long.class) {
      return "a whole number";
    } else if (Number.class.isAssignableFrom(type)) {
      return "a number";
    } else if (type == String.class) {
      return "text";
    } else if (type == Duration.class) {
      return "a duration such as PT30S or PT5M";
    } else if (type == Instant.class || type == OffsetDateTime.class) {
      return "a time such as 2030-01-31T09:00:00Z";
    } else if (type == LocalDate.class) {
      return "a date such as 2030-01-31";
    }
    return type.isArray() || Collection.class.isAssignableFrom(type) ? "a list" : "an object";
  }

  private static RefusedException malformed(JacksonException failure) {
    TokenStreamLocation at = failure.getLocation();
    String where =
        at == null || at.getLineNr() < 1
            ? ""
            : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
    return RefusedException.of(
        Reason.MALFORMED,
        "The body has invalid JSON or a repeated field"
            + where
            + ". "
            + JsonSyntax.advice(failure));
  }

  /** Jackson reports a second value after the body's first as a mismatch of types. */
  private static boolean isPastFirstValue(JacksonException failure) {
    if (!(failure.processor() instanceof JsonParser parser)) {
      return false;
    }
    TokenStreamContext context = parser.streamReadContext();
    while (context.getParent() != null) {
      context = context.getParent();
    }
    return context.inRoot() && context.getEntryCount() > 1;
  }

  /** A nested value's constructor names its fields without knowing its own path. */
  private static RefusedException within(String parent, RefusedException refusal) {
    if (refusal.problems().isEmpty()) {
      return refusal;
    }
    List<FieldProblem> problems =
        refusal.problems().stream()
            .map(
                problem ->
                    problem.field().startsWith(parent)
                        ? problem
                        : new FieldProblem(join(parent, problem.field()), problem.message()))
            .toList();
    return RefusedException.invalid(problems);
  }

  private static String knownFields(UnrecognizedPropertyException unknown) {
    Collection<Object> known = unknown.getKnownPropertyIds();
    return known == null || known.isEmpty()
        ? ""
        : " The fields here are " + listed(known.stream().map(String::valueOf).sorted()) + ".";
  }

  private static String listed(Stream<?> values) {
    return values.map(String::valueOf).collect(Collectors.joining(", "));
  }

  private static String pathOf(JacksonException failure) {
    String path = "";
    for (JacksonException.Reference step : failure.getPath()) {
      if (step.getPropertyName() != null) {
        path = join(path, step.getPropertyName());
      } else if (step.getIndex() >= 0) {
        path += "[" + step.getIndex() + "]";
      }
    }
    return path;
  }

  private static String join(String parent, String field) {
    return parent.isEmpty() ? field : parent + "." + field;
  }
}
