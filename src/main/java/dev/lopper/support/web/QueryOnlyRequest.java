package dev.lopper.support.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.support.RefusedException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;

/**
 * A request whose body is never taken for a form. curl labels any body as one, and the server would
 * consume it at the first look at a parameter.
 */
class QueryOnlyRequest extends HttpServletRequestWrapper {
  private @Nullable Map<String, String[]> parameters;

  QueryOnlyRequest(HttpServletRequest request) {
    super(request);
  }

  @Override
  public @Nullable String getContentType() {
    String declared = super.getContentType();
    String type = String.valueOf(declared).toLowerCase(Locale.ROOT);
    return type.startsWith("multipart/")
            || type.startsWith(MediaType.APPLICATION_FORM_URLENCODED_VALUE)
        ? MediaType.APPLICATION_JSON_VALUE
        : declared;
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    if (parameters == null) {
      parameters = parse(getQueryString());
    }
    return parameters;
  }

  @Override
  public @Nullable String getParameter(String name) {
    String[] values = getParameterValues(name);
    return values == null ? null : values[0];
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    return getParameterMap().get(name);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return Collections.enumeration(getParameterMap().keySet());
  }

  private static Map<String, String[]> parse(@Nullable String query) {
    Map<String, String[]> parsed = new LinkedHashMap<>();
    for (String pair : StringUtils.tokenizeToStringArray(query, "&")) {
      String[] parts = pair.split("=", 2);
      String name = decode(parts[0]);
      String value = parts.length == 2 ? decode(parts[1]) : "";
      parsed.put(name, StringUtils.addStringToArray(parsed.get(name), value));
    }
    return Collections.unmodifiableMap(parsed);
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      throw RefusedException.of(
          HttpStatus.BAD_REQUEST, "The query has a '%' that starts no valid escape.");
    }
  }
}
