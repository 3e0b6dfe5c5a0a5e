package dev.lopper.support.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/**
 * A request whose body appears as plain UTF-8 JSON, however it was sent. Nothing is read until a
 * handler asks, which is after its role has been checked.
 */
final class JsonRequest extends QueryOnlyRequest {
  private final HttpServletRequest original;
  private final Runnable whileLarge;
  private @Nullable ServletInputStream body;

  JsonRequest(HttpServletRequest request, Runnable whileLarge) {
    super(request);
    this.whileLarge = whileLarge;
    this.original = request;
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (body == null) {
      String text = BodyText.read(SentBody.of(original), whileLarge);
      body = new BytesInMemory(text.getBytes(UTF_8));
    }
    return body;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    return new BufferedReader(new InputStreamReader(getInputStream(), UTF_8));
  }

  @Override
  public String getContentType() {
    return MediaType.APPLICATION_JSON_VALUE;
  }

  @Override
  public String getCharacterEncoding() {
    return UTF_8.name();
  }

  @Override
  public int getContentLength() {
    return -1;
  }

  @Override
  public long getContentLengthLong() {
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
    return describesSentBytes(name) ? Collections.emptyEnumeration() : super.getHeaders(name);
  }

  @Override
  public Enumeration<String> getHeaderNames() {
    List<String> names = Collections.list(super.getHeaderNames());
    names.removeIf(
        name -> describesSentBytes(name) || name.equalsIgnoreCase(HttpHeaders.CONTENT_TYPE));
    names.add(HttpHeaders.CONTENT_TYPE);
    return Collections.enumeration(names);
  }

  private static boolean describesSentBytes(String header) {
    return Stream.of(HttpHeaders.CONTENT_LENGTH, HttpHeaders.CONTENT_ENCODING)
        .anyMatch(header::equalsIgnoreCase);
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
