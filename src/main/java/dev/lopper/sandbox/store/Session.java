package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** One transaction, on a connection of its own, so that its temporary tables end with it. */
public final class Session {
  private static final Pattern USERS_FAULT =
      Pattern.compile(
          "(?:Invalid Input|Conversion|Out of Range|Binder|Parser|Not implemented) Error: "
              + "(?:java\\.lang\\.\\w+: )?(.*)");

  private static final Pattern STORED_COLUMN = Pattern.compile("^column \"x\\w+\"");

  /** Reads the current row of a result. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Uses the current row of a result. */
  interface RowUser {
    void use(ResultSet row) throws SQLException;
  }

  private final @Nullable DuckDBConnection connection;
  private final CatalogView catalog;
  private final List<String> deferred = new ArrayList<>();

  /** Without a connection it has only the catalog. */
  Session(@Nullable DuckDBConnection connection, CatalogView catalog) {
    this.connection = connection;
    this.catalog = catalog;
  }

  CatalogView catalog() {
    return catalog;
  }

  private DuckDBConnection connection() {
    return Objects.requireNonNull(connection, "A look-up cannot run SQL");
  }

  /** Returns how many rows changed. */
  public long execute(String sql, Object... parameters) {
    try (Statement statement = connection().createStatement()) {
      statement.execute(filled(sql, parameters));
      return statement.getLargeUpdateCount();
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  public <T> List<T> query(String sql, RowReader<T> reader, Object... parameters) {
    List<T> rows = new ArrayList<>();
    forEach(filled(sql, parameters), row -> rows.add(reader.read(row)));
    return rows;
  }

  void forEach(String sql, RowUser user) {
    try (Statement statement = connection().createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        user.use(result);
      }
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  public List<String> texts(String sql, Object... parameters) {
    return query(sql, row -> row.getString(1), parameters);
  }

  public List<Long> numbers(String sql, Object... parameters) {
    return query(sql, row -> row.getLong(1), parameters);
  }

  /** Runs a statement just before the commit. */
  void executeLast(String sql) {
    deferred.add(sql);
  }

  void finish() {
    deferred.forEach(this::execute);
  }

  DuckDBAppender appender(String temporaryTable) throws SQLException {
    return connection().createAppender("temp", "main", temporaryTable);
  }

  /** DuckDB plans a prepared statement twice, and planning is most of a small job's time. */
  private static String filled(String sql, Object[] parameters) {
    StringBuilder filled = new StringBuilder();
    int from = 0;
    for (Object parameter : parameters) {
      int mark = sql.indexOf('?', from);
      filled
          .append(sql, from, mark)
          .append(parameter instanceof Long ? parameter : DuckSql.quote((String) parameter));
      from = mark + 1;
    }
    return filled.append(sql, from, sql.length()).toString();
  }

  static ApiException translate(SQLException cause) {
    String message = String.valueOf(cause.getMessage());
    Matcher usersFault = USERS_FAULT.matcher(message);
    ApiException error =
        usersFault.find()
            ? ApiException.invalidQuery(
                STORED_COLUMN.matcher(usersFault.group(1)).replaceAll("A column"))
            : new ApiException("internalError", "The sandbox's engine failed: " + message);
    error.initCause(cause);
    return error;
  }
}
