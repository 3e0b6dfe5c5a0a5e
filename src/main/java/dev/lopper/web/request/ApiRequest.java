package dev.lopper.web.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.support.web.SentBody;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/**
 * A request whose body appears as plain UTF-8 JSON, however it was sent. Nothing is read until a
 * handler asks, which is after its role has been checked.
 */
final class ApiRequest extends HttpServletRequestWrapper {
  private final SentBody sent;
  private final Runnable whenLarge;
  private @Nullable ServletInputStream body;

  ApiRequest(HttpServletRequest request, Runnable whenLarge) throws IOException {
    super(request);
    // curl labels any body as a form. Once the stream is taken, the server leaves the body alone.
    this.sent = SentBody.of(request);
    this.whenLarge = whenLarge;
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (body == null) {
      body = new BytesInMemory(sent.text(whenLarge).getBytes(UTF_8));
    }
    return body;
  }

  @Override
  public String getContentType() {
    return MediaType.APPLICATION_JSON_VALUE;
  }

  @Override
  public long getContentLengthLong() {
    return -1;
  }

  @Override
  public int getContentLength() {
    return -1;
  }

  @Override
  public @Nullable String getHeader(String name) {
    Enumeration<String> values = getHeaders(name);
    return values.hasMoreElements() ? values.nextElement() : null;
  }

  @Override
  public Enumeration<String> getHeaders(String name) {
    if (name.equalsIgnoreCase(HttpHeaders.CONTENT_TYPE)) {
      return Collections.enumeration(List.of(getContentType()));
    }
    return name.equalsIgnoreCase(HttpHeaders.CONTENT_LENGTH)
        ? Collections.emptyEnumeration()
        : super.getHeaders(name);
  }

  private static final class BytesInMemory extends ServletInputStream {
    private final ByteArrayInputStream bytes;

    BytesInMemory(byte[] content) {
      bytes = new ByteArrayInputStream(content);
    }

    @Override
    public int read() {
      return bytes.read();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
      return bytes.read(buffer, offset, length);
    }

    @Override
    public boolean isFinished() {
      return bytes.available() == 0;
    }

    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public void setReadListener(ReadListener listener) {
      throw new IllegalStateException("The body has already been read");
    }
  }
}
