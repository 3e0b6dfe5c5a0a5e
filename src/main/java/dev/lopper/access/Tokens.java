package dev.lopper.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.support.Names;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Timestamps;
import java.security.MessageDigest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Issues, checks and revokes API tokens. Only a hash of each is stored. */
@Service
public class Tokens {
  private static final String PREFIX = "lop_";
  private static final String CONFIGURED_TOKEN = "from-environment";
  private static final Duration USE_RECORDED_EVERY = Duration.ofMinutes(1);
  private static final Instant LATEST_EXPIRY = Instant.parse("9999-12-31T00:00:00Z");

  /** A new token with its secret, which cannot be had again. */
  public record IssuedToken(
      String token, String name, Role role, List<String> tables, @Nullable Instant expiresAt) {
    @Override
    public String toString() {
      return "IssuedToken[" + name + "]";
    }
  }

  private final JdbcClient jdbc;
  private final AuditLog audit;
  private final Clock clock;
  private final byte[] configuredHash;

  Tokens(JdbcClient jdbc, AuditLog audit, Clock clock, AccessSettings settings) {
    this.jdbc = jdbc;
    this.audit = audit;
    this.clock = clock;
    this.configuredHash =
        settings.adminToken().isEmpty()
            ? new byte[0]
            : Digests.sha256(settings.adminToken()).getBytes(UTF_8);
  }

  @Transactional
  public IssuedToken issue(
      String name, Role role, List<String> tables, @Nullable Instant expiresAt) {
    RefusedException.checkAll(
        () -> checkName(name), () -> checkTables(role, tables), () -> checkExpiry(expiresAt));
    String secret = PREFIX + Digests.randomHex(24);
    Token token =
        jdbc.sql(
                """
                INSERT INTO api_token
                  (name, hash, role, table_names, created_by, created_at, expires_at)
                VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO NOTHING RETURNING *
                """)
            .params(name, Digests.sha256(secret), role.name())
            .param(tables.stream().distinct().toArray(String[]::new))
            .params(Actor.currentName(), Timestamp.from(clock.instant()))
            .param(expiresAt == null ? null : Timestamp.from(expiresAt))
            .query((row, number) -> token(row))
            .optional()
            .orElseThrow(
                () ->
                    RefusedException.conflict(
                        "A token named '" + name + "' exists. Revoke it, or pick another name."));
    audit.record("create", "token", name, null, token);
    return new IssuedToken(secret, name, role, token.tables(), token.expiresAt());
  }

  @Transactional
  public void revoke(String name) {
    Token token =
        jdbc.sql("DELETE FROM api_token WHERE name = ? RETURNING *")
            .param(name)
            .query((row, number) -> token(row))
            .optional()
            .orElseThrow(() -> RefusedException.notFound("token", name));
    audit.record("revoke", "token", name, token, null);
  }

  public List<Token> list() {
    return jdbc.sql("SELECT * FROM api_token ORDER BY name").query((row, n) -> token(row)).list();
  }

  public boolean hasConfiguredToken() {
    return configuredHash.length > 0;
  }

  /** Who holds this secret, unless it is unknown, revoked or expired. */
  public Optional<Actor> authenticate(String secret) {
    String hash = Digests.sha256(secret);
    if (MessageDigest.isEqual(hash.getBytes(UTF_8), configuredHash)) {
      return Optional.of(Actor.token(CONFIGURED_TOKEN, Role.ADMIN, List.of()));
    }
    Instant now = clock.instant();
    Optional<Token> found =
        jdbc.sql("SELECT * FROM api_token WHERE hash = ?")
            .param(hash)
            .query((row, number) -> token(row))
            .optional()
            .filter(token -> !token.hasExpired(now));
    found.ifPresent(token -> recordUse(token, now));
    return found.map(token -> Actor.token(token.name(), token.role(), token.tables()));
  }

  private void recordUse(Token token, Instant now) {
    Instant last = token.lastUsedAt();
    if (last == null || last.plus(USE_RECORDED_EVERY).isBefore(now)) {
      jdbc.sql("UPDATE api_token SET last_used_at = ? WHERE name = ?")
          .params(Timestamp.from(now), token.name())
          .update();
    }
  }

  private static void checkName(String name) {
    if (Names.check(name).equals(CONFIGURED_TOKEN)) {
      throw RefusedException.invalid(
          "name", "That name is kept for the token in LOPPER_ADMIN_TOKEN.");
    }
  }

  public static void checkTables(Role role, List<String> tables) {
    if (!tables.isEmpty() && role != Role.INGEST) {
      throw RefusedException.invalid("tables", "Only an INGEST token can be limited to tables.");
    }
    for (String table : tables) {
      try {
        Names.check(table);
      } catch (RefusedException badName) {
        throw RefusedException.invalid(
            "tables", "'" + table + "' is no table's name. " + badName.detail());
      }
    }
  }

  private void checkExpiry(@Nullable Instant expiresAt) {
    if (expiresAt != null
        && (!expiresAt.isAfter(clock.instant()) || expiresAt.isAfter(LATEST_EXPIRY))) {
      throw RefusedException.invalid(
          "expiresAt", "The expiry must lie between now and the year 9999.");
    }
  }

  private static Token token(ResultSet row) throws SQLException {
    return new Token(
        row.getString("name"),
        Role.valueOf(row.getString("role")),
        List.of((String[]) row.getArray("table_names").getArray()),
        row.getString("created_by"),
        row.getTimestamp("created_at").toInstant(),
        Timestamps.readOrNull(row, "expires_at"),
        Timestamps.readOrNull(row, "last_used_at"));
  }
}
