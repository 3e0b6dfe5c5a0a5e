package dev.lopper.access;

import dev.lopper.access.Accounts.Account;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Makes sure that someone can sign in, without there being a default password. */
@Component
class FirstAdmin implements SmartInitializingSingleton {
  private static final Logger log = LoggerFactory.getLogger(FirstAdmin.class);

  private final Accounts accounts;
  private final AuditLog audit;
  private final TransactionTemplate transaction;
  private final String configuredPassword;

  FirstAdmin(
      Accounts accounts, AuditLog audit, TransactionTemplate transaction, AccessSettings settings) {
    this.accounts = accounts;
    this.audit = audit;
    this.transaction = transaction;
    this.configuredPassword = settings.adminPassword();
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (!configuredPassword.isEmpty()) {
      transaction.executeWithoutResult(status -> applyConfiguredPassword());
    }
  }

  /**
   * Waits until Lopper is up, so that the password is printed last and a failed start wastes none.
   */
  @EventListener(ApplicationReadyEvent.class)
  void generatePasswordOnFirstStart() {
    String password = Digests.randomHex(12);
    if (Boolean.TRUE.equals(transaction.execute(status -> createIfFirst(password)))) {
      log.warn("Sign in as 'admin' with this password, which is shown only once: {}", password);
    }
  }

  private boolean createIfFirst(String password) {
    accounts.lock();
    boolean first = accounts.all().isEmpty();
    if (first) {
      create(password);
    }
    return first;
  }

  private void applyConfiguredPassword() {
    accounts.lock();
    Optional<Account> admin = accounts.named(Accounts.ADMIN);
    if (admin.isEmpty()) {
      create(configuredPassword);
    } else if (admin.get().user().role() != Role.ADMIN
        || !admin.get().hasPassword(configuredPassword)) {
      accounts.update(admin.get().user().name(), Role.ADMIN, Passwords.hash(configuredPassword));
      audit.record("change-password", "user", Accounts.ADMIN, null, null);
    }
  }

  private void create(String password) {
    accounts.add(Accounts.ADMIN, Role.ADMIN, Passwords.hash(password), null);
  }
}
