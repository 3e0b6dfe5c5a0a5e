package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.TableId;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** The DuckDB file. Writers of one table run one at a time; others wait only for a commit. */
public final class DuckDatabase implements AutoCloseable {
  // Within a transaction, DuckDB's statistics miss the rows that several threads add to a table
  // that was created empty. The optimizer that uses them then reads such a table as empty.
  private static final String SET_UP =
      """
      SET GLOBAL TimeZone = 'UTC';
      SET GLOBAL immediate_transaction_mode = true;
      SET GLOBAL disabled_optimizers = 'statistics_propagation';
      SET enable_external_access = false;
      SET lock_configuration = true;
      CREATE TABLE IF NOT EXISTS jobs(project TEXT, id TEXT, created BIGINT, resource TEXT);
      CREATE TABLE IF NOT EXISTS accepted_jobs(project TEXT, id TEXT, created BIGINT, resource TEXT);
      """;

  private final DuckDBConnection root;
  private final Set<TableId> locked = new HashSet<>();
  private final CatalogLog log = new CatalogLog();

  /** Held to begin and to commit, so that a transaction's catalog and rows are of one moment. */
  private final Object moment = new Object();

  private volatile Map<TableId, Entry> entries = Map.of();

  public DuckDatabase(Path file) {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("memory_limit", "4GB");
    settings.setProperty("threads", Integer.toString(Runtime.getRuntime().availableProcessors()));
    try {
      root = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:" + file, settings);
      JavaFunctions.register(root);
      try (var statement = root.createStatement()) {
        statement.execute(SET_UP + CatalogLog.TABLE);
      }
      entries = write(Set.of(), log::replayAndCompact);
    } catch (SQLException e) {
      throw new IllegalStateException(
          "Cannot open the sandbox's data in " + file + ": " + e.getMessage(), e);
    }
  }

  /** For work that reads only definitions and totals, and so needs no transaction. */
  public <T> T lookUp(Function<Session, T> work) {
    return work.apply(new Session(null, new CatalogView(entries)));
  }

  /** Runs one transaction, and keeps nothing of it. */
  public <T> T read(Function<Session, T> work) {
    try (DuckDBConnection connection = root.duplicate()) {
      return work.apply(begin(connection));
    } catch (SQLException e) {
      throw Session.translate(e);
    }
  }

  /** Runs one transaction, which starts once no other is writing any of these tables. */
  public <T> T write(Set<TableId> tables, Function<Session, T> work) {
    lock(tables);
    try {
      return read(
          session -> {
            T result = work.apply(session);
            commit(session);
            return result;
          });
    } finally {
      unlock(tables);
    }
  }

  private Session begin(DuckDBConnection connection) {
    synchronized (moment) {
      Session session = new Session(connection, new CatalogView(entries));
      session.execute("BEGIN");
      return session;
    }
  }

  private void commit(Session session) {
    session.finish();
    log.append(session, session.catalog().changes());
    synchronized (moment) {
      Map<TableId, Entry> next = session.catalog().appliedTo(entries);
      session.execute("COMMIT");
      entries = next;
    }
  }

  public void change(Set<TableId> tables, Consumer<Session> work) {
    write(
        tables,
        session -> {
          work.accept(session);
          return true;
        });
  }

  private synchronized void lock(Set<TableId> tables) {
    try {
      while (!Collections.disjoint(locked, tables)) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ApiException("backendError", "The sandbox is stopping");
    }
    locked.addAll(tables);
  }

  private synchronized void unlock(Set<TableId> tables) {
    locked.removeAll(tables);
    notifyAll();
  }

  @Override
  public void close() {
    try {
      root.close();
    } catch (SQLException e) {
      throw Session.translate(e);
    }
  }
}
