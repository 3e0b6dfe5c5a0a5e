package dev.lopper.inbox;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that are written once and then read: in memory while they are few, and otherwise in a
 * temporary file. On Unix that file has no name, so even a killed process leaves none behind.
 */
public final class Spool extends OutputStream {
  private static final int MAX_IN_MEMORY = 256 << 10;

  private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
  private @Nullable FileChannel file;
  private long size;

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    size += length;
    if (inMemory()) {
      memory.write(bytes, offset, length);
      return;
    }
    try {
      if (file == null) {
        file = FileChannel.open(Files.createTempFile("lopper", null), READ, WRITE, DELETE_ON_CLOSE);
        memory.writeTo(Channels.newOutputStream(file));
      }
      Channels.newOutputStream(file).write(bytes, offset, length);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write to the temporary folder", e);
    }
  }

  public long size() {
    return size;
  }

  public boolean inMemory() {
    return size <= MAX_IN_MEMORY;
  }

  /** Reads from the start, each time. Close the spool, not this stream. */
  public InputStream read() throws IOException {
    return file == null
        ? new ByteArrayInputStream(memory.toByteArray())
        : Channels.newInputStream(file.position(0));
  }

  @Override
  public void close() {
    clear();
  }

  public void clear() {
    size = 0;
    memory.reset();
    try {
      if (file != null) {
        file.close();
        file = null;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
