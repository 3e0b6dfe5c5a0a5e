package dev.lopper.source;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.Texts;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a database is, read from a host that may have been pasted with its port, or as a URL. */
record DatabaseAddress(String host, int port, String database) {

  private static final Pattern BARE_IPV6 = Pattern.compile("[0-9A-Fa-f]*(:[0-9A-Fa-f.]*){2,7}");
  private static final String PASTED =
      "(?i:(?:jdbc:)?%s://)?(?<host>%s)(?::(?<port>\\d{1,5}))?(?:/(?<database>[^/]*))?";

  static DatabaseAddress read(
      SourceType.Url url, SourceRequest request, List<FieldProblem> problems) {
    String host = Texts.orEmpty(request.host());
    int port = Objects.requireNonNullElse(request.port(), url.defaultPort());
    String database = Texts.orEmpty(request.database());
    Matcher pasted =
        Pattern.compile(PASTED.formatted(url.scheme(), SourceRules.HOST))
            .matcher(BARE_IPV6.matcher(host).matches() ? "[" + host + "]" : host);
    if (host.contains("@") || host.contains("?") || host.contains("=")) {
      problems.add(
          new FieldProblem(
              "host", "Leave the user, password and options out of it. Each has its own field."));
    } else if (!pasted.matches()) {
      problems.add(
          new FieldProblem("host", "Give one server's name or address, such as db.example.com."));
    } else {
      host = pasted.group("host").toLowerCase(Locale.ROOT);
      if (pasted.group("port") != null) {
        int pastedPort = Integer.parseInt(pasted.group("port"));
        // The form offers the usual port, so that one says nothing.
        if (port != url.defaultPort() && port != pastedPort) {
          problems.add(new FieldProblem("port", "The host names another port. Give only one."));
        }
        port = pastedPort;
      }
      String pastedDatabase = Texts.orEmpty(pasted.group("database"));
      if (database.isEmpty()) {
        database = pastedDatabase;
      } else if (!pastedDatabase.isEmpty() && !pastedDatabase.equals(database)) {
        problems.add(
            new FieldProblem("database", "The host names another database. Give only one."));
      }
    }
    if (!SourceRules.isPort(port)) {
      problems.add(new FieldProblem("port", "A port is from 1 to 65535."));
    }
    // Debezium puts the name into a URL as it is, where these would set the driver's options.
    if (database.matches("(?s).*([?%+/]|\\$\\{).*")) {
      problems.add(
          new FieldProblem(
              "database", "Lopper cannot stream a database whose name holds ?, %, +, / or ${."));
    }
    return new DatabaseAddress(host, port, database);
  }
}
