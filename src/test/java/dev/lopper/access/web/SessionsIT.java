package dev.lopper.access.web;

import static dev.lopper.testing.Visitor.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import dev.lopper.testing.Slow;
import dev.lopper.testing.Visitor;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;

@Slow
class SessionsIT extends LopperIT {
  @Autowired private JdbcClient jdbc;
  private String name;
  private String userRoute;
  private Visitor visitor;

  @BeforeEach
  void signIn() {
    name = Visitor.newUser(api, "editor");
    userRoute = "/api/v1/users/" + name;
    visitor = Visitor.signedIn(api.url(), name.toUpperCase(Locale.ROOT), PASSWORD);
  }

  @Test
  void aSessionEndsWhenItsUserIsDemoted() {
    api.put(userRoute, "{\"role\": \"viewer\"}").expect(200);

    assertThat(visitor.isSignedIn()).isFalse();
    assertThat(Visitor.signedIn(api.url(), name, PASSWORD).get("/account").text())
        .contains("Viewer");
  }

  @Test
  void aSessionEndsWhenItsUserIsRemovedEvenIfTheNameIsUsedAgain() {
    api.delete(userRoute).expect(204);
    api.put(userRoute, "{\"role\": \"editor\", \"password\": \"" + PASSWORD + "\"}").expect(201);

    assertThat(visitor.isSignedIn()).isFalse();
  }

  @Test
  void repeatingAPutEndsNoSession() {
    api.put(userRoute, "{\"role\": \"editor\", \"password\": \"" + PASSWORD + "\"}").expect(200);

    assertThat(visitor.isSignedIn()).isTrue();
  }

  @Test
  void changingYourPasswordEndsYourOtherSessionsOnly() {
    Visitor elsewhere = Visitor.signedIn(api.url(), name, PASSWORD);
    String fresh = "é".repeat(100);

    visitor
        .post("/account", Map.of("current", "wrong", "password", fresh, "repeated", fresh))
        .expect(422);
    visitor
        .post("/account", Map.of("current", PASSWORD, "password", fresh, "repeated", fresh))
        .expect(302);

    assertThat(visitor.isSignedIn()).isTrue();
    assertThat(elsewhere.isSignedIn()).isFalse();
    assertThat(elsewhere.signIn(name, fresh + "x").header("Location")).endsWith("/login?error");
    Visitor.signedIn(api.url(), name, fresh);
  }

  @Test
  void signingOutMakesTheCookieWorthless() {
    Api copy = visitor.client();

    visitor.post("/logout", Map.of()).expect(302);

    copy.get("/account").expect(302);
  }

  @Test
  void theCookieFromBeforeSigningInIsWorthless() {
    Visitor newcomer = new Visitor(api.url());
    assertThat(newcomer.get("/login").header("Set-Cookie")).contains("HttpOnly", "SameSite=Lax");
    Api earlier = newcomer.client();

    newcomer.signIn(name, PASSWORD);

    assertThat(newcomer.isSignedIn()).isTrue();
    earlier.get("/account").expect(302);
  }

  @Test
  void aSessionEndsAfterADayHoweverBusy() {
    jdbc.sql("UPDATE spring_session SET creation_time = creation_time - ? WHERE principal_name = ?")
        .params(25 * 3600 * 1000L, name)
        .update();

    assertThat(visitor.isSignedIn()).isFalse();
  }

  @Test
  void aSessionThatAnotherVersionWroteLeadsToSigningInAgain() {
    jdbc.sql(
            """
            UPDATE spring_session_attributes SET attribute_bytes = 'other' FROM spring_session
            WHERE primary_id = session_primary_id AND principal_name = ?
            """)
        .param(name)
        .update();

    assertThat(visitor.isSignedIn()).isFalse();
    visitor.signIn(name, PASSWORD);
    assertThat(visitor.isSignedIn()).isTrue();
  }

  @Test
  void fiveWrongPasswordsLockThatNameUntilTheWindowEnds() {
    Visitor forgetful = new Visitor(api.url());
    for (int attempt = 0; attempt < 5; attempt++) {
      assertThat(forgetful.signIn(name, "wrong").header("Location")).endsWith("/login?error");
    }

    Reply locked = forgetful.signIn(name, PASSWORD).expect(429);

    assertThat(locked.text()).contains("Too many wrong passwords");
    assertThat(Integer.parseInt(locked.header("Retry-After"))).isBetween(1, 300);
    Visitor.signedIn(api.url(), "admin", ADMIN_PASSWORD);
    jdbc.sql("UPDATE login_attempt SET expires_at = expires_at - interval '5 minutes'").update();
    Visitor.signedIn(api.url(), name, PASSWORD);
  }

  @Test
  void theAdminFromTheEnvironmentCannotBeChangedHere() {
    assertThat(api.delete("/api/v1/users/admin").expect(409).text())
        .contains("LOPPER_ADMIN_PASSWORD");
    api.put("/api/v1/users/Admin", "{\"role\": \"viewer\"}").expect(409);
  }
}
