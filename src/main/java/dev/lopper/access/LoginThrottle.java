package dev.lopper.access;

import dev.lopper.support.RefusedException;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Limits wrong passwords, in the database so that all replicas count together. An attempt is
 * counted before its password is checked, so that many at once gain nothing.
 */
@Component
class LoginThrottle {
  private static final Duration WINDOW = Duration.ofMinutes(5);

  private record Counter(String key, int limit) {}

  record Count(int attempts, Instant expiresAt) {}

  private final JdbcClient jdbc;
  private final Clock clock;

  LoginThrottle(JdbcClient jdbc, Clock clock) {
    this.jdbc = jdbc;
    this.clock = clock;
  }

  /** Counts an attempt, and refuses it if there have been too many. */
  void countAttempt(String user, String address) {
    Instant now = clock.instant();
    jdbc.sql(
            """
            DELETE FROM login_attempt WHERE counter IN
              (SELECT counter FROM login_attempt WHERE expires_at <= ? FOR UPDATE SKIP LOCKED)
            """)
        .param(Timestamp.from(now))
        .update();
    for (Counter counter : counters(user, address)) {
      Count count = increment(counter, now);
      if (count.attempts() > counter.limit()) {
        Duration wait = Duration.between(now, count.expiresAt());
        long minutes = Math.max(1, wait.plusSeconds(59).toMinutes());
        throw RefusedException.tryLater(
            "Too many wrong passwords. Try again in " + minutes + " min.", wait);
      }
    }
  }

  /** Takes back the attempt, and the mistakes that this user made from this address. */
  void succeeded(String user, String address) {
    List<Counter> counters = counters(user, address);
    jdbc.sql("DELETE FROM login_attempt WHERE counter = ?").param(counters.get(0).key()).update();
    for (Counter counter : counters.subList(1, counters.size())) {
      jdbc.sql("UPDATE login_attempt SET attempts = attempts - 1 WHERE counter = ?")
          .param(counter.key())
          .update();
    }
  }

  private Count increment(Counter counter, Instant now) {
    return jdbc.sql(
            """
            INSERT INTO login_attempt VALUES (?, 1, ?)
            ON CONFLICT (counter) DO UPDATE SET attempts = login_attempt.attempts + 1
            RETURNING attempts, expires_at
            """)
        .params(counter.key(), Timestamp.from(now.plus(WINDOW)))
        .query(Count.class)
        .single();
  }

  /** Narrowest first, so that one address cannot lock a user out everywhere. */
  private static List<Counter> counters(String user, String address) {
    // Hashed, because people type their password into the name field.
    String name = Digests.sha256(user.toLowerCase(Locale.ROOT));
    return List.of(
        new Counter(name + " at " + address, 5),
        new Counter("anyone at " + address, 100),
        new Counter(name + " anywhere", 50));
  }
}
