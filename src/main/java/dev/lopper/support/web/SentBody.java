package dev.lopper.support.web;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * A request's body or a file, as it arrives. Gzip and UTF-16 are recognised by their first bytes,
 * since clients often leave the headers out.
 *
 * @param length as declared, or -1
 */
public record SentBody(
    InputStream stream, long length, @Nullable String contentType, @Nullable String encoding) {
  /** The limit of every body but a push. */
  public static final int MAX_TEXT_MEBIBYTES = 8;

  /** Every thread of the server can hold a body of this size at once. */
  public static final int SMALL_BYTES = 64 << 10;

  private static final Set<String> ENCODINGS = Set.of("", "identity", "gzip", "x-gzip");
  private static final Pattern CHARSET =
      Pattern.compile(";\\s*charset=\"?([^\";\\s]+)", Pattern.CASE_INSENSITIVE);

  /** Goes by the server's own request, since a filter presents every body of the API as JSON. */
  public static SentBody of(HttpServletRequest request) throws IOException {
    return request instanceof ServletRequestWrapper wrapper
        ? of((HttpServletRequest) wrapper.getRequest())
        : new SentBody(
            request.getInputStream(),
            request.getContentLengthLong(),
            request.getContentType(),
            request.getHeader(HttpHeaders.CONTENT_ENCODING));
  }

  public static String textOf(InputStream file) throws IOException {
    return new SentBody(file, -1, null, null).text(() -> {});
  }

  /** Without a byte order mark. Runs {@code whenLarge} before it keeps more than a small body. */
  public String text(Runnable whenLarge) throws IOException {
    String tooLarge =
        "A body holds at most " + MAX_TEXT_MEBIBYTES + " MiB, also after decompression.";
    try (InputStream in = new BufferedInputStream(open(MAX_TEXT_MEBIBYTES, tooLarge))) {
      in.mark(SMALL_BYTES + 1);
      if (in.readNBytes(SMALL_BYTES + 1).length > SMALL_BYTES) {
        whenLarge.run();
      }
      in.reset();
      String text = IOUtils.toString(new InputStreamReader(in, UTF_8.newDecoder()));
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw notIn(UTF_8);
    }
  }

  /**
   * The body unpacked and in UTF-8, with its byte order mark if it has one. Reading throws a {@link
   * RefusedException} if the body is damaged, or with {@code tooLarge} once it passes the limit.
   */
  public InputStream open(int maxMebibytes, String tooLarge) throws IOException {
    long maxBytes = (long) maxMebibytes << 20;
    if (length > maxBytes) {
      throw RefusedException.of(Reason.TOO_LARGE, tooLarge);
    }
    try {
      InputStream unpacked = unpacked();
      Charset charset = charset(firstTwoBytes(unpacked));
      return new ProxyInputStream(asUtf8(unpacked, charset)) {
        private long size;

        @Override
        protected void afterRead(int count) {
          size += Math.max(0, count);
          if (size > maxBytes) {
            throw RefusedException.of(Reason.TOO_LARGE, tooLarge);
          }
        }

        @Override
        protected void handleIOException(IOException failure) throws IOException {
          throw explain(failure, charset);
        }
      };
    } catch (IOException failure) {
      throw explain(failure, UTF_8);
    }
  }

  private InputStream unpacked() throws IOException {
    if (encoding != null && !ENCODINGS.contains(encoding.strip().toLowerCase(Locale.ROOT))) {
      throw RefusedException.of(Reason.UNSUPPORTED_ENCODING, "Send the body plain or gzipped.");
    }
    InputStream raw = new BufferedInputStream(stream);
    if (firstTwoBytes(raw) != 0x1F8B) {
      return raw;
    }
    // The JDK drops the later members of a gzip stream unless their bytes have already arrived.
    InputStream alwaysAvailable =
        new FilterInputStream(raw) {
          @Override
          public int available() {
            return 1;
          }
        };
    return new BufferedInputStream(new GZIPInputStream(alwaysAvailable, SMALL_BYTES));
  }

  private static InputStream asUtf8(InputStream in, Charset charset) throws IOException {
    Reader text = new InputStreamReader(in, charset.newDecoder());
    return charset.equals(UTF_8)
        ? in
        : ReaderInputStream.builder().setReader(text).setCharset(UTF_8).get();
  }

  private Charset charset(int start) {
    // Without a byte order mark, UTF-16 shows in the zero half of the first character.
    if (start == 0xFFFE || (start > 0 && (start & 0xFF) == 0)) {
      return UTF_16LE;
    }
    if (start == 0xFEFF || (start > 0 && start >> 8 == 0)) {
      return UTF_16BE;
    }
    Matcher declared = CHARSET.matcher(String.valueOf(contentType));
    try {
      return start == 0xEFBB || !declared.find() ? UTF_8 : Charset.forName(declared.group(1));
    } catch (IllegalArgumentException e) {
      throw RefusedException.of(
          Reason.UNSUPPORTED_ENCODING, "That charset is unknown. Send UTF-8.");
    }
  }

  /** As one number, or -1 if there are fewer. They are left to be read. */
  private static int firstTwoBytes(InputStream in) throws IOException {
    in.mark(2);
    byte[] start = in.readNBytes(2);
    in.reset();
    return start.length < 2 ? -1 : (start[0] & 0xFF) << 8 | (start[1] & 0xFF);
  }

  /** Throws the failure itself unless the body is at fault. */
  private static RefusedException explain(IOException failure, Charset charset) throws IOException {
    if (failure instanceof ZipException || failure instanceof EOFException) {
      return RefusedException.of(Reason.MALFORMED, "The gzipped body is damaged or cut short.");
    }
    if (failure instanceof CharacterCodingException) {
      return notIn(charset);
    }
    throw failure;
  }

  private static RefusedException notIn(Charset charset) {
    return RefusedException.of(
        Reason.MALFORMED,
        "The body is not valid " + charset + ". Send UTF-8, or name its charset in Content-Type.");
  }
}
