package dev.lopper.inbox;

import java.sql.Timestamp;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Keeps the time at which the source committed a change when the change is quarantined. */
@Service
public class SourceTimes {
  private final JdbcClient jdbc;

  SourceTimes(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** That of the oldest change in the pending segments up to a number, if it is known. */
  public Optional<Instant> oldestThrough(long tableId, long lastNumber) {
    return jdbc.sql(
            "SELECT nullif(min(coalesce(source_time, accepted_at)), '-infinity') FROM segment"
                + " WHERE table_id = ? AND number <= ?")
        .params(tableId, lastNumber)
        .query(Instant.class)
        .optional();
  }

  /** Gives this time to the entries that {@code adding} puts into the quarantine. */
  @Transactional(propagation = Propagation.MANDATORY)
  public void quarantineAt(long tableId, @Nullable Instant sourceTime, Runnable adding) {
    long lastBefore =
        jdbc.sql("SELECT coalesce(max(id), 0) FROM quarantined_change WHERE table_id = ?")
            .param(tableId)
            .query(Long.class)
            .single();
    adding.run();
    if (sourceTime != null) {
      jdbc.sql(
              "UPDATE quarantined_change SET source_time = ?"
                  + " WHERE table_id = ? AND id > ? AND source_time = '-infinity'")
          .params(Timestamp.from(sourceTime), tableId, lastBefore)
          .update();
    }
  }
}
