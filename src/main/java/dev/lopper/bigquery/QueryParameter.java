package dev.lopper.bigquery;

import com.google.api.client.util.Data;
import com.google.api.services.bigquery.model.QueryParameterType;
import com.google.api.services.bigquery.model.QueryParameterValue;
import dev.lopper.bigquery.sql.Sql;
import dev.lopper.schema.Type;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A value for {@code @name} in a user's statement, or without a name for the next {@code ?}.
 *
 * @param type such as DATE, or ARRAY&lt;DATE&gt;
 * @param value a scalar, null, or an array of scalars
 */
public record QueryParameter(
    @Nullable String name,
    @Nullable String type,
    @Schema(implementation = Object.class) @Nullable JsonNode value) {
  private static final Pattern TYPE =
      Pattern.compile("(?i)\\s*(?:ARRAY\\s*<\\s*(\\w+)\\s*>|(\\w+))\\s*");

  /** Refuses with every fault that the parameters have. */
  public static void check(List<QueryParameter> parameters) {
    List<FieldProblem> problems = new ArrayList<>();
    for (int i = 0; i < parameters.size(); i++) {
      String field = "parameters[" + i + "]";
      QueryParameter parameter = parameters.get(i);
      if (parameter.scalarType().isEmpty()) {
        problems.add(
            new FieldProblem(field + ".type", "Give a type such as DATE, or ARRAY<DATE>."));
      } else if (parameter.value != null
          && (parameter.isArray()
              ? !parameter.value.isArray()
                  || !parameter.value.valueStream().allMatch(JsonNode::isValueNode)
              : !parameter.value.isValueNode())) {
        problems.add(
            new FieldProblem(
                field + ".value",
                parameter.isArray() ? "Give a list of values." : "Give one value."));
      }
      if (parameter.bareName().isEmpty() != parameters.get(0).bareName().isEmpty()) {
        problems.add(new FieldProblem(field + ".name", "Name all parameters, or none."));
      }
    }
    if (!problems.isEmpty()) {
      throw RefusedException.invalid(problems);
    }
  }

  /** Empty for a positional parameter. */
  public String bareName() {
    return Texts.orEmpty(name).replaceFirst("^@", "");
  }

  /** The value as a literal, if it is NULL, text, a number or a truth value; or else empty. */
  public String literal() {
    if (isArray()) {
      return "";
    }
    if (value == null || value.isNull()) {
      return "NULL";
    }
    return switch (scalarType().orElseThrow()) {
      case STRING -> Sql.string(value.asString());
      case BOOL, INT64, NUMERIC, BIGNUMERIC, FLOAT64 -> value.asString();
      default -> "";
    };
  }

  com.google.api.services.bigquery.model.QueryParameter model() {
    QueryParameterType scalar = new QueryParameterType().setType(scalarType().orElseThrow().name());
    return new com.google.api.services.bigquery.model.QueryParameter()
        .setName(Texts.orNull(bareName()))
        .setParameterType(
            isArray() ? new QueryParameterType().setType("ARRAY").setArrayType(scalar) : scalar)
        .setParameterValue(model(value));
  }

  private static QueryParameterValue model(@Nullable JsonNode node) {
    if (node == null || node.isNull()) {
      return new QueryParameterValue().setValue(Data.NULL_STRING);
    }
    return node.isArray()
        ? new QueryParameterValue()
            .setArrayValues(node.valueStream().map(QueryParameter::model).toList())
        : new QueryParameterValue().setValue(node.asString());
  }

  private boolean isArray() {
    return Texts.orEmpty(type).endsWith(">");
  }

  private Optional<Type> scalarType() {
    Matcher parts = TYPE.matcher(Texts.orEmpty(type));
    return parts.matches()
        ? Type.named(Objects.requireNonNullElse(parts.group(1), parts.group(2)))
            .filter(named -> named != Type.STRUCT && named != Type.RANGE)
        : Optional.empty();
  }
}
