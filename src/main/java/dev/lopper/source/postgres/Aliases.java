package dev.lopper.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The names under which Debezium knows tables and columns. Given real ones, it would stop the whole
 * stream at a double quote, or at two columns of any table that differ only in case. It would also
 * take a table's key from today's catalog, and not from the log.
 */
final class Aliases {
  /** PostgreSQL reserves the prefix, so no real schema has it. */
  private static final String SCHEMA = "pg_lopper";

  /** Matches every alias, and no real table. */
  static final String ALL_TABLES = SCHEMA + "\\..*";

  private static final String IDENTITY = "k";
  private static final byte RELATION_MESSAGE = 'R';
  private static final byte TYPE_MESSAGE = 'Y';

  private static final String ROW_MESSAGES = "IUD";

  /** The descriptions of tables since the last row. */
  private final List<ByteBuffer> described = new ArrayList<>();

  /**
   * What to decode in place of one of pgoutput's messages. Before a partition's first row, the
   * stream describes the table and then the partition. The table's alias then names that partition.
   */
  List<ByteBuffer> put(ByteBuffer message) {
    byte kind = message.get(message.position());
    if (kind == RELATION_MESSAGE) {
      described.add(ByteBuffer.wrap(take(message.duplicate(), message.remaining())));
      return List.of(aliased(message, 0));
    }
    if (described.isEmpty() || kind == TYPE_MESSAGE) {
      return List.of(message);
    }
    List<ByteBuffer> messages = List.of(message);
    if (ROW_MESSAGES.indexOf(kind) >= 0
        && described.size() == 2
        && oid(described.get(0)) == oid(message)) {
      messages = List.of(aliased(described.get(0), oid(described.get(1))), message);
    }
    described.clear();
    return messages;
  }

  private static long oid(ByteBuffer message) {
    return Integer.toUnsignedLong(message.getInt(message.position() + Byte.BYTES));
  }

  private static ByteBuffer aliased(ByteBuffer message, long partition) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    long oid = oid(message);
    out.writeBytes(take(message, Byte.BYTES + Integer.BYTES)); // Its kind, and the table's OID.
    name(message);
    write(out, SCHEMA);
    name(message);
    write(out, oid + "_" + partition);
    out.writeBytes(take(message, Byte.BYTES + Short.BYTES)); // Its identity, and how many columns.
    for (int column = 0; message.hasRemaining(); column++) {
      byte inIdentity = message.get();
      out.write(inIdentity);
      write(out, (inIdentity == 0 ? "" : IDENTITY) + column + "_" + name(message));
      out.writeBytes(take(message, 2 * Integer.BYTES)); // Its type and modifier.
    }
    return ByteBuffer.wrap(out.toByteArray());
  }

  /** A table goes by its OID, which stays the same while a migration gives it another name. */
  static long relationOid(String alias) {
    return Long.parseLong(alias, 0, alias.indexOf('_'), 10);
  }

  static long partitionOid(String alias) {
    return Long.parseLong(alias, alias.indexOf('_') + 1, alias.length(), 10);
  }

  static String column(String alias) {
    return alias.substring(alias.indexOf('_') + 1);
  }

  /** Whether an update or a delete sends the column's old value. */
  static boolean inIdentity(String alias) {
    return alias.startsWith(IDENTITY);
  }

  static byte[] take(ByteBuffer message, int length) {
    byte[] bytes = new byte[length];
    message.get(bytes);
    return bytes;
  }

  private static String name(ByteBuffer message) {
    ByteArrayOutputStream name = new ByteArrayOutputStream();
    for (byte next = message.get(); next != 0; next = message.get()) {
      name.write(next);
    }
    return name.toString(UTF_8);
  }

  private static void write(ByteArrayOutputStream out, String name) {
    out.writeBytes(name.getBytes(UTF_8));
    out.write(0);
  }
}
