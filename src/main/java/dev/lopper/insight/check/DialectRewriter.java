package dev.lopper.insight.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Rewords GoogleSQL that JSqlParser does not know into SQL that it does, with the same tables and
 * filters. The result is only ever parsed, never sent.
 */
final class DialectRewriter {
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");
  private static final Set<String> SKIPPED_STATEMENTS =
      Set.of("DECLARE", "SET", "BEGIN", "COMMIT", "END", "DROP");
  private static final Set<String> BEFORE_TABLE =
      Set.of("FROM", "JOIN", "INTO", "USING", "UPDATE", "MERGE");

  /** Ordinary names in GoogleSQL, which JSqlParser reserves in some places. */
  private static final Set<String> RESERVED_ELSEWHERE =
      Set.of(
          ("ABSENT CHECK CONNECT CONSTRAINT EXCLUDES FINAL FORCE FOREIGN GLOBAL HIGH ILIKE INCLUDES"
                  + " INVERSE LOW MINUS NEXTVAL NOCYCLE ONLY OPTIMIZE OUTPUT OVERWRITE PLUS"
                  + " PREFERRING PRIOR PROCEDURE PUBLIC RETURNING SAMPLE SEL SEMI SESSION SETTINGS"
                  + " START TABLES TOP TRAILING UNIQUE USE")
              .split(" "));

  /** JSqlParser takes these for units wherever they stand alone. */
  private static final Set<String> UNITS =
      Set.of(
          "CENTURY DECADE YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND NANOSECOND"
              .split(" "));

  private static final Set<String> BEFORE_EXPRESSION =
      Set.of(
          (", ( [ = < > <= >= <> != + - * / || SELECT DISTINCT AS BY FROM WHERE HAVING ON AND OR NOT"
                  + " BETWEEN CASE WHEN THEN ELSE SET")
              .split(" "));

  private final List<String> in;
  private final List<String> out = new ArrayList<>();
  private int at;

  private DialectRewriter(List<String> tokens) {
    this.in = tokens;
  }

  /** The statements of a script, less those that only declare, set, begin or end something. */
  static List<String> statements(String sql) {
    List<String> statements = new ArrayList<>();
    List<String> tokens = SqlTokenizer.of(sql);
    int from = 0;
    for (int i = 0; i <= tokens.size(); i++) {
      if (i == tokens.size() || tokens.get(i).equals(";")) {
        String statement = new DialectRewriter(tokens.subList(from, i)).rewritten();
        if (!statement.isEmpty()) {
          statements.add(statement);
        }
        from = i + 1;
      }
    }
    return statements;
  }

  private String rewritten() {
    if (peek(0).equals("BEGIN") && !peek(1).equals("TRANSACTION")) {
      at++;
    }
    if (SKIPPED_STATEMENTS.contains(peek(0))) {
      return "";
    }
    opening();
    while (at < in.size()) {
      step();
    }
    return String.join(" ", out).replace(" . ", ".");
  }

  private void opening() {
    String verb = peek(0);
    if (verb.equals("CREATE")) {
      while (at < in.size() && !(peek(0).equals("AS") && startsQuery(1))) {
        at++;
      }
      at++;
    } else if (Set.of("MERGE", "INSERT", "DELETE").contains(verb)) {
      String particle = verb.equals("DELETE") ? "FROM" : "INTO";
      replace(peek(1).equals(particle) ? 2 : 1, verb, particle);
    }
  }

  private boolean startsQuery(int offset) {
    return Set.of("SELECT", "WITH").contains(peek(peek(offset).equals("(") ? offset + 1 : offset));
  }

  private void step() {
    String word = peek(0);
    String previous = out.isEmpty() ? "" : out.get(out.size() - 1).toUpperCase(Locale.ROOT);
    if (!WORD.matcher(word).matches()) {
      boolean trailingComma = word.equals(",") && peek(1).equals("FROM");
      replace(1, trailingComma ? "" : in.get(at));
    } else if (BEFORE_TABLE.contains(previous) && peek(1).equals("-")) {
      projectWithDashes();
    } else if (word.equals("SAFE") && peek(1).equals(".") && peek(3).equals("(")) {
      placeholder(3);
    } else if (isName(word, previous)) {
      replace(1, "`" + in.get(at) + "`");
    } else if (word.equals("INSERT") && peek(1).equals("ROW")) {
      replace(2, "INSERT VALUES (NULL)");
    } else if (word.equals("WITH") && peek(1).equals("OFFSET")) {
      withOffset();
    } else if (Set.of("IGNORE", "RESPECT").contains(word) && peek(1).equals("NULLS")) {
      replace(2);
    } else if (previous.equals("[") && word.matches("(SAFE_)?(OFFSET|ORDINAL)")) {
      placeholder(1);
    } else if (word.equals("WEEK") && peek(1).equals("(") && peek(3).equals(")")) {
      placeholder(4);
    } else if (Set.of("ARRAY", "STRUCT", "RANGE").contains(word) && peek(1).equals("<")) {
      parameterisedType();
    } else if (word.equals("BY") && peek(1).equals("TARGET") && previous.equals("MATCHED")) {
      replace(2);
    } else {
      replace(1, in.get(at));
    }
  }

  private boolean isName(String word, String previous) {
    return !peek(1).equals("(")
        && (previous.equals(".")
            || peek(1).equals(".")
            || RESERVED_ELSEWHERE.contains(word)
            || (UNITS.contains(word)
                && BEFORE_EXPRESSION.contains(previous)
                && !peek(-2).equals("EXTRACT")));
  }

  private void projectWithDashes() {
    StringBuilder project = new StringBuilder(in.get(at++));
    while (peek(0).equals("-") && at + 1 < in.size()) {
      project.append('-').append(in.get(at + 1));
      at += 2;
    }
    out.add("`" + project + "`");
  }

  private void withOffset() {
    at += 2;
    if (peek(0).equals("AS")) {
      at += 2;
    }
  }

  private void parameterisedType() {
    at++;
    int depth = 0;
    do {
      depth += peek(0).equals("<") ? 1 : peek(0).equals(">") ? -1 : 0;
      at++;
    } while (depth > 0 && at < in.size());
    if (peek(0).equals("(")) {
      out.add("STRUCT");
    } else if (!peek(0).equals("[") && !peek(0).startsWith("'")) {
      out.add("STRING");
    }
  }

  private void placeholder(int tokens) {
    replace(tokens, SqlPlaceholders.word(String.join("", in.subList(at, at + tokens))));
  }

  private void replace(int tokens, String... replacement) {
    at += tokens;
    out.addAll(List.of(replacement));
  }

  private String peek(int offset) {
    return at + offset >= 0 && at + offset < in.size()
        ? in.get(at + offset).toUpperCase(Locale.ROOT)
        : "";
  }
}
