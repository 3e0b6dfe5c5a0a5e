package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.Intervals;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.ScalarParser;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.StoredJsonText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.duckdb.DuckDBFunctions;

/** What translated SQL calls where DuckDB has nothing that behaves as BigQuery does. */
final class JavaFunctions {
  private static final BigInteger SORT_OFFSET = BigInteger.TEN.pow(78).multiply(BigInteger.TWO);

  private JavaFunctions() {}

  static void register(Connection connection) throws SQLException {
    binary(
        connection,
        "parse_value",
        (text, kind) -> ScalarParser.parse(SqlType.of(Kind.valueOf(kind)), text));
    binary(connection, "canonical_json", JavaFunctions::json);
    binary(connection, "decimal_math", JavaFunctions::calculate);
    binary(connection, "decimal_fit", JavaFunctions::fit);
    unary(connection, "json_bytes", Long.class, StoredJsonText::leafBytes);
    unary(connection, "interval_text", String.class, JavaFunctions::interval);
    unary(
        connection,
        "decimal_key",
        String.class,
        text -> new BigDecimal(text).setScale(38).unscaledValue().add(SORT_OFFSET).toString());
  }

  private static <T> void unary(
      Connection connection, String name, Class<T> result, Function<String, T> body)
      throws SQLException {
    DuckDBFunctions.scalarFunction()
        .withName(name)
        .withParameter(String.class)
        .withReturnType(result)
        .withFunction((String text) -> text == null ? null : body.apply(text))
        .register(connection);
  }

  private static void binary(
      Connection connection, String name, BiFunction<String, String, String> body)
      throws SQLException {
    DuckDBFunctions.scalarFunction()
        .withName(name)
        .withParameters(String.class, String.class)
        .withReturnType(String.class)
        .withFunction(
            (String text, String option) ->
                text == null || option == null ? null : body.apply(text, option))
        .register(connection);
  }

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }

  private static String json(String text, String mode) {
    return switch (mode) {
      case "WIDE_NUMBER_MODE exact" -> StoredJsonText.canonical(text, false);
      case "WIDE_NUMBER_MODE round" -> StoredJsonText.canonical(text, true);
      default -> throw new IllegalArgumentException("Invalid argument to PARSE_JSON: " + mode);
    };
  }

  private static String interval(String monthsDaysMicros) {
    List<Long> parts = words(monthsDaysMicros).stream().map(Long::valueOf).toList();
    return Intervals.format(parts.get(0), parts.get(1), parts.get(2));
  }

  /** Folds the numbers that follow an operator. */
  private static String calculate(String operatorAndNumbers, String kind) {
    List<String> words = words(operatorAndNumbers);
    BigDecimal result = new BigDecimal(words.get(1));
    for (String word : words.subList(2, words.size())) {
      BigDecimal next = new BigDecimal(word);
      result =
          switch (words.get(0)) {
            case "+" -> result.add(next);
            case "-" -> result.subtract(next);
            case "*" -> result.multiply(next);
            default -> result.divide(next, 60, RoundingMode.DOWN);
          };
    }
    return ScalarParser.decimal(Kind.valueOf(kind), result);
  }

  private static String fit(String text, String precisionAndScale) {
    List<Integer> limits = words(precisionAndScale).stream().map(Integer::valueOf).toList();
    BigDecimal rounded = new BigDecimal(text).setScale(limits.get(1), RoundingMode.HALF_UP);
    if (rounded.precision() > limits.get(0)) {
      throw new IllegalArgumentException(
          "Value %s is out of range for precision %s and scale %s"
              .formatted(text, limits.get(0), limits.get(1)));
    }
    return rounded.stripTrailingZeros().toPlainString();
  }
}
