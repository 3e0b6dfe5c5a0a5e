package dev.lopper.insight.check;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.statement.Statement;

/** Runs JSqlParser for a bounded time: some nestings take it exponentially long. */
final class BoundedSqlParser {
  private static final Duration TIMEOUT = Duration.ofSeconds(8);
  private static final long STACK_BYTES = 16L << 20;

  private BoundedSqlParser() {}

  static List<Statement> parse(String sql) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    ExecutorService worker = Executors.newSingleThreadExecutor(BoundedSqlParser::thread);
    try {
      List<Statement> statements = new ArrayList<>();
      for (String text : DialectRewriter.statements(sql)) {
        statements.add(parse(text, worker, deadline));
      }
      return statements;
    } finally {
      worker.shutdownNow();
    }
  }

  private static Statement parse(String text, ExecutorService worker, long deadline) {
    try {
      return CCJSqlParserUtil.parseStatement(parser(text, false, deadline), worker);
    } catch (JSQLParserException simple) {
      try {
        return CCJSqlParserUtil.parseStatement(parser(text, true, deadline), worker);
      } catch (JSQLParserException complex) {
        throw new UnreadableSqlException(reason(complex));
      }
    }
  }

  private static CCJSqlParser parser(String text, boolean complex, long deadline) {
    long millisLeft = Duration.ofNanos(deadline - System.nanoTime()).toMillis();
    if (millisLeft <= 0) {
      throw new UnreadableSqlException("It took too long to read.");
    }
    return CCJSqlParserUtil.newParser(text)
        .withAllowComplexParsing(complex)
        .withTimeOut(millisLeft);
  }

  private static String reason(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ParseException syntax
          && syntax.currentToken != null
          && syntax.currentToken.next != null) {
        return "It stopped near '" + syntax.currentToken.next.image + "'.";
      }
    }
    return "It is too long or too deeply nested, or has an unknown form.";
  }

  private static Thread thread(Runnable work) {
    Thread thread = new Thread(null, work, "query-check-parser", STACK_BYTES);
    thread.setDaemon(true);
    return thread;
  }
}
