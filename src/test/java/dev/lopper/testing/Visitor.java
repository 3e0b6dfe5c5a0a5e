package dev.lopper.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A browser's cookie and CSRF token, without the browser. */
public final class Visitor {
  public static final String PASSWORD = "a password of tests";
  private static final Pattern CSRF = Pattern.compile("name=\"_csrf\" value=\"([^\"]+)\"");

  private String url;
  private String cookie;
  private String csrfToken;

  public Visitor(String url) {
    this.url = url;
  }

  /** Creates a user with {@link #PASSWORD}, and returns their name. */
  public static String newUser(Api admin, String role) {
    String name = Scratch.uniqueName();
    admin
        .put(
            "/api/v1/users/" + name,
            "{\"role\": \"%s\", \"password\": \"%s\"}".formatted(role, PASSWORD))
        .expect(201);
    return name;
  }

  public static Visitor signedIn(String url, String name, String password) {
    Visitor visitor = new Visitor(url);
    visitor.signIn(name, password).expect(302);
    assertThat(visitor.isSignedIn()).as("%s is signed in", name).isTrue();
    return visitor;
  }

  public Reply signIn(String name, String password) {
    get("/login").expect(200);
    return post("/login", Map.of("username", name, "password", password));
  }

  public boolean isSignedIn() {
    Reply reply = get("/account");
    if (reply.status() != 200) {
      assertThat(reply.expect(302).header("Location")).endsWith("/login");
    }
    return reply.status() == 200;
  }

  /** Goes on with the same cookie at another replica. */
  public Visitor movedTo(String otherUrl) {
    url = otherUrl;
    return this;
  }

  public Reply get(String path) {
    return remember(client().get(path));
  }

  public Reply post(String path, Map<String, String> form) {
    String body =
        form.entrySet().stream()
            .map(field -> field.getKey() + "=" + URLEncoder.encode(field.getValue(), UTF_8))
            .collect(Collectors.joining("&"));
    return remember(
        client()
            .withHeader("Content-Type", "application/x-www-form-urlencoded")
            .send("POST", path, BodyPublishers.ofString(body)));
  }

  /** As {@code name=value}. */
  String cookie() {
    return cookie;
  }

  public Api client() {
    return new Api(url).withHeader("Cookie", cookie).withHeader("X-CSRF-TOKEN", csrfToken);
  }

  private Reply remember(Reply reply) {
    reply.headers().allValues("Set-Cookie").forEach(set -> cookie = set.split(";", 2)[0]);
    Matcher token = CSRF.matcher(reply.text());
    if (token.find()) {
      csrfToken = token.group(1);
    }
    return reply;
  }
}
