package dev.lopper.source.push;

import dev.lopper.inbox.Spool;
import dev.lopper.support.ConcurrencyLimiter;
import dev.lopper.support.web.SentBody;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A body that has arrived in full, as UTF-8. Reading it only then means that a slow sender holds no
 * memory, and that it can be read again if its table turns out to have been altered.
 */
final class ReceivedBody extends OutputStream {
  private static final int LARGEST_MEBIBYTES = 512;
  private static final long LARGEST = (long) LARGEST_MEBIBYTES << 20;
  private static final long MAX_AT_ONCE = 3 * LARGEST;

  private final Spool spool = new Spool();
  private final AtomicLong bytesOfAllBodies;

  ReceivedBody(AtomicLong bytesOfAllBodies) {
    this.bytesOfAllBodies = bytesOfAllBodies;
  }

  void receive(SentBody body) throws IOException {
    String tooLarge =
        "A request holds at most %d MiB of changes, after decompression. Send several.";
    try (InputStream in = body.open(LARGEST_MEBIBYTES, tooLarge.formatted(LARGEST_MEBIBYTES))) {
      in.transferTo(this);
    }
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    long all = bytesOfAllBodies.addAndGet(length);
    spool.write(bytes, offset, length);
    if (all > MAX_AT_ONCE && !spool.inMemory()) {
      throw ConcurrencyLimiter.busy();
    }
  }

  boolean isSmall() {
    return spool.inMemory();
  }

  InputStream read() throws IOException {
    return spool.read();
  }

  String digest() throws IOException {
    try {
      MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
      read().transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), sha256));
      return HexFormat.of().formatHex(sha256.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    bytesOfAllBodies.addAndGet(-spool.size());
    spool.close();
  }
}
