package dev.lopper.access.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.Visitor;
import java.util.List;
import org.junit.jupiter.api.Test;

@Slow
class AccessPagesIT extends LopperIT {
  private final String name = uniqueName();

  @Test
  void anAdminAddsAUserWhoSeesOnlyWhatTheirRoleAllows() {
    Page page = browser.open("/access");
    page.fill("#name", name);
    page.fill("#password", "short");
    page.click("button:text('Add user')");
    assertThat(page.locator("#password-notes .field-error")).containsText("at least 12");
    assertThat(page.locator("#password")).isFocused();
    assertThat(page.locator("#name")).hasValue(name);

    page.fill("#password", Visitor.PASSWORD);
    page.press("#password", "Enter");
    assertThat(page.locator(".notice.good")).hasText("Added " + name + ".");

    Page viewer = browser.logIn(name, Visitor.PASSWORD);
    assertThat(viewer.locator(".menu nav")).containsText("API docs");
    assertThat(viewer.locator(".menu nav")).not().containsText("Audit log");
    assertThat(viewer.navigate("/audit").status()).isEqualTo(403);
    assertThat(viewer.locator("main")).containsText("needs the role ADMIN, and yours is VIEWER");
  }

  @Test
  void aTokenIsShownOnceAndRevokedOnlyAfterAConfirmation() {
    Page page = browser.open("/access/tokens");
    page.fill("#name", name);
    page.selectOption("#role", "VIEWER");
    page.click("button:text('Create token')");
    Api holder = api.withToken(page.textContent(".code pre"));

    page.navigate("/access/tokens");
    assertThat(page.locator(".code")).hasCount(0);
    page.click("button[aria-label='Revoke " + name + "']");
    assertThat(page.locator("dialog")).containsText("loses access at once");
    page.keyboard().press("Escape");
    holder.get("/actuator").expect(200);

    page.click("button[aria-label='Revoke " + name + "']");
    page.click("dialog button:text('Revoke token')");
    assertThat(page.locator(".notice.good")).containsText("Revoked");
    holder.get("/actuator").expect(401);
  }

  @Test
  void theAuditLogShowsAChangeOfRoleWithItsOldAndNewValue() {
    String user = Visitor.newUser(api, "viewer");
    Page page = browser.open("/access/users/" + user);
    page.selectOption("#role", "EDITOR");
    page.click("button:text('Save')");
    assertThat(page.locator(".notice.good")).containsText("Saved");

    page.navigate("/audit?actor=admin&subjectName=" + user);

    assertThat(page.locator("tbody tr")).hasCount(1);
    assertThat(page.locator("del")).hasText("VIEWER");
    assertThat(page.locator("ins")).hasText("EDITOR");
  }

  @Test
  void everyPageFitsAPhone() {
    Page page = browser.page();
    page.setViewportSize(360, 740);

    for (String path :
        List.of(
            "/access",
            "/access/users/admin",
            "/access/tokens",
            "/access/encryption",
            "/audit",
            "/account",
            "/gallery")) {
      assertThat(page.navigate(path).status()).isEqualTo(200);
      assertThat(page.evaluate("document.documentElement.scrollWidth")).as(path).isEqualTo(360);
    }
    assertThat(page.locator(".menu")).isHidden();
    page.click(".menu-button");
    assertThat(page.locator(".menu")).isVisible();
  }

  @Test
  void swaggerUiCallsTheApiUnderTheContentSecurityPolicy() {
    Page page = browser.page();
    String policy = page.navigate("/swagger-ui.html").headerValue("Content-Security-Policy");
    assertThat(policy).contains("default-src 'self'").doesNotContain("unsafe");

    page.click("button.authorize");
    page.fill(".modal-ux input", ADMIN_TOKEN);
    page.click(".modal-ux button.authorize");
    page.click(".modal-ux button.btn-done");
    page.click("#operations-Access-listUsers .opblock-summary-control");
    page.click("button.try-out__btn");
    page.click("button.execute");

    assertThat(page.locator(".live-responses-table")).containsText("ENVIRONMENT");
  }
}
