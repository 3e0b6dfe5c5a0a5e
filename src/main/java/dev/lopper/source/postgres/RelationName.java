package dev.lopper.source.postgres;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's schema and name, exactly as the catalog has them. */
record RelationName(String schema, String table) {
  private static final String PART = "(\"(?:[^\"\\x00]|\"\"){1,200}\"|[^\".\\x00]{1,200})";
  private static final Pattern FORM = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  /** Reads {@code schema.table}, or a table of {@code public}. A part may be in double quotes. */
  static Optional<RelationName> parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches()) {
      return Optional.empty();
    }
    String schema = parts.group(1) == null ? "public" : unquote(parts.group(1));
    return Optional.of(new RelationName(schema, unquote(parts.group(2))));
  }

  private static String unquote(String part) {
    return part.startsWith("\"")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : part;
  }

  RelationName folded() {
    return new RelationName(schema.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
  }

  String sql() {
    return SourceConnection.identifier(schema) + "." + SourceConnection.identifier(table);
  }

  /** What {@link #parse} reads. */
  @Override
  public String toString() {
    return shown(schema) + "." + shown(table);
  }

  private static String shown(String part) {
    return part.matches("[a-z_][a-z0-9_]*") ? part : SourceConnection.identifier(part);
  }
}
