package dev.lopper.sandbox.syntax;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.syntax.SqlToken.Sort;
import java.math.BigInteger;
import java.util.List;

/** Parses the names of types. */
final class TypeParser {
  private TypeParser() {}

  /** A type with its parameters and NOT NULL, as a field. */
  static Field field(TokenCursor in, String name) {
    String word = in.word();
    Kind kind =
        Kind.named(word)
            .filter(found -> !List.of("NULL", "FLOAT", "RECORD").contains(word))
            .orElseThrow(() -> ApiException.invalidQuery("Type not found: " + word));
    if (kind == Kind.ARRAY || kind == Kind.RANGE) {
      in.expect("<");
      Field element = in.nested(() -> field(in, ""));
      in.expect(">");
      return new Field(
          name,
          SqlType.containing(kind, element.type()),
          in.accept("NOT", "NULL"),
          element.limit(),
          element.scale(),
          "");
    }
    SqlType type =
        kind == Kind.STRUCT
            ? new SqlType(kind, in.enclosed("<", () -> in.nested(() -> member(in)), ">"))
            : SqlType.of(kind);

    List<Long> limits =
        type.fields().isEmpty() && in.sees("(")
            ? in.enclosed("(", () -> integer(in), ")")
            : List.of();
    return new Field(
        name,
        type,
        in.accept("NOT", "NULL"),
        limits.isEmpty() ? 0 : limits.get(0),
        limits.size() < 2 ? 0 : limits.get(1).intValue(),
        "");
  }

  private static Field member(TokenCursor in) {
    return field(in, in.peek(1).sort() == Sort.WORD ? in.name() : "");
  }

  static long integer(TokenCursor in) {
    String sign = in.accept("-") ? "-" : "";
    String digits = in.peek().text();
    if (in.peek().sort() != Sort.NUMBER
        || !digits.matches("\\d{1,19}")
        || new BigInteger(sign + digits).bitLength() >= Long.SIZE) {
      throw in.expected("an integer");
    }
    return Long.parseLong(sign + in.next().text());
  }
}
