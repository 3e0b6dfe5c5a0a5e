package dev.lopper.source.kafka;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.source.json.ChangeReader;
import dev.lopper.source.json.Envelope;
import dev.lopper.source.json.Message;
import dev.lopper.source.json.UnreadableChangeException;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** What a Kafka record turned out to be. */
sealed interface RecordEvent {
  String OLD_KEY = "__debezium.oldkey";
  String NEW_KEY = "__debezium.newkey";

  /**
   * One of Debezium's envelopes.
   *
   * @param key null for a TRUNCATE
   * @param half whether it is the delete or the insert of a primary-key update
   * @param otherKey the key in that other half, if its header could be read
   */
  record Changed(
      Envelope envelope,
      LogPosition position,
      @Nullable Key key,
      boolean half,
      @Nullable Row otherKey)
      implements RecordEvent {
    Change change() {
      return envelope.change();
    }

    Object identity() {
      return key == null ? Op.TRUNCATE : List.of(change().op(), key);
    }
  }

  record Tombstone() implements RecordEvent {}

  record Unreadable(String reason) implements RecordEvent {}

  static RecordEvent of(
      ConsumerRecord<byte[], byte[]> record, ChangeReader reader, List<String> keyColumns) {
    byte[] value = record.value();
    if (value == null) {
      return new Tombstone();
    }
    Optional<String> foreign = foreignFormat(value);
    if (foreign.isPresent()) {
      return new Unreadable(foreign.get());
    }
    // Read in any case: the quarantine can conceal a renamed column only once the reader has seen
    // it.
    RecordEvent event = read(record, value, reader, keyColumns);
    byte[] key = record.key();
    List<String> missing = key == null ? List.of() : reader.columnsMissingFromKey(Message.of(key));
    if (!missing.isEmpty()) {
      return new Unreadable(
          "The message key has the columns %s, which primaryKey lacks, so rows could be merged into one or arrive out of order. Add them to primaryKey, and rewind."
              .formatted(missing));
    }
    return event;
  }

  private static RecordEvent read(
      ConsumerRecord<byte[], byte[]> record,
      byte[] value,
      ChangeReader reader,
      List<String> keyColumns) {
    try {
      return reader
          .read(Message.of(value))
          .map(envelope -> changed(record, envelope, reader, keyColumns))
          .orElseGet(Tombstone::new);
    } catch (UnreadableChangeException e) {
      boolean unwrapped = e.problems().get(0).field().equals("op");
      return new Unreadable(
          e.getMessage()
              + (unwrapped
                  ? " Lopper needs Debezium's envelope, without ExtractNewRecordState."
                  : ""));
    }
  }

  private static RecordEvent changed(
      ConsumerRecord<byte[], byte[]> record,
      Envelope envelope,
      ChangeReader reader,
      List<String> keyColumns) {
    Op op = envelope.change().op();
    Header other =
        (op == Op.DELETE || op == Op.INSERT) && !keyColumns.isEmpty()
            ? record.headers().lastHeader(op == Op.DELETE ? NEW_KEY : OLD_KEY)
            : null;
    return new Changed(
        envelope,
        LogPosition.of(envelope.source()),
        op == Op.TRUNCATE ? null : keyOf(record, envelope, keyColumns),
        other != null,
        other == null ? null : keyIn(other.value(), reader));
  }

  /** Without a key, two equal rows at one position may both be new, so no record has another's. */
  private static Key keyOf(
      ConsumerRecord<byte[], byte[]> record, Envelope envelope, List<String> keyColumns) {
    return keyColumns.isEmpty()
        ? new Key(List.of(Long.toString(record.offset())))
        : Key.of(envelope.change().subject(), keyColumns);
  }

  /** A header seldom has a schema, so a key of a logical type may not be readable from it. */
  private static @Nullable Row keyIn(byte @Nullable [] header, ChangeReader reader) {
    try {
      return header == null ? null : reader.readKey(Message.of(header));
    } catch (UnreadableChangeException e) {
      return null;
    }
  }

  /** Goes by the first bytes, with which no JSON starts. */
  static Optional<String> foreignFormat(byte[] value) {
    boolean registry = value.length >= 5 && value[0] == 0;
    boolean glue = value.length >= 18 && value[0] == 3;
    boolean single = value.length >= 10 && value[0] == (byte) 0xC3 && value[1] == 1;
    boolean file = value.length >= 4 && value[0] == 'O' && value[1] == 'b' && value[2] == 'j';
    return registry || glue || single || file
        ? Optional.of(
            "This is Avro, or another format of a schema registry, which Lopper cannot read yet."
                + " Set the connector's key.converter and value.converter to"
                + " org.apache.kafka.connect.json.JsonConverter.")
        : Optional.empty();
  }
}
