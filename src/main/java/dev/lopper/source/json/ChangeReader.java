package dev.lopper.source.json;

import dev.lopper.change.ColumnHasher;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Spaces;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import dev.lopper.support.FieldProblem;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/** Reads one table's messages into changes, one after another. It is not thread-safe. */
public final class ChangeReader {
  private static final int MAX_SOURCE_MEMBERS = 100;
  private static final String DEBEZIUM_FIELD = "__dbz__";

  private final List<String> keyColumns;
  private final List<Column> targetColumns;
  private final KnownColumns known;
  private final ColumnHasher hasher;
  private final ImageReader images;
  private final boolean hasJsonColumn;
  private final LastSchema valueSchema = new LastSchema();
  private final LastSchema keySchema = new LastSchema();
  private final Set<List<String>> columnLists = new LinkedHashSet<>();
  private final boolean fromTopic;
  private List<String> lastColumnList = List.of();
  private boolean fromDebezium;
  private boolean keyChecked;

  /** {@code pending} are the columns that earlier changes brought, which the target may lack. */
  public ChangeReader(
      TableSettings settings, TableDefinition target, List<Column> pending, ColumnHasher hasher) {
    this.hasher = hasher;
    keyColumns = settings.primaryKey();
    fromTopic = settings.source() != null;
    targetColumns = target.columns();
    known = new KnownColumns(settings, target, pending);
    images = new ImageReader(known, hasher, keyColumns, fromTopic);
    hasJsonColumn = known.columns().list().stream().anyMatch(column -> column.type() == Type.JSON);
  }

  /** A form of a message's text that may be stored, though the message has hashed columns. */
  public String conceal(String text) {
    return hasher.any() ? hasher.hash(text) : text;
  }

  List<Column> targetColumns() {
    return targetColumns;
  }

  /** The columns that the messages read so far have brought. */
  public List<Column> addedColumns() {
    return known.added();
  }

  /**
   * The columns that values read so far did not fit, with the wider types that they were read in.
   */
  public List<Column> widenedColumns() {
    return known.widened();
  }

  /** The lists of names that Debezium's rows have had, in the order in which they first came. */
  Set<List<String>> columnLists() {
    return columnLists;
  }

  /** Whether a message had a column that was not known, which the target may have gained since. */
  public boolean metUnknownColumn() {
    return images.metUnknownColumn();
  }

  /** Empty for a tombstone. Throws {@link UnreadableChangeException}. */
  public Optional<Envelope> read(Message message) {
    try {
      return envelope(message);
    } catch (UnreadableChangeException e) {
      Optional<Message> repaired = e.isMalformed() ? message.withNamesRepaired() : Optional.empty();
      return envelope(repaired.orElseThrow(() -> e));
    }
  }

  private Optional<Envelope> envelope(Message message) {
    return message.read(
        () -> {
          EnvelopeFields fields = fields(message, WireType.UNKNOWN);
          if (fields.op == null && fields.payload != null) {
            fields = fields(fields.payload, valueSchema.read(fields.schema));
          }
          if (fromTopic || fields.source.containsKey("connector")) {
            noteColumnList(images.names());
          }
          return fields.nullPayload && fields.op == null
              ? Optional.empty()
              : Optional.of(fields.toEnvelope(keyColumns, images));
        });
  }

  private void noteColumnList(List<String> names) {
    if (!names.isEmpty() && !names.equals(lastColumnList)) {
      lastColumnList = List.copyOf(names);
      if (columnLists.size() < ColumnLists.MOST && names.size() <= Columns.MOST) {
        columnLists.add(lastColumnList.stream().map(Spaces::strip).toList());
      }
    }
  }

  /** Reads the key of a Kafka message, with or without its schema. */
  public Row readKey(Message message) {
    return message.read(
        () -> {
          EnvelopeFields wrapper = keyWrapper(message);
          Message key = keyPayload(message, wrapper);
          List<FieldProblem> problems = new ArrayList<>();
          try (JsonParser parser = key.parser()) {
            parser.nextToken();
            ImageReader.Context context = new ImageReader.Context(parser, key, false);
            images.startChange();
            Row row = images.before(context, keySchema.read(wrapper.schema), problems);
            EnvelopeFields.checkKey("before", row, keyColumns, problems);
            EnvelopeFields.refuse(problems);
            EnvelopeFields.refuseAlteredKeys(images.alteredKeys());
            return row;
          }
        });
  }

  /**
   * The columns of a Kafka message's key that the table's key lacks. A topic's messages have the
   * same key columns, so once one has none the rest are not read.
   */
  public List<String> columnsMissingFromKey(Message message) {
    List<String> missing = new ArrayList<>();
    if (keyChecked || keyColumns.isEmpty()) {
      return missing;
    }
    try (JsonParser parser = keyPayload(message, keyWrapper(message)).parser()) {
      parser.nextToken();
      for (String name = parser.nextName(); name != null; name = parser.nextName()) {
        if (!name.startsWith(DEBEZIUM_FIELD)
            && keyColumns.stream().noneMatch(name::equalsIgnoreCase)) {
          missing.add(name);
        }
        parser.nextToken();
        parser.skipChildren();
      }
    } catch (UnreadableChangeException | JacksonException namesNoColumns) {
      return List.of();
    }
    keyChecked = missing.isEmpty();
    return missing;
  }

  private static EnvelopeFields keyWrapper(Message message) {
    EnvelopeFields wrapper = new EnvelopeFields();
    try (JsonParser parser = message.parser()) {
      requireObject(parser.nextToken());
      for (String name = parser.nextName(); name != null; name = parser.nextName()) {
        parser.nextToken();
        readWrapper(name, parser, message, wrapper);
      }
    }
    return wrapper;
  }

  private static Message keyPayload(Message message, EnvelopeFields wrapper) {
    return wrapper.payload != null && wrapper.schema != null ? wrapper.payload : message;
  }

  /**
   * Debezium always sends JSON as text, and without a schema only its {@code source}, which comes
   * last, shows that it is the sender. So expect what the last message was, and reread if wrong.
   */
  private EnvelopeFields fields(Message message, WireType schema) {
    boolean inDoubt = hasJsonColumn && schema.fields().isEmpty();
    EnvelopeFields fields = gather(message, schema, inDoubt && fromDebezium);
    if (inDoubt && fields.op != null && fromDebezium != fields.source.containsKey("connector")) {
      fromDebezium = !fromDebezium;
      return gather(message, schema, fromDebezium);
    }
    return fields;
  }

  private EnvelopeFields gather(Message message, WireType schema, boolean jsonAsText) {
    EnvelopeFields fields = new EnvelopeFields();
    images.startChange();
    try (JsonParser parser = message.parser()) {
      fields.nullPayload = parser.nextToken() == JsonToken.VALUE_NULL;
      if (!fields.nullPayload) {
        requireObject(parser.currentToken());
        ImageReader.Context context = new ImageReader.Context(parser, message, jsonAsText);
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
          parser.nextToken();
          readField(name, context, schema, fields);
        }
      }
      if (parser.nextToken() != null) {
        throw UnreadableChangeException.malformed("There is more than one JSON value here.");
      }
    }
    return fields;
  }

  private void readField(
      String name, ImageReader.Context context, WireType schema, EnvelopeFields fields) {
    JsonParser parser = context.parser();
    String field = Column.fold(Spaces.strip(name));
    switch (field) {
      case "op" -> {
        requireOnce(field, fields.op);
        fields.op = Spaces.strip(parser.getString()).toLowerCase(Locale.ROOT);
        parser.skipChildren();
      }
      case "before" -> {
        if (isImage(field, parser, fields.before)) {
          fields.before = images.before(context, schema.field(field), fields.beforeProblems);
        }
      }
      case "after" -> {
        if (isImage(field, parser, fields.after)) {
          fields.after = images.after(context, schema.field(field), fields.afterProblems);
        }
      }
      case "source" -> fields.source = source(parser);
      case "schema", "payload" -> readWrapper(field, parser, context.message(), fields);
      case "ts_ms", "ts_us", "ts_ns", "transaction" -> parser.skipChildren();
      default -> {
        fields.strayField = name;
        parser.skipChildren();
      }
    }
  }

  private static void readWrapper(
      String name, JsonParser parser, Message message, EnvelopeFields fields) {
    boolean object = parser.currentToken() == JsonToken.START_OBJECT;
    if (object && name.equals("schema")) {
      fields.schema = message.skipObject(parser);
    } else if (object && name.equals("payload")) {
      fields.payload = message.skipObject(parser);
    } else {
      fields.nullPayload |= name.equals("payload") && parser.currentToken() == JsonToken.VALUE_NULL;
      parser.skipChildren();
    }
  }

  private static boolean isImage(String field, JsonParser parser, @Nullable Row earlier) {
    requireOnce(field, earlier);
    JsonToken token = parser.currentToken();
    if (token != JsonToken.START_OBJECT && token != JsonToken.VALUE_NULL) {
      throw UnreadableChangeException.of(
          field, "'" + field + "' must be an object of columns, or null.");
    }
    return token == JsonToken.START_OBJECT;
  }

  private static void requireOnce(String field, @Nullable Object earlier) {
    if (earlier != null) {
      throw UnreadableChangeException.of(field, "'" + field + "' is sent twice.");
    }
  }

  private static void requireObject(@Nullable JsonToken token) {
    if (token != JsonToken.START_OBJECT) {
      throw UnreadableChangeException.malformed("This is not a JSON object.");
    }
  }

  private static Map<String, String> source(JsonParser parser) {
    Map<String, String> members = new HashMap<>();
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      parser.skipChildren();
      return members;
    }
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      JsonToken token = parser.nextToken();
      if (token.isStructStart()) {
        parser.skipChildren();
      } else if (token != JsonToken.VALUE_NULL && members.size() < MAX_SOURCE_MEMBERS) {
        members.put(name, parser.getString());
      }
    }
    return members;
  }

  /** Every message repeats its schema, which is larger than its row and seldom changes. */
  private static final class LastSchema {
    private byte[] text = new byte[0];
    private WireType parsed = WireType.UNKNOWN;

    WireType read(@Nullable Message schema) {
      if (schema == null) {
        return WireType.UNKNOWN;
      }
      if (schema.length() > ChangeLimits.LARGEST_SCHEMA) {
        throw UnreadableChangeException.of("schema", "A schema is at most 4 MiB.");
      }
      if (!schema.is(text)) {
        byte[] copy = schema.copy();
        parsed = WireType.described(JsonMapper.shared().readTree(copy));
        text = copy;
      }
      return parsed;
    }
  }
}
