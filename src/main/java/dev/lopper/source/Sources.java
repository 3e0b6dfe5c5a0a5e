package dev.lopper.source;

import dev.lopper.access.AuditLog;
import dev.lopper.access.Secrets;
import dev.lopper.support.Names;
import dev.lopper.support.RefusedException;
import dev.lopper.support.StoredJson;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The store of sources. Saving one does not connect to it; its preflight does. */
@Service
public class Sources {
  private static final int TOKEN_LENGTH = 8;

  private final JdbcClient jdbc;
  private final Secrets secrets;
  private final AuditLog audit;

  Sources(JdbcClient jdbc, Secrets secrets, AuditLog audit) {
    this.jdbc = jdbc;
    this.secrets = secrets;
    this.audit = audit;
  }

  public List<Source> all() {
    return jdbc.sql("SELECT * FROM source ORDER BY name").query((row, index) -> read(row)).list();
  }

  public Optional<Source> find(String name) {
    return jdbc.sql("SELECT * FROM source WHERE name = ?")
        .param(name)
        .query((row, index) -> read(row))
        .optional();
  }

  public Source get(String name) {
    return find(name).orElseThrow(() -> RefusedException.notFound("source", name));
  }

  public Credentials credentials(Source source) {
    return jdbc.sql("SELECT sealed_password, sealed_client_key FROM source WHERE name = ?")
        .param(source.name())
        .query((row, index) -> new Credentials(open(row.getString(1)), open(row.getString(2))))
        .optional()
        .orElseThrow(() -> RefusedException.notFound("source", source.name()));
  }

  /** The settings that a save would store. Refuses as the save would. */
  public SourceSettings preview(String name, SourceRequest request) {
    return SourceRules.read(request, find(Names.check(name)).orElse(null));
  }

  /** Creates or replaces a source, and says whether it is new. */
  @Transactional
  public boolean save(String name, SourceRequest request) {
    jdbc.sql("SELECT pg_advisory_xact_lock(hashtext('source settings'))").query().singleRow();
    SourceSettings settings = preview(name, request);
    Source old = find(name).orElse(null);
    if (old == null) {
      jdbc.sql("INSERT INTO source (name, token, version, settings) VALUES (?, ?, 0, '')")
          .params(name, UUID.randomUUID().toString().substring(0, TOKEN_LENGTH))
          .update();
      jdbc.sql("INSERT INTO source_state (source_name) VALUES (?)").param(name).update();
    }
    boolean newPassword = replace(name, "sealed_password", request.password());
    boolean newKey = replace(name, "sealed_client_key", clientKey(request));
    if (old == null || newPassword || newKey || !old.settings().equals(settings)) {
      jdbc.sql("UPDATE source SET settings = ?, version = version + 1 WHERE name = ?")
          .params(StoredJson.write(settings), name)
          .update();
      audit.record(old == null ? "create" : "update", "source", name, old, get(name));
    }
    return old == null;
  }

  /** Whether a save would store, replace or remove the password. */
  public boolean replacesPassword(String name, SourceRequest request) {
    return differs(name, "sealed_password", request.password());
  }

  public boolean replacesClientKey(String name, SourceRequest request) {
    return differs(name, "sealed_client_key", clientKey(request));
  }

  private static @Nullable String clientKey(SourceRequest request) {
    String key = request.clientKey();
    return key == null ? null : SourceRules.clientKey(key).orElse("");
  }

  private boolean differs(String name, String column, @Nullable String secret) {
    return secret != null && !secret.equals(stored(name, column));
  }

  /** Says whether the secret has changed. Null keeps it, and empty text removes it. */
  private boolean replace(String name, String column, @Nullable String secret) {
    if (secret == null || !differs(name, column, secret)) {
      return false;
    }
    jdbc.sql("UPDATE source SET " + column + " = ? WHERE name = ?")
        .param(secret.isEmpty() ? null : secrets.seal(secret))
        .param(name)
        .update();
    return true;
  }

  /** Null if its key is gone, so that giving the secret again fixes that. */
  private @Nullable String stored(String name, String column) {
    try {
      return jdbc.sql("SELECT " + column + " FROM source WHERE name = ?")
          .param(name)
          .query((row, index) -> Objects.requireNonNullElse(open(row.getString(1)), ""))
          .optional()
          .orElse("");
    } catch (RefusedException unreadable) {
      return null;
    }
  }

  private @Nullable String open(@Nullable String sealed) {
    return sealed == null ? null : secrets.open(sealed);
  }

  private static Source read(ResultSet row) throws SQLException {
    return new Source(
        row.getString("name"),
        row.getString("token"),
        row.getLong("version"),
        StoredJson.read(row.getString("settings"), SourceJson.class).toSettings(),
        row.getString("sealed_password") != null,
        row.getString("sealed_client_key") != null);
  }
}
