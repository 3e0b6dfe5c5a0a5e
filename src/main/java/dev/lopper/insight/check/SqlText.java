package dev.lopper.insight.check;

import dev.lopper.insight.check.SqlTokenizer.Token;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A statement as its user wrote it, so that its parts are quoted and replaced exactly. */
record SqlText(String sql, List<Token> tokens) {
  /** From a character up to, but not including, another. */
  record Span(int start, int end) {}

  static SqlText of(String sql) {
    return new SqlText(sql, SqlTokenizer.located(sql));
  }

  /** Empty beyond either end. */
  String word(int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index).word() : "";
  }

  Span span(int first, int last) {
    return new Span(tokens.get(first).start(), tokens.get(last).end());
  }

  String at(Span span) {
    return sql.substring(span.start(), span.end());
  }

  boolean isScript() {
    return IntStream.range(0, tokens.size() - 1).anyMatch(i -> word(i).equals(";"));
  }

  /** Where a term is written. It is empty if parsing lost some of the term's words. */
  List<Span> find(Term term) {
    List<String> wanted =
        SqlTokenizer.located(term.text()).stream().map(SqlText::comparable).toList();
    List<Span> found = new ArrayList<>();
    for (int first = 0; first < tokens.size() && !wanted.isEmpty(); first++) {
      int at = first;
      int matched = 0;
      while (matched < wanted.size() && at < tokens.size()) {
        if (comparable(tokens.get(at)).equals(wanted.get(matched))) {
          matched++;
          at++;
        } else if (matched > 0
            && word(at).matches("IGNORE|RESPECT")
            && word(at + 1).equals("NULLS")) {
          at += 2;
        } else {
          break;
        }
      }
      if (matched == wanted.size() && !word(first - 1).equals(".")) {
        found.add(span(first, at - 1));
      }
    }
    return found;
  }

  /** A term in the user's own words, if they are the same wherever it stands. */
  Optional<String> verbatim(Term term) {
    List<String> texts = find(term).stream().map(this::at).toList();
    return texts.stream()
                .map(text -> SqlTokenizer.located(text).stream().map(SqlText::comparable).toList())
                .distinct()
                .count()
            == 1
        ? Optional.of(texts.get(0))
        : Optional.empty();
  }

  /** The spans must not overlap. */
  String replacing(Map<Span, String> replacements) {
    StringBuilder text = new StringBuilder(sql);
    replacements.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> -entry.getKey().start()))
        .forEach(
            entry -> text.replace(entry.getKey().start(), entry.getKey().end(), entry.getValue()));
    return text.toString();
  }

  private static String comparable(Token token) {
    return token.text().startsWith("'") ? token.text() : token.word();
  }
}
