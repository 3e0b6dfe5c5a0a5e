package dev.lopper.source.kafka;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.source.json.ChangeReader;
import dev.lopper.source.json.Message;
import dev.lopper.source.json.UnreadableChangeException;
import dev.lopper.source.kafka.Redelivery.Verdict;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The records of one partition that are fetched and not yet taken, and how far it has got. */
final class PartitionQueue {
  /** A record, what it is, and when it was sent, in milliseconds. */
  record Entry(ConsumerRecord<byte[], byte[]> record, RecordEvent event, long sentAt) {
    /** When the database committed it, if it says so, and otherwise when it was sent. */
    long committedAt() {
      long said = event instanceof RecordEvent.Changed changed ? changed.position().millis() : 0;
      return said > 0 ? Math.min(said, sentAt) : sentAt;
    }
  }

  private final Deque<Entry> entries = new ArrayDeque<>();
  private final String topicId;
  private final long adoptedUntil;
  private long offset;
  private @Nullable Integer epoch;
  private boolean inInbox;
  private @Nullable String lastDelete;
  private boolean lastDropped;
  private Redelivery redelivery;
  private PartitionState.@Nullable LastRead lastRead;

  /** Whether the last record is being fetched again, to see that it is still the same. */
  private boolean checking;

  /** Everything that was committed by this time has been taken; 0 if that is not known. */
  private long takenThrough;

  /** Everything that was sent before this time has been fetched. */
  private long fetchedThrough;

  PartitionQueue(PartitionState state) {
    topicId = state.topicId();
    adoptedUntil = state.adoptedUntil();
    offset = state.offset();
    epoch = state.epoch();
    inInbox = state.inInbox();
    lastDelete = state.lastDelete();
    lastDropped = state.lastDropped();
    redelivery = new Redelivery(state.marks());
    lastRead = state.lastRead();
  }

  PartitionState state() {
    return new PartitionState(
        topicId,
        offset,
        epoch,
        adoptedUntil,
        inInbox,
        lastDelete,
        lastDropped,
        redelivery.marks(),
        lastRead);
  }

  void add(Entry entry) {
    entries.add(entry);
    fetchedThrough(entry.sentAt());
  }

  void fetchedThrough(long millis) {
    fetchedThrough = Math.max(fetchedThrough, millis);
  }

  /** Says that the partition had no more to fetch at this time. */
  void atEnd(long millis) {
    fetchedThrough(millis);
    if (entries.isEmpty()) {
      takenThrough = Math.max(takenThrough, millis);
    }
  }

  long takenThrough() {
    return takenThrough;
  }

  boolean mayYetBring(long sentBefore) {
    return fetchedThrough < sentBefore;
  }

  int size() {
    return entries.size();
  }

  @Nullable Entry head() {
    return entries.peek();
  }

  List<Entry> first(int count) {
    return entries.stream().limit(count).toList();
  }

  long offset() {
    return offset;
  }

  /**
   * Where to fetch from: at the last record that was taken, while the partition holds it. With the
   * epoch, the consumer notices if a new leader has replaced what was read.
   */
  OffsetAndMetadata startFetching(long firstOffset) {
    long from = lastRead != null && lastRead.offset() >= firstOffset ? lastRead.offset() : offset;
    checking = from < offset;
    return new OffsetAndMetadata(from, Optional.ofNullable(epoch), "");
  }

  /** False for the record that was fetched only to be checked. Throws if it is another now. */
  boolean isNew(ConsumerRecord<byte[], byte[]> record) {
    checking &= record.offset() < offset;
    if (checking && !PartitionState.LastRead.of(record).equals(lastRead)) {
      throw new LogTruncationException(
          "The log was written anew",
          Map.of(new TopicPartition(record.topic(), record.partition()), record.offset()),
          Map.of());
    }
    return !checking;
  }

  /** Passes offsets that hold no record, such as the markers of a producer's transactions. */
  void skipTo(long position) {
    if (entries.isEmpty() && position > offset) {
      offset = position;
      epoch = null;
    }
  }

  boolean adopting() {
    return offset < adoptedUntil;
  }

  boolean inInbox() {
    return inInbox;
  }

  void inInbox(boolean pending) {
    inInbox = pending;
  }

  Redelivery redelivery() {
    return redelivery;
  }

  /** Forgets all that was read from an offset on. */
  void rewind(long to) {
    entries.clear();
    offset = Math.min(offset, to);
    epoch = null;
    lastDelete = null;
    lastDropped = true;
    redelivery = new Redelivery(Redelivery.Marks.NONE);
    fetchedThrough = 0;
    takenThrough = 0;
    lastRead = null;
    checking = false;
  }

  /** Takes the first record, and returns its change unless it is a duplicate or has none. */
  Optional<Change> take(ChangeReader reader, RecordBatch batch) {
    Entry entry = entries.remove();
    ConsumerRecord<byte[], byte[]> record = entry.record();
    offset = record.offset() + 1;
    epoch = record.leaderEpoch().orElse(null);
    lastRead = PartitionState.LastRead.of(record);
    takenThrough = Math.max(takenThrough, entry.committedAt() - 1);
    Optional<Change> change = changeOf(entry, reader, batch);
    if (!lastDropped) {
      batch.includes(Instant.ofEpochMilli(entry.committedAt()));
    }
    return change.map(
        taken ->
            taken.committedAt() != null
                ? taken
                : taken.at(Instant.ofEpochMilli(entry.committedAt())));
  }

  private Optional<Change> changeOf(Entry entry, ChangeReader reader, RecordBatch batch) {
    ConsumerRecord<byte[], byte[]> record = entry.record();
    if (entry.event() instanceof RecordEvent.Changed changed) {
      return takeChange(record, changed, reader, batch);
    }
    if (entry.event() instanceof RecordEvent.Unreadable unreadable) {
      batch.refuse(record, unreadable.reason());
      lastDelete = null;
      lastDropped = false;
      return Optional.empty();
    }
    return takeTombstone(record, reader, batch);
  }

  private Optional<Change> takeChange(
      ConsumerRecord<byte[], byte[]> record,
      RecordEvent.Changed event,
      ChangeReader reader,
      RecordBatch batch) {
    Verdict verdict =
        event.envelope().snapshot()
            ? redelivery.classifySnapshotRow(event.position())
            : redelivery.classify(event.position(), event.identity());
    Change change = event.change();
    lastDelete = change.op() == Op.DELETE ? reader.conceal(keyText(record)) : null;
    lastDropped = verdict == Verdict.DUPLICATE;
    if (lastDropped) {
      batch.duplicates++;
      return Optional.empty();
    }
    boolean mayExist = verdict == Verdict.UNSURE || record.offset() < adoptedUntil;
    return Optional.of(change.op() == Op.INSERT && mayExist ? change.asUpsert() : change);
  }

  /** It has no position of its own, so it shares the fate of the record before it. */
  private Optional<Change> takeTombstone(
      ConsumerRecord<byte[], byte[]> record, ChangeReader reader, RecordBatch batch) {
    byte[] key = record.key();
    if (lastDropped || key == null || reader.conceal(keyText(record)).equals(lastDelete)) {
      return Optional.empty();
    }
    try {
      return Optional.of(Change.delete(reader.readKey(Message.of(key))));
    } catch (UnreadableChangeException e) {
      String fault = RecordEvent.foreignFormat(key).orElse(e.getMessage());
      batch.refuse(record, "The key of this tombstone cannot be read. " + fault);
      return Optional.empty();
    }
  }

  private static String keyText(ConsumerRecord<byte[], byte[]> record) {
    return record.key() == null ? "" : Base64.getEncoder().encodeToString(record.key());
  }
}
