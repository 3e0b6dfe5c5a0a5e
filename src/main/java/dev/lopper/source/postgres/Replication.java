package dev.lopper.source.postgres;

import dev.lopper.source.Lag;
import dev.lopper.source.Source;
import dev.lopper.source.SourceException;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** A source's slot and the log that it reads, at the source. */
final class Replication {
  static final int FAILOVER_SLOTS_SINCE = 17;

  private static final int LONGEST_NAME_PART = 40;
  private static final int RELEASE_CHECKS = 50;

  /**
   * {@code confirmed} is 0 while the slot is being created. An invalid one has no retained size.
   */
  record Slot(long confirmed, @Nullable Long retainedBytes, boolean invalid) {}

  private final SourceConnection sourceConnection;
  private final String name;
  private final Publication publication;
  private final String publicationName;

  Replication(SourceConnection sourceConnection, Source source) {
    this.sourceConnection = sourceConnection;
    this.name = nameOf(source);
    this.publicationName = Publication.nameOf(source);
    this.publication = new Publication(sourceConnection, source);
  }

  static String nameOf(Source source) {
    String plain = source.name().toLowerCase(Locale.ROOT).replace('-', '_');
    return "lopper_%s_%s"
        .formatted(plain.substring(0, Math.min(plain.length(), LONGEST_NAME_PART)), source.token());
  }

  /** How far the log is written. */
  long logEnd() {
    return sourceConnection.number("SELECT pg_current_wal_lsn() - '0/0'");
  }

  /** Every row written so far lies before this position, and every later one after it. */
  long nextWrite() {
    return sourceConnection.number("SELECT pg_current_wal_insert_lsn() - '0/0'");
  }

  /**
   * Commits a message, and returns its position. The stream then passes a commit although no
   * published table has changed, and no table is needed for it.
   */
  long heartbeat() {
    return sourceConnection.number("SELECT pg_logical_emit_message(true, 'lopper', '') - '0/0'");
  }

  Optional<Slot> slot() {
    return sourceConnection.first(
        "SELECT confirmed_flush_lsn - '0/0', (pg_current_wal_lsn() - restart_lsn)::int8, wal_status = 'lost'"
            + " FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()",
        row -> new Slot(row.getLong(1), row.getObject(2, Long.class), row.getBoolean(3)),
        name);
  }

  Lag lag(long reached) {
    long unread = logEnd() - reached;
    // A log that ends before the position is another log.
    return new Lag(unread < 0 ? null : unread, slot().map(Slot::retainedBytes).orElse(null), null);
  }

  /** The server's time, if it has written nothing after a position. */
  Optional<Instant> timeIfIdleSince(long reached) {
    return sourceConnection.first(
        "SELECT now() WHERE pg_current_wal_insert_lsn() - '0/0' <= ?",
        row -> row.getTimestamp(1).toInstant(),
        reached);
  }

  /** Why the stream cannot go on from a position without a gap, if it cannot. */
  Optional<String> loss(long reached) {
    // A standby may have the slot by the time it is promoted, and the primary may come back.
    if (sourceConnection.number("SELECT pg_is_in_recovery()::int") == 1) {
      throw new SourceException("This server is a standby. Promote it, or connect to the primary.");
    }
    Slot slot = slot().orElse(null);
    if (slot == null) {
      return Optional.of("The replication slot " + name + " is gone.");
    }
    if (slot.invalid()) {
      return Optional.of(
          "PostgreSQL has invalidated the slot %s, as it does past max_slot_wal_keep_size or idle_replication_slot_timeout."
              .formatted(name));
    }
    if (slot.confirmed() > reached) {
      return Optional.of("The slot " + name + " has been moved past what Lopper has stored.");
    }
    if (nextWrite() < reached) {
      return Optional.of("The database has been restored to before what Lopper has stored.");
    }
    return publication.exists()
        ? Optional.empty()
        : Optional.of("The publication " + publicationName + " is gone.");
  }

  /** Waits for every transaction that is open on the server. */
  long createSlot() {
    return sourceConnection.number(
        "SELECT lsn - '0/0' FROM pg_create_logical_replication_slot(?, 'pgoutput')", name);
  }

  boolean lacksFailover() {
    String plain = "SELECT count(*) FROM pg_replication_slots WHERE slot_name = ? AND NOT failover";
    return sourceConnection.version() >= FAILOVER_SLOTS_SINCE
        && sourceConnection.number(plain, name) > 0;
  }

  /** Has standbys keep a copy of the idle slot. It needs a connection for replication. */
  void enableFailover() {
    sourceConnection.execute("ALTER_REPLICATION_SLOT " + name + " (FAILOVER true)");
  }

  /**
   * Makes the stream start exactly after a position, which may not have been acknowledged, and says
   * whether the slot had to move.
   */
  boolean advanceTo(long reached) {
    return sourceConnection
        .first(
            "SELECT pg_replication_slot_advance(slot_name, ?::pg_lsn) FROM pg_replication_slots"
                + " WHERE slot_name = ? AND confirmed_flush_lsn - '0/0' < ?",
            row -> true,
            LogSequenceNumber.valueOf(reached).asString(),
            name,
            reached)
        .isPresent();
  }

  /** Ends the connection of a replica that has died or frozen, which would hold it for minutes. */
  void takeSlot() {
    String evict =
        "SELECT count(pg_terminate_backend(active_pid)) FROM pg_replication_slots"
            + " WHERE slot_name = ? AND active";
    for (int i = 0; sourceConnection.number(evict, name) > 0; i++) {
      if (i == RELEASE_CHECKS) {
        throw new SourceException("Another connection does not let go of the slot " + name + ".");
      }
      sourceConnection.execute("SELECT pg_sleep(0.1)");
    }
  }

  /**
   * Keeps others from creating or dropping the slot until this connection closes. A request that
   * deletes the source may be trying to, beside the replica that runs it.
   */
  void lock() {
    sourceConnection.list("SELECT pg_advisory_lock(hashtext(?))", row -> true, name);
  }

  /** Drops Lopper's own publication too. */
  void drop() {
    lock();
    takeSlot();
    sourceConnection.list(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?",
        row -> true,
        name);
    publication.dropOwn(name);
  }
}
