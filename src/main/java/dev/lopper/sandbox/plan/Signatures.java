package dev.lopper.sandbox.plan;

import static java.util.stream.Collectors.groupingBy;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks the overload in {@link AllowList} that a call's arguments fit best. */
final class Signatures {
  private static final Pattern LINE = Pattern.compile("(.+?)\\((.*?)\\) (\\S+) = (.+)");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\d|\\*|\\|)");
  private static final Map<String, List<Signature>> BY_NAME =
      AllowList.FUNCTIONS
          .lines()
          .filter(line -> !line.isBlank())
          .flatMap(line -> read(line).stream())
          .collect(groupingBy(Signature::name));

  private record Signature(
      String name, List<String> parameters, boolean variadic, String result, String template) {
    String parameter(int position) {
      return parameters.get(Math.min(position, parameters.size() - 1));
    }
  }

  private record Fit(Signature signature, SqlType generic, long cost) {}

  private Signatures() {}

  private static List<Signature> read(String line) {
    Matcher parts = LINE.matcher(line);
    if (!parts.matches()) {
      throw new IllegalStateException("Not a signature: " + line);
    }
    String list = parts.group(2);
    List<String> parameters =
        list.isEmpty() ? List.of() : List.of(list.replace("...", "").split(", "));
    return Pattern.compile(", ")
        .splitAsStream(parts.group(1))
        .map(
            name ->
                new Signature(
                    name, parameters, list.endsWith("..."), parts.group(3), parts.group(4)))
        .toList();
  }

  static TypedSql apply(String name, List<TypedSql> arguments) {
    List<Signature> overloads = BY_NAME.get(name);
    if (overloads == null) {
      throw ApiException.invalidQuery(
          "Function not found, or not supported by the sandbox: " + name);
    }
    Fit fit =
        overloads.stream()
            .flatMap(signature -> fit(signature, arguments).stream())
            .min(Comparator.comparingLong(Fit::cost))
            .orElseThrow(() -> Casts.noSignature(name, arguments));
    List<String> sql = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      sql.add(Casts.cast(arguments.get(i), type(fit.signature.parameter(i), fit.generic)).sql());
    }
    String body =
        PLACEHOLDER
            .matcher(fit.signature.template)
            .replaceAll(
                found ->
                    Matcher.quoteReplacement(
                        switch (found.group(1)) {
                          case "*" -> String.join(", ", sql);
                          case "|" -> String.join(" || ", sql);
                          default -> sql.get(Integer.parseInt(found.group(1)) - 1);
                        }));
    SqlType result = type(fit.signature.result, fit.generic);
    boolean typed = result.is(Kind.BOOL) || fit.signature.result.equals("T");
    return TypedSql.of(typed ? "(" + body + ")" : DuckSql.cast(body, result), result);
  }

  private static Optional<Fit> fit(Signature signature, List<TypedSql> arguments) {
    int expected = signature.parameters.size();
    if (signature.variadic ? arguments.size() < expected : arguments.size() != expected) {
      return Optional.empty();
    }
    List<TypedSql> generics = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      TypedSql argument = arguments.get(i);
      if (signature.parameter(i).equals("T")) {
        generics.add(argument);
      } else if (signature.parameter(i).equals("T[]") && argument.kind() == Kind.ARRAY) {
        generics.addAll(argument.parts());
        if (argument.parts().isEmpty()) {
          generics.add(TypedSql.nullOf(argument.type().element()));
        }
      }
    }
    return Casts.supertype(generics)
        .map(
            generic -> {
              long cost = 0;
              for (int i = 0; i < arguments.size(); i++) {
                cost += Casts.cost(arguments.get(i), type(signature.parameter(i), generic));
              }
              return new Fit(signature, generic, cost);
            })
        .filter(fit -> fit.cost < Casts.IMPOSSIBLE);
  }

  private static SqlType type(String name, SqlType generic) {
    if (name.endsWith("[]")) {
      return SqlType.arrayOf(type(name.substring(0, name.length() - 2), generic));
    }
    return name.equals("T") ? generic : SqlType.of(Kind.valueOf(name));
  }
}
