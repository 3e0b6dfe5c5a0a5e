package dev.lopper.source;

import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** The lease to run a source. It is timed by the database's clock, which all replicas share. */
@Component
class Leases {
  private static final String EXPIRY = "now() + interval '15 seconds'";

  private final JdbcClient jdbc;
  private final TransactionTemplate transaction;

  Leases(JdbcClient jdbc, TransactionTemplate transaction) {
    this.jdbc = jdbc;
    this.transaction = transaction;
  }

  boolean acquire(String source, UUID holder) {
    return jdbc.sql(
                "UPDATE source_state SET holder = ?, held_until = "
                    + EXPIRY
                    + ", state = CASE WHEN state IN ('FAILING', 'NEEDS_RESYNC') THEN state"
                    + " ELSE 'STARTING' END WHERE source_name = (SELECT source_name FROM"
                    + " source_state WHERE source_name = ? AND held_until < now()"
                    + " FOR UPDATE SKIP LOCKED)")
            .params(holder, source)
            .update()
        > 0;
  }

  boolean renew(UUID holder) {
    return jdbc.sql("UPDATE source_state SET held_until = " + EXPIRY + " WHERE holder = ?")
            .param(holder)
            .update()
        > 0;
  }

  void release(UUID holder) {
    jdbc.sql("UPDATE source_state SET held_until = '-infinity' WHERE holder = ?")
        .param(holder)
        .update();
  }

  /** Says whether the work was done, in a transaction during which nobody could take over. */
  boolean commit(UUID holder, Runnable work) {
    return Boolean.TRUE.equals(
        transaction.execute(
            status -> {
              // A replica that freezes in here must not keep its locks for ever.
              jdbc.sql("SET LOCAL idle_in_transaction_session_timeout = '15s'").update();
              boolean held =
                  !jdbc.sql("SELECT 1 FROM source_state WHERE holder = ? FOR KEY SHARE")
                      .param(holder)
                      .query()
                      .listOfRows()
                      .isEmpty();
              if (held) {
                work.run();
              }
              return held;
            }));
  }

  void report(UUID holder, SourceStatus.State state, @Nullable String error) {
    jdbc.sql("UPDATE source_state SET state = ?, error = ? WHERE holder = ?")
        .param(state.name())
        .param(error)
        .param(holder)
        .update();
  }

  void report(UUID holder, Lag lag) {
    jdbc.sql(
            "UPDATE source_state SET lag_bytes = ?, retained_wal_bytes = ?, lag_messages = ?,"
                + " measured_at = now() WHERE holder = ?")
        .param(lag.bytes())
        .param(lag.retainedWalBytes())
        .param(lag.messages())
        .param(holder)
        .update();
  }

  void countDuplicates(UUID holder, long duplicates) {
    jdbc.sql("UPDATE source_state SET repeats_dropped = repeats_dropped + ? WHERE holder = ?")
        .params(duplicates, holder)
        .update();
  }
}
