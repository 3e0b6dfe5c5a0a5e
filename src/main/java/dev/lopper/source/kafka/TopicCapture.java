package dev.lopper.source.kafka;

import dev.lopper.inbox.TableDeletedException;
import dev.lopper.source.Lag;
import dev.lopper.source.SourceException;
import dev.lopper.source.SourceRun;
import dev.lopper.source.SourceStatus.State;
import dev.lopper.table.ReplicatedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;

/** Reads a source's topics into their tables, and follows the tables as they come and go. */
final class TopicCapture implements AutoCloseable {
  private static final Duration REVIEW = Duration.ofSeconds(1);
  private static final Duration POLL = Duration.ofMillis(250);

  /** A table whose topic can be read. */
  private record Available(
      ReplicatedTable table, Subscriptions.Subscription subscription, Topic topic) {
    Identity identity() {
      return new Identity(table.id(), subscription.generation(), topic.partitions().size());
    }
  }

  private record Identity(long tableId, UUID generation, int partitions) {}

  private record Trouble(State state, String why) {}

  /** A consumer is at one offset in a partition, so a second table of a topic needs another. */
  private record Lane(Consumer<byte[], byte[]> consumer, List<TopicReader> readers) {}

  private final TopicReader.Context context;
  private final SourceRun run;
  private final Brokers brokers;
  private final Subscriptions subscriptions;
  private final List<Lane> lanes = new ArrayList<>();
  private final Map<String, Topic.Complaint> complaints = new HashMap<>();
  private final Map<Identity, TopicReader> readers = new HashMap<>();

  TopicCapture(TopicReader.Context context, Brokers brokers, Subscriptions subscriptions) {
    this.context = context;
    this.run = context.run();
    this.brokers = brokers;
    this.subscriptions = subscriptions;
  }

  /** Returns when told to stop, or when the source has no table left. */
  void run() {
    while (!run.stopping()) {
      List<ReplicatedTable> tables = run.tables();
      if (tables.isEmpty()) {
        return;
      }
      try {
        review(tables);
        readUntil(context.clock().instant().plus(REVIEW));
      } catch (TopicWriter.OutdatedException | TableDeletedException e) {
        close();
      } catch (OffsetOutOfRangeException e) {
        // The next review starts from what is stored, and reports the gap.
        Topic.Complaint complaint =
            e instanceof LogTruncationException
                ? Topic.Complaint.DIVERGED
                : Topic.Complaint.OUT_OF_RANGE;
        e.partitions().forEach(partition -> complaints.put(partition.topic(), complaint));
        close();
        run.pause(POLL);
      }
    }
  }

  private void readUntil(Instant end) {
    if (lanes.isEmpty()) {
      run.pause(REVIEW);
    }
    while (!lanes.isEmpty() && !run.stopping() && context.clock().instant().isBefore(end)) {
      for (Lane lane : lanes) {
        ConsumerRecords<byte[], byte[]> fetched =
            lane.consumer().poll(POLL.dividedBy(lanes.size()));
        for (TopicReader reader : lane.readers()) {
          List<ConsumerRecord<byte[], byte[]>> records =
              StreamSupport.stream(fetched.records(reader.topic()).spliterator(), false).toList();
          if (!records.isEmpty()) {
            reader.take(records);
          }
        }
      }
    }
  }

  private void review(List<ReplicatedTable> tables) {
    List<Trouble> troubles = new ArrayList<>();
    List<Available> readable = readable(tables, troubles);
    if (!readers
        .keySet()
        .equals(readable.stream().map(Available::identity).collect(Collectors.toSet()))) {
      close();
      readable.forEach(this::open);
      for (Lane lane : lanes) {
        lane.consumer()
            .assign(lane.readers().stream().flatMap(one -> one.partitions().stream()).toList());
        lane.readers().forEach(TopicReader::seek);
      }
    }
    long lag = 0;
    Map<UUID, Instant> readThrough = new HashMap<>();
    for (Available one : readable) {
      TopicReader reader = Objects.requireNonNull(readers.get(one.identity()));
      reader.review(one.table(), one.topic());
      reader.obstacle().ifPresent(why -> troubles.add(new Trouble(State.WAITING, why)));
      lag += reader.lag(one.topic());
      reader
          .readThrough()
          .ifPresent(time -> readThrough.put(one.subscription().generation(), time));
    }
    subscriptions.readThrough(readThrough);
    // A sum without the topics that cannot be read would be too low.
    boolean partial = troubles.stream().anyMatch(trouble -> trouble.state().failed());
    run.report(partial ? Lag.UNKNOWN : Lag.ofMessages(lag));
    troubles.stream()
        .max(Comparator.comparing(Trouble::state))
        .ifPresentOrElse(
            worst -> run.report(worst.state(), worst.why()), () -> run.report(State.RUNNING, null));
  }

  private List<Available> readable(List<ReplicatedTable> tables, List<Trouble> troubles) {
    Set<String> names =
        tables.stream()
            .flatMap(table -> Subscriptions.topicOf(table).stream())
            .collect(Collectors.toSet());
    Brokers.Topics topics = brokers.describe(names, context.clock().millis());
    Map<Long, Subscriptions.Subscription> subscribed = new HashMap<>();
    for (ReplicatedTable table : tables) {
      subscriptions.find(table.id()).ifPresent(found -> subscribed.put(table.id(), found));
    }
    // Otherwise a table that has just been given another topic would start anew on its old one.
    if (!run.tables().equals(tables)) {
      throw new TopicWriter.OutdatedException();
    }
    List<Available> readable = new ArrayList<>();
    for (ReplicatedTable table : tables) {
      String name = Subscriptions.topicOf(table).orElse("");
      Subscriptions.Subscription subscription = subscribed.get(table.id());
      Topic topic = topics.found().get(name);
      SourceException failure = topics.failed().get(name);
      if (failure != null) {
        troubles.add(new Trouble(State.FAILING, failure.explanation()));
      } else if (topic == null) {
        troubles.add(new Trouble(State.WAITING, "There is no topic '" + name + "' yet."));
      } else if (subscription != null) {
        topic
            .gap(
                context.writer().saved(table.id()),
                complaints.getOrDefault(name, Topic.Complaint.NONE))
            .or(
                () ->
                    Optional.of("Messages of '" + name + "' are lost.")
                        .filter(lost -> subscription.hasGap()))
            .ifPresentOrElse(
                gap -> troubles.add(stop(table, subscription, gap)),
                () -> readable.add(new Available(table, subscription, topic)));
      }
    }
    complaints.clear();
    return readable;
  }

  private Trouble stop(ReplicatedTable table, Subscriptions.Subscription subscription, String gap) {
    String why =
        "%s Resume the table '%s' to go on from the oldest message that is left, then have Debezium take a snapshot of it."
            .formatted(gap, table.name());
    subscriptions.stopAtGap(table, subscription, why);
    return new Trouble(State.NEEDS_RESYNC, why);
  }

  private void open(Available one) {
    String topic = one.topic().name();
    Lane lane =
        lanes.stream()
            .filter(open -> open.readers().stream().noneMatch(r -> r.topic().equals(topic)))
            .findFirst()
            .orElse(null);
    if (lane == null) {
      lane = new Lane(brokers.newConsumer(), new ArrayList<>());
      lanes.add(lane);
    }
    TopicReader reader =
        new TopicReader(context, lane.consumer(), one.table(), one.subscription(), one.topic());
    lane.readers().add(reader);
    readers.put(one.identity(), reader);
  }

  @Override
  public void close() {
    lanes.forEach(lane -> lane.consumer().close(CloseOptions.timeout(POLL)));
    lanes.clear();
    readers.clear();
  }
}
