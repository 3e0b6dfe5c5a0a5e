package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells which rows a change is about, by the table's primary key and by each that it had before:
 * that may come back, and the changes must then still be in order.
 */
final class RowIdentities {
  /** A row's key by some key columns. With no parts, it stands for any row. */
  record Identity(List<String> columns, List<String> parts) {
    /** Stored, so its form must never change. */
    UUID digest() {
      StringBuilder text = new StringBuilder();
      Stream.concat(columns.stream(), parts.stream())
          .forEach(word -> text.append(word.length()).append(':').append(word));
      text.append('/').append(columns.size());
      return UUID.nameUUIDFromBytes(text.toString().getBytes(StandardCharsets.UTF_8));
    }
  }

  /**
   * One of the rows that a change is about.
   *
   * @param image its values in every column of any key
   * @param key null if the present key is missing from it, or does not fit
   */
  record KeyImage(Row image, @Nullable Key key, List<Identity> identities) {}

  private static final String REJECTED = "rejected";

  private final List<String> present;
  private final List<List<String>> earlier;
  private final List<List<String>> all;
  private final List<String> names;
  private final Columns target;

  RowIdentities(List<String> primaryKey, List<List<String>> earlierKeys, Columns target) {
    this.present = folded(primaryKey);
    this.all =
        Stream.concat(Stream.of(present), earlierKeys.stream().map(RowIdentities::folded))
            .distinct()
            .toList();
    this.earlier = all.subList(1, all.size());
    this.names = all.stream().flatMap(List::stream).distinct().toList();
    this.target = target;
  }

  private static List<String> folded(List<String> key) {
    return key.stream().map(Column::fold).toList();
  }

  /** Differs whenever the same change would get other identities. */
  String layout() {
    return all
        + " "
        + names.stream()
            .map(name -> target.find(name).map(RowIdentities::form).orElse(""))
            .toList();
  }

  private static String form(Column column) {
    Column.Traits traits = column.traits();
    return "%s(%s %s %s %s)"
            .formatted(
                column.typeName(),
                traits.maxLength(),
                traits.precision(),
                traits.scale(),
                traits.ignoresCase())
        + column.fields().stream().map(RowIdentities::form).collect(Collectors.joining());
  }

  Identity of(Key key) {
    return new Identity(present, key.parts());
  }

  Set<Identity> of(List<KeyImage> keyImages) {
    Set<Identity> found = new LinkedHashSet<>();
    keyImages.forEach(keyImage -> found.addAll(keyImage.identities()));
    return found;
  }

  /** Whether it is known which changes are for the same row. Its first identity then tells. */
  boolean followable(KeyImage keyImage) {
    return keyImage.key() != null || (!lacksKey(keyImage) && keyImage.identities().size() == 1);
  }

  /** The row that the change leaves or deletes, and for a change of any key the one before it. */
  List<KeyImage> keyImages(Change change) {
    KeyImage last = keyImage(change.subject(), change.subject());
    Row before = change.before();
    if (before == null || change.after() == null || change.op() == Op.INSERT) {
      return List.of(last);
    }
    KeyImage first = keyImage(before, change.subject());
    return first.identities().equals(last.identities()) ? List.of(last) : List.of(last, first);
  }

  /** What a quarantined change blocks. Without the present key, that may be any row. */
  Set<Identity> blockedBy(List<KeyImage> keyImages) {
    Set<Identity> blocked = new LinkedHashSet<>();
    for (KeyImage keyImage : keyImages) {
      for (Identity identity : keyImage.identities()) {
        blocked.add(identity);
        if (keyImage.key() == null) {
          blocked.add(new Identity(identity.columns(), List.of()));
        }
      }
    }
    return blocked;
  }

  /** What a change must wait for. Without an earlier key, it may be about any row by that key. */
  Set<Identity> awaitedBy(List<KeyImage> keyImages) {
    Set<Identity> awaited = new LinkedHashSet<>();
    for (KeyImage keyImage : keyImages) {
      awaited.addAll(keyImage.identities());
      for (List<String> key : earlier) {
        if (keyImage.identities().stream().noneMatch(identity -> identity.columns().equals(key))) {
          awaited.add(new Identity(key, List.of()));
        }
      }
    }
    return awaited;
  }

  Set<UUID> digestsBlockedBy(Change change) {
    return blockedBy(keyImages(change)).stream().map(Identity::digest).collect(Collectors.toSet());
  }

  /** Whether a part of the present key is left out or NULL, as opposed to not fitting. */
  boolean lacksKey(KeyImage keyImage) {
    return present.stream().anyMatch(name -> keyImage.image().get(name) instanceof Value.Absent);
  }

  /**
   * Whether nothing can keep later changes behind this row's, though a new key could make it
   * writable.
   */
  boolean untraceable(KeyImage keyImage) {
    return keyImage.identities().isEmpty() && lacksKey(keyImage);
  }

  /** A part that an image before leaves out is unchanged. */
  private KeyImage keyImage(Row image, Row otherwise) {
    List<Column> columns = new ArrayList<>();
    List<Value> values = new ArrayList<>();
    for (String name : names) {
      Row from = image.get(name) instanceof Value.Absent ? otherwise : image;
      from.columns()
          .find(name)
          .ifPresent(
              column -> {
                columns.add(column);
                values.add(from.get(name));
              });
    }
    Row row = new Row(Columns.of(columns), values);
    Optional<Key> key = read(row, present);
    List<Identity> identities = new ArrayList<>();
    key.map(this::of).or(() -> rejected(row)).ifPresent(identities::add);
    for (List<String> other : earlier) {
      read(row, other).ifPresent(found -> identities.add(new Identity(other, found.parts())));
    }
    return new KeyImage(row, key.orElse(null), identities);
  }

  /**
   * Identifies a row by the text of a key that does not fit, so that a later change can find it.
   */
  private Optional<Identity> rejected(Row row) {
    List<String> parts = new ArrayList<>(List.of(REJECTED));
    for (String name : present) {
      Value value = row.get(name);
      if (value instanceof Value.Absent) {
        return Optional.empty();
      }
      parts.add(text(value));
    }
    return Optional.of(new Identity(present, parts));
  }

  private static String text(Value value) {
    return value instanceof Value.Items items
        ? items.items().stream().map(RowIdentities::text).toList().toString()
        : value instanceof Value.Scalar scalar ? scalar.text() : "";
  }

  private Optional<Key> read(Row row, List<String> key) {
    List<String> parts = new ArrayList<>();
    try {
      for (String name : key) {
        Column sent = row.columns().find(name).orElse(null);
        if (sent == null) {
          return Optional.empty();
        }
        Column stored = target.find(name).orElse(sent);
        parts.addAll(Key.of(stored, Values.convert(row.get(name), sent, stored)).parts());
      }
      return Optional.of(new Key(parts));
    } catch (BadValueException unusable) {
      return Optional.empty();
    }
  }
}
