package dev.lopper.access;

import dev.lopper.access.Accounts.Account;
import dev.lopper.support.RefusedException;
import java.util.Optional;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Decides who someone is when they sign in, and whether their session is still valid. */
@Service
public class Logins {
  private final Accounts accounts;
  private final LoginThrottle throttle;
  private final AuditLog audit;

  Logins(Accounts accounts, LoginThrottle throttle, AuditLog audit) {
    this.accounts = accounts;
    this.throttle = throttle;
    this.audit = audit;
  }

  /**
   * Empty if the name or the password is wrong; a {@link RefusedException} after too many such
   * tries.
   */
  public Optional<Actor> withPassword(String name, String password, String address) {
    throttle.countAttempt(name, address);
    Optional<Account> account =
        name.indexOf('\0') >= 0
            ? Optional.empty()
            : accounts.named(name).filter(found -> found.passwordHash() != null);
    if (account.isEmpty()) {
      // Takes as long as checking one, so that the delay does not tell which names exist.
      Passwords.hash(password);
      return Optional.empty();
    }
    if (!account.get().hasPassword(password)) {
      return Optional.empty();
    }
    throttle.succeeded(name, address);
    accounts.recordLogin(account.get().user().name());
    return Optional.of(account.get().actor());
  }

  /**
   * Signs in someone whom the provider vouches for. They are known by their subject alone, since
   * people can often choose the name.
   */
  @Transactional
  public Actor withProvider(String subject, String name, Role role) {
    accounts.lock();
    Account account = accounts.withSubject(subject).orElseGet(() -> enrol(subject, name, role));
    User before = account.user();
    if (before.role() != role) {
      account = accounts.update(before.name(), role, null);
      audit.record("update", "user", before.name(), before, account.user());
    }
    accounts.recordLogin(before.name());
    return account.actor();
  }

  /** Ends the sessions of someone to whom the provider no longer gives any role. */
  @Transactional
  public void deniedByProvider(String subject) {
    accounts.lock();
    accounts.withSubject(subject).map(Account::user).ifPresent(accounts::remove);
  }

  /** False once the user has been removed, or their role or password has changed. */
  public boolean isSessionValid(Actor actor) {
    return accounts
        .named(actor.name())
        .filter(account -> account.sessionStamp().equals(actor.sessionStamp()))
        .isPresent();
  }

  private Account enrol(String subject, String claimedName, Role role) {
    String name = claimedName.replaceAll("[^\\p{L}\\p{N}_.@+-]", "_");
    if (name.equalsIgnoreCase(Accounts.ADMIN)
        || name.equalsIgnoreCase("system")
        || name.chars().allMatch(c -> c == '.')
        || accounts.named(name).isPresent()) {
      name += "-" + Digests.sha256(subject).substring(0, 8);
    }
    return accounts.add(name, role, null, subject);
  }
}
