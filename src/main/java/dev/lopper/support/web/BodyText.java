package dev.lopper.support.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.support.RefusedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.springframework.http.HttpStatus;

/** Reads a request's body or a file as text, up to the size that settings can have. */
public final class BodyText {
  static final int LARGEST_MEBIBYTES = 8;

  /** Every thread of the server can hold a body of this size at once. */
  static final int SMALL_BYTES = 64 << 10;

  private BodyText() {}

  public static String read(InputStream file) throws IOException {
    return read(new SentBody(file, -1, null, null), () -> {});
  }

  /** Runs {@code whileLarge} before it keeps more than a small body. */
  static String read(SentBody body, Runnable whileLarge) throws IOException {
    checkSize(body.length());
    ByteArrayOutputStream bytes =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] more, int offset, int length) {
            checkSize((long) size() + length);
            if (size() + length > SMALL_BYTES) {
              whileLarge.run();
            }
            super.write(more, offset, length);
          }
        };
    body.copyAsUtf8(bytes);
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.toByteArray())).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw SentBody.notIn(UTF_8);
    }
  }

  private static void checkSize(long bytes) {
    if (bytes > LARGEST_MEBIBYTES << 20) {
      throw RefusedException.of(
          HttpStatus.CONTENT_TOO_LARGE,
          "A body holds at most " + LARGEST_MEBIBYTES + " MiB, also after decompression.");
    }
  }
}
