package dev.lopper.support.web;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.support.RefusedException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/**
 * A body as it arrives, in any of the forms that shells, editors and clients give it.
 *
 * @param length as declared, or -1
 */
public record SentBody(
    InputStream stream, long length, @Nullable String contentType, @Nullable String encoding) {
  private static final int BUFFER = 64 << 10;
  private static final Set<String> ENCODINGS = Set.of("", "identity", "gzip", "x-gzip");
  private static final Pattern CHARSET =
      Pattern.compile(";\\s*charset=\"?([^\";\\s]+)", Pattern.CASE_INSENSITIVE);

  public static SentBody of(HttpServletRequest request) throws IOException {
    return new SentBody(
        request.getInputStream(),
        request.getContentLengthLong(),
        request.getHeader(HttpHeaders.CONTENT_TYPE),
        request.getHeader(HttpHeaders.CONTENT_ENCODING));
  }

  /** Unpacks and decodes it, going by its first bytes, since headers are often left out. */
  public void copyAsUtf8(OutputStream out) throws IOException {
    if (encoding != null && !ENCODINGS.contains(encoding.strip().toLowerCase(Locale.ROOT))) {
      throw RefusedException.of(
          HttpStatus.UNSUPPORTED_MEDIA_TYPE, "Send the body plain or gzipped.");
    }
    InputStream raw = new BufferedInputStream(stream);
    if (firstTwoBytes(raw) != 0x1F8B) {
      transcode(raw, out);
      return;
    }
    try (InputStream unpacked =
        new BufferedInputStream(new GZIPInputStream(hopeful(raw), BUFFER))) {
      transcode(unpacked, out);
    } catch (ZipException | EOFException e) {
      throw RefusedException.of(
          HttpStatus.BAD_REQUEST, "The gzipped body is damaged or cut short.");
    }
  }

  /** The JDK drops the later members of a gzip stream unless their bytes have already arrived. */
  private static InputStream hopeful(InputStream in) {
    return new FilterInputStream(in) {
      @Override
      public int available() {
        return 1;
      }
    };
  }

  private void transcode(InputStream in, OutputStream out) throws IOException {
    Charset charset = charset(firstTwoBytes(in));
    if (charset.equals(UTF_8)) {
      byte[] buffer = new byte[BUFFER];
      for (int read = in.readNBytes(buffer, 0, BUFFER);
          read > 0;
          read = in.readNBytes(buffer, 0, BUFFER)) {
        out.write(buffer, 0, read);
      }
      return;
    }
    try {
      Writer writer = new OutputStreamWriter(out, UTF_8);
      new InputStreamReader(in, charset.newDecoder()).transferTo(writer);
      writer.flush();
    } catch (CharacterCodingException e) {
      throw notIn(charset);
    }
  }

  static RefusedException notIn(Charset charset) {
    return RefusedException.of(
        HttpStatus.BAD_REQUEST,
        "The body is not valid " + charset + ". Send UTF-8, or name its charset in Content-Type.");
  }

  private Charset charset(int start) {
    // Without a byte order mark, UTF-16 shows in the zero half of the first character.
    if (start == 0xFFFE || (start > 0 && (start & 0xFF) == 0)) {
      return UTF_16LE;
    }
    if (start == 0xFEFF || (start > 0 && start >> 8 == 0)) {
      return UTF_16BE;
    }
    Matcher declared = CHARSET.matcher(contentType == null ? "" : contentType);
    if (start == 0xEFBB || !declared.find()) {
      return UTF_8;
    }
    try {
      return Charset.forName(declared.group(1));
    } catch (IllegalArgumentException e) {
      throw RefusedException.of(
          HttpStatus.UNSUPPORTED_MEDIA_TYPE, "That charset is unknown. Send UTF-8.");
    }
  }

  /** As one number, or -1 if there are fewer. They are left to be read. */
  private static int firstTwoBytes(InputStream in) throws IOException {
    in.mark(2);
    byte[] start = in.readNBytes(2);
    in.reset();
    return start.length < 2 ? -1 : (start[0] & 0xFF) << 8 | (start[1] & 0xFF);
  }
}
