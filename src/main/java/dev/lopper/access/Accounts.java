package dev.lopper.access;

import dev.lopper.support.Timestamps;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The stored users, with what proves who they are. Names match in any letter case. Adding or
 * removing one is audited here.
 */
@Repository
class Accounts {
  static final String ADMIN = "admin";

  record Account(User user, @Nullable String passwordHash, String sessionStamp) {
    boolean hasPassword(String password) {
      return passwordHash != null && Passwords.matches(password, passwordHash);
    }

    Actor actor() {
      Actor.Kind kind = passwordHash == null ? Actor.Kind.SSO_USER : Actor.Kind.LOCAL_USER;
      return new Actor(kind, user.name(), user.role(), List.of(), sessionStamp);
    }
  }

  private final JdbcClient jdbc;
  private final Clock clock;
  private final boolean adminIsConfigured;
  private final AuditLog audit;

  Accounts(JdbcClient jdbc, Clock clock, AccessSettings settings, AuditLog audit) {
    this.jdbc = jdbc;
    this.clock = clock;
    this.adminIsConfigured = !settings.adminPassword().isEmpty();
    this.audit = audit;
  }

  /** Makes other changes of users wait until this transaction ends. */
  void lock() {
    jdbc.sql("LOCK TABLE app_user IN SHARE ROW EXCLUSIVE MODE").update();
  }

  List<Account> all() {
    return query("SELECT * FROM app_user ORDER BY lower(name)");
  }

  Optional<Account> named(String name) {
    return query("SELECT * FROM app_user WHERE lower(name) = lower(?)", name).stream().findFirst();
  }

  Optional<Account> withSubject(String subject) {
    return query("SELECT * FROM app_user WHERE sso_subject = ?", subject).stream().findFirst();
  }

  Account add(String name, Role role, @Nullable String passwordHash, @Nullable String subject) {
    Account account =
        query(
                """
            INSERT INTO app_user (name, role, password_hash, sso_subject, created_at)
            VALUES (?, ?, ?, ?, ?) RETURNING *
            """,
                name,
                role.name(),
                passwordHash,
                subject,
                Timestamp.from(clock.instant()))
            .get(0);
    audit.record("create", "user", name, null, account.user());
    return account;
  }

  /** Also ends all of the user's sessions. */
  Account update(String name, Role role, @Nullable String passwordHash) {
    return query(
            """
            UPDATE app_user SET role = ?, password_hash = ?, session_stamp = gen_random_uuid()
            WHERE name = ? RETURNING *
            """,
            role.name(),
            passwordHash,
            name)
        .get(0);
  }

  void recordLogin(String name) {
    jdbc.sql("UPDATE app_user SET last_login_at = ? WHERE name = ?")
        .params(Timestamp.from(clock.instant()), name)
        .update();
  }

  void remove(User user) {
    jdbc.sql("DELETE FROM app_user WHERE name = ?").param(user.name()).update();
    audit.record("delete", "user", user.name(), user, null);
  }

  private List<Account> query(String sql, @Nullable Object... parameters) {
    return jdbc.sql(sql).params(parameters).query((row, number) -> account(row)).list();
  }

  private Account account(ResultSet row) throws SQLException {
    String name = row.getString("name");
    String passwordHash = row.getString("password_hash");
    User.Origin origin = User.Origin.LOCAL;
    if (passwordHash == null) {
      origin = User.Origin.SSO;
    } else if (adminIsConfigured && name.equals(ADMIN)) {
      origin = User.Origin.ENVIRONMENT;
    }
    User user =
        new User(
            name,
            Role.valueOf(row.getString("role")),
            origin,
            row.getTimestamp("created_at").toInstant(),
            Timestamps.readOrNull(row, "last_login_at"));
    return new Account(user, passwordHash, row.getString("session_stamp"));
  }
}
