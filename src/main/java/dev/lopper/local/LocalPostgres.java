package dev.lopper.local;

import dev.lopper.support.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.springframework.util.FileSystemUtils;

/** A durable PostgreSQL server on loopback, with a password, ready for logical decoding. */
public final class LocalPostgres implements Closeable {
  private static final String HOST = "127.0.0.1";
  private static final String USER = "lopper";
  private static final String DUPLICATE_DATABASE = "42P04";
  private static final String SETTINGS =
      """
      # Lopper writes this file at every start. Change settings with ALTER SYSTEM instead.
      listen_addresses = '%s'
      port = %d
      unix_socket_directories = ''
      fsync = on
      synchronous_commit = on
      wal_level = logical
      max_connections = 300
      max_replication_slots = 64
      max_wal_senders = 64
      timezone = 'UTC'
      log_checkpoints = off
      # A failed statement may hold a user's data.
      log_min_error_statement = panic
      """;

  private final PostgresPrograms programs;
  private final Path folder;
  private final Path data;
  private final String password;
  private final int port;

  private LocalPostgres(PostgresPrograms programs, Path folder) throws IOException {
    this.programs = programs;
    this.folder = folder;
    this.data = folder.resolve("data");
    this.password = PrivateFiles.readOrCreateSecret(folder.resolve("password"));
    // A server that outlived a killed Lopper still has the port.
    close();
    this.port = readOrChoosePort(folder.resolve("port"));
  }

  /** Takes over a folder that no other Lopper is using, and leaves its server stopped. */
  public static LocalPostgres open(PostgresPrograms programs, Path folder) throws IOException {
    PrivateFiles.restrict(Files.createDirectories(folder));
    return new LocalPostgres(programs, folder.toRealPath());
  }

  /** Starts the server, creating it on first use. After {@link #close} it has the same port. */
  public void start() throws IOException {
    if (Files.notExists(data)) {
      initialise();
    } else {
      requireSameMajorVersion();
    }
    // Kubernetes opens a volume's files to the pod's group, which PostgreSQL refuses.
    PrivateFiles.restrict(data);
    Files.writeString(data.resolve("postgresql.conf"), SETTINGS.formatted(HOST, port));
    String log = folder.resolve("server.log").toString();
    try {
      programs.run(folder, "pg_ctl", "start", "-w", "-t", "600", "-D", data.toString(), "-l", log);
    } catch (IOException e) {
      throw new IOException(e.getMessage() + " It is in " + log, e);
    }
  }

  public String host() {
    return HOST;
  }

  public int port() {
    return port;
  }

  public String user() {
    return USER;
  }

  public String password() {
    return password;
  }

  public String jdbcUrl(String database) {
    return "jdbc:postgresql://%s:%d/%s".formatted(HOST, port, database);
  }

  public Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(jdbcUrl(database), USER, password);
  }

  /** Creates a database unless it exists, and says whether it is new. */
  public boolean createDatabase(String name) throws SQLException {
    try (Connection connection = connect("postgres");
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE DATABASE " + connection.unwrap(PGConnection.class).escapeIdentifier(name));
      return true;
    } catch (SQLException e) {
      if (DUPLICATE_DATABASE.equals(e.getSQLState())) {
        return false;
      }
      throw e;
    }
  }

  /** Stops the server, if it is running. */
  @Override
  public synchronized void close() throws IOException {
    Path pidFile = data.resolve("postmaster.pid");
    if (Files.notExists(pidFile)) {
      return;
    }
    if (processIn(pidFile).filter(this::servesThisFolder).isEmpty()) {
      Files.deleteIfExists(pidFile);
      return;
    }
    try {
      programs.run(folder, "pg_ctl", "stop", "-w", "-t", "15", "-m", "fast", "-D", data.toString());
    } catch (IOException e) {
      // A replication client that never confirms holds up a fast stop. The WAL has every commit.
      programs.run(folder, "pg_ctl", "stop", "-w", "-m", "immediate", "-D", data.toString());
    }
  }

  private static Optional<ProcessHandle> processIn(Path pidFile) throws IOException {
    return Files.readString(pidFile)
        .lines()
        .findFirst()
        .filter(line -> line.matches("\\d+"))
        .flatMap(line -> ProcessHandle.of(Long.parseLong(line)));
  }

  /** After a reboot, or in a copied folder, the recorded ID may be another process's. */
  private boolean servesThisFolder(ProcessHandle process) {
    ProcessHandle.Info info = process.info();
    return info.command().filter(command -> command.contains("postgres")).isPresent()
        && info.arguments().map(all -> List.of(all).contains(data.toString())).orElse(true);
  }

  private void requireSameMajorVersion() throws IOException {
    String stored = Files.readString(data.resolve("PG_VERSION")).strip();
    String ours = programs.majorVersion(folder);
    if (!stored.equals(ours)) {
      throw new StartupException(
          "The database in %s was made by PostgreSQL %s, and this Lopper has PostgreSQL %s."
              .formatted(data, stored, ours),
          "Run the release that made it, or set LOPPER_DATA_DIR to another folder.");
    }
  }

  /** Builds the cluster beside its place, so that a kill leaves either all of it or none. */
  private void initialise() throws IOException {
    Path temporary = folder.resolve("temporary");
    FileSystemUtils.deleteRecursively(temporary);
    programs.run(
        folder,
        "initdb",
        "--pgdata=" + temporary,
        "--username=" + USER,
        "--pwfile=" + folder.resolve("password"),
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--locale=C");
    Files.move(temporary, data, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Sources and tools that were pointed at this server keep working while its port is free. */
  private static int readOrChoosePort(Path file) throws IOException {
    int port;
    try {
      port = claim(Integer.parseInt(Files.readString(file).strip()));
    } catch (IOException | IllegalArgumentException unknownOrTaken) {
      port = claim(0);
    }
    PrivateFiles.write(file, Integer.toString(port));
    return port;
  }

  private static int claim(int port) throws IOException {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return socket.getLocalPort();
    }
  }
}
