package dev.lopper.insight.check;

import dev.lopper.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Finds where a statement names a table. It needs no parser, so it works on any SQL. */
record TableMentions(SqlText text, String defaultProject) {
  /** The words that can follow a table which has no alias. */
  private static final Set<String> AFTER_TABLE =
      Set.of(
          ("WHERE JOIN INNER LEFT RIGHT FULL CROSS ON USING GROUP HAVING QUALIFY WINDOW ORDER LIMIT"
                  + " UNION INTERSECT EXCEPT PIVOT UNPIVOT WHEN")
              .split(" "));

  /**
   * {@code written} says that the statement changes the table there, and does not select from it.
   */
  record Mention(TableName table, SqlText.Span span, boolean aliased, boolean written) {}

  List<Mention> of(TableName table) {
    List<Mention> found = new ArrayList<>();
    for (int last = 2; last < text.tokens().size(); last++) {
      if (!name(last).equals(table.table())
          || !text.word(last - 1).equals(".")
          || !name(last - 2).equals(table.dataset())
          || text.word(last + 1).equals(".")) {
        continue;
      }
      int first = last - 2;
      String project = defaultProject;
      if (text.word(first - 1).equals(".") && first >= 2) {
        first -= 2;
        project = name(first);
        while (text.word(first - 1).equals("-") && first >= 2) {
          first -= 2;
          project = name(first) + "-" + project;
        }
      }
      if (project.equals(table.project())) {
        found.add(new Mention(table, text.span(first, last), isAlias(last + 1), isWritten(first)));
      }
    }
    return found;
  }

  private boolean isAlias(int index) {
    return index < text.tokens().size()
        && text.tokens().get(index).text().matches("`.*|[A-Za-z_]\\w*")
        && !AFTER_TABLE.contains(text.tokens().get(index).text().toUpperCase(Locale.ROOT));
  }

  private boolean isWritten(int first) {
    return text.word(first - 1).matches("MERGE|INTO|INSERT|UPDATE|DELETE|TABLE|EXISTS")
        || (text.word(first - 1).equals("FROM") && text.word(first - 2).equals("DELETE"));
  }

  private String name(int index) {
    return QueryReader.unquoted(text.tokens().get(index).text());
  }
}
