package dev.lopper.source.push;

import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.SegmentSpool;
import dev.lopper.inbox.SegmentWriter;
import dev.lopper.source.Backpressure;
import dev.lopper.source.json.ChangeReader;
import dev.lopper.source.json.ChangeReaders;
import dev.lopper.source.push.IdempotencyKeys.FirstUse;
import dev.lopper.source.push.IdempotencyKeys.Receipt;
import dev.lopper.support.ConcurrencyLimiter;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.support.web.SentBody;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SourceRef;
import dev.lopper.table.Tables;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Takes a request's changes into the inbox: all of them, once, or none. */
@Service
public class Pushes {
  private static final int LONGEST_KEY = 255;
  private static final Duration RETRY_WHEN_FULL = Duration.ofSeconds(30);

  private final Tables tables;
  private final Inbox inbox;
  private final Backpressure backpressure;
  private final ChangeReaders readers;
  private final IdempotencyKeys keys;
  private final TransactionTemplate transaction;
  private final AtomicLong bytesOfAllBodies = new AtomicLong();

  // Reading is bound by the processor, so taking turns costs no speed, and it bounds the memory.
  private final ConcurrencyLimiter smallBodies = ConcurrencyLimiter.of(16);
  private final ConcurrencyLimiter largeBodies = ConcurrencyLimiter.oneForEach(160);

  /** Reading a change of the largest size takes up to about half of its share. */
  private final ConcurrencyLimiter largeChanges = ConcurrencyLimiter.oneForEach(320);

  Pushes(
      Tables tables,
      Inbox inbox,
      Backpressure backpressure,
      ChangeReaders readers,
      IdempotencyKeys keys,
      TransactionTemplate transaction) {
    this.tables = tables;
    this.inbox = inbox;
    this.backpressure = backpressure;
    this.readers = readers;
    this.keys = keys;
    this.transaction = transaction;
  }

  /** Returns once the changes are durable. */
  public AcceptedChanges accept(String tableName, @Nullable String idempotencyKey, SentBody sent)
      throws IOException {
    try (ReceivedBody body = new ReceivedBody(bytesOfAllBodies)) {
      // A sender that is refused while it still writes sees a broken connection, not the reason.
      body.receive(sent);
      ReplicatedTable table = tables.get(tableName);
      Receipt receipt = receipt(table, Texts.orNull(idempotencyKey), body);
      Optional<AcceptedChanges> repeat = receipt == null ? Optional.empty() : ifRepeated(receipt);
      if (repeat.isPresent()) {
        return repeat.get();
      }
      checkOpen(table);
      return readAndAppend(table, body, receipt, readers.open(table), true);
    }
  }

  private static @Nullable Receipt receipt(
      ReplicatedTable table, @Nullable String key, ReceivedBody body) throws IOException {
    if (key != null && key.length() > LONGEST_KEY) {
      throw RefusedException.invalid(
          IdempotencyKeys.HEADER, "An Idempotency-Key has at most " + LONGEST_KEY + " characters.");
    }
    return key == null ? null : new Receipt(table.id(), key, body.digest());
  }

  private Optional<AcceptedChanges> ifRepeated(Receipt receipt) {
    return keys.firstUse(receipt).map(first -> answerRepeat(receipt, first));
  }

  private static AcceptedChanges answerRepeat(Receipt receipt, FirstUse first) {
    if (!first.bodySha256().equals(receipt.digest())) {
      throw RefusedException.invalid(
          IdempotencyKeys.HEADER,
          ("The Idempotency-Key '%s' was already used with another body, so nothing was added. If"
                  + " these changes are new, send them with a key of their own.")
              .formatted(receipt.key()));
    }
    return new AcceptedChanges(first.accepted());
  }

  private void checkOpen(ReplicatedTable table) {
    SourceRef source = table.settings().source();
    if (source != null) {
      throw RefusedException.conflict(
          "The table '%s' takes its changes from the source '%s', so none can be pushed to it."
              .formatted(table.name(), source.name()));
    }
    if (inbox.backlog(table.id()).bytes() >= inbox.capacity()) {
      throw RefusedException.tryLater(
          "The inbox of '%s' is full, and takes changes again once some have been merged."
              .formatted(table.name()),
          RETRY_WHEN_FULL);
    }
  }

  private AcceptedChanges readAndAppend(
      ReplicatedTable table,
      ReceivedBody body,
      @Nullable Receipt receipt,
      ChangeReader reader,
      boolean mayBeStale)
      throws IOException {
    Optional<ReplicatedTable> renamed;
    Optional<ChangeReader> fresher;
    // The turns last until the commit, since a segment is in memory again while it is appended.
    try (ConcurrencyLimiter.Permit permit = (body.isSmall() ? smallBodies : largeBodies).permit();
        ConcurrencyLimiter.Permit largeChange = largeChanges.permit();
        SegmentSpool segments = new SegmentSpool()) {
      permit.acquire();
      SegmentWriter writer = new SegmentWriter(segments);
      List<FieldProblem> problems =
          BatchReader.read(
              new MessageCutter(body.read(), largeChange::acquire), reader, writer::add);
      writer.finish();
      boolean doubt = mayBeStale && (!problems.isEmpty() || reader.metUnknownColumn());
      renamed = readers.followRenames(table, reader);
      fresher =
          renamed
              .map(readers::open)
              .or(() -> doubt ? readers.reopenIfAltered(table, reader) : Optional.empty());
      if (fresher.isEmpty()) {
        if (!problems.isEmpty()) {
          throw RefusedException.invalid(problems);
        }
        return Objects.requireNonNull(
            transaction.execute(status -> append(table, segments, receipt, reader)));
      }
    }
    return readAndAppend(
        renamed.orElse(table), body, receipt, fresher.get(), mayBeStale && renamed.isPresent());
  }

  private AcceptedChanges append(
      ReplicatedTable table,
      SegmentSpool segments,
      @Nullable Receipt receipt,
      ChangeReader reader) {
    if (receipt != null) {
      if (!keys.claim(receipt, segments.changes())) {
        return ifRepeated(receipt)
            .orElseThrow(() -> RefusedException.notFound("table", table.name()));
      }
      keys.forgetOld(table.id());
    }
    segments.inGroups(group -> inbox.append(table.id(), group));
    readers.keepAddedColumns(table, reader);
    backpressure.check(table.id());
    return new AcceptedChanges(segments.changes());
  }
}
