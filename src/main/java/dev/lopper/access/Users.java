package dev.lopper.access;

import dev.lopper.access.Accounts.Account;
import dev.lopper.support.RefusedException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Adds, changes and removes users. A change of role or password ends the user's sessions. */
@Service
public class Users {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.@+-]{0,99}");

  public record Saved(User user, boolean created) {}

  private final Accounts accounts;
  private final AuditLog audit;

  Users(Accounts accounts, AuditLog audit) {
    this.accounts = accounts;
    this.audit = audit;
  }

  public List<User> list() {
    return accounts.all().stream().map(Account::user).toList();
  }

  public User get(String name) {
    return account(name).user();
  }

  /** Creates or changes a local user. Without a password, an existing user keeps theirs. */
  @Transactional
  public Saved save(String name, Role role, @Nullable String password) {
    accounts.lock();
    Optional<Account> existing = accounts.named(name);
    return existing.isPresent()
        ? new Saved(change(existing.get(), role, password), false)
        : new Saved(create(name, role, password), true);
  }

  @Transactional
  public User create(String name, Role role, @Nullable String password) {
    String given = password == null ? "" : password;
    RefusedException.checkAll(
        () -> checkNewName(name), () -> checkRole(role), () -> Passwords.check(given));
    String hash = Passwords.hash(given);
    accounts.lock();
    checkNewName(name);
    return accounts.add(name, role, hash, null).user();
  }

  private void checkNewName(String name) {
    if (!NAME.matcher(name).matches() || name.equalsIgnoreCase("system")) {
      throw RefusedException.invalid(
          "name", "A user's name has 1 to 100 letters, digits or _ . @ + -, and is not 'system'.");
    }
    if (accounts.named(name).isPresent()) {
      throw RefusedException.invalid("name", "There is already a user named '" + name + "'.");
    }
  }

  @Transactional
  public void remove(String name) {
    accounts.lock();
    User user = account(name).user();
    if (user.origin() != User.Origin.SSO) {
      checkLocal(user);
    }
    checkAnotherAdminRemains(user);
    accounts.remove(user);
  }

  /** Returns who the user now is, for the one session that should go on. */
  @Transactional
  public Actor changePassword(String name, String password) {
    accounts.lock();
    Account account = account(name);
    change(account, account.user().role(), password);
    return account(name).actor();
  }

  private User change(Account account, Role role, @Nullable String password) {
    User before = account.user();
    checkRole(role);
    boolean newRole = role != before.role();
    boolean newPassword = password != null && !account.hasPassword(password);
    if (!newRole && !newPassword) {
      return before;
    }
    checkLocal(before);
    if (newRole) {
      checkAnotherAdminRemains(before);
    }
    String hash =
        password == null ? account.passwordHash() : Passwords.hash(Passwords.check(password));
    User after = accounts.update(before.name(), role, hash).user();
    if (newRole) {
      audit.record("update", "user", before.name(), before, after);
    }
    if (newPassword) {
      audit.record("change-password", "user", before.name(), null, null);
    }
    return after;
  }

  private Account account(String name) {
    return accounts.named(name).orElseThrow(() -> RefusedException.notFound("user", name));
  }

  private void checkAnotherAdminRemains(User leaving) {
    if (leaving.role() == Role.ADMIN
        && list().stream().filter(user -> user.role() == Role.ADMIN).count() == 1) {
      throw RefusedException.conflict(
          "'" + leaving.name() + "' is the only admin. Make another user an admin first.");
    }
  }

  private static void checkRole(Role role) {
    if (role == Role.INGEST) {
      throw RefusedException.invalid(
          "role", "INGEST is for tokens. A user is a VIEWER, EDITOR or ADMIN.");
    }
  }

  private static void checkLocal(User user) {
    switch (user.origin()) {
      case LOCAL -> {}
      case ENVIRONMENT ->
          throw RefusedException.conflict(
              "'admin' is defined by LOPPER_ADMIN_PASSWORD. Change or unset that variable.");
      case SSO ->
          throw RefusedException.conflict(
              "'" + user.name() + "' uses single sign-on. Change them at the provider.");
    }
  }
}
