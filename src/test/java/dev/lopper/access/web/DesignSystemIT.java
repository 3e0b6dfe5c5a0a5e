package dev.lopper.access.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.ColorScheme;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.Visitor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

@Slow
class DesignSystemIT extends LopperIT {
  private static final String LIGHT = "rgb(247, 248, 248)";
  private static final String DARK = "rgb(14, 18, 17)";

  @Test
  void anAssetIsLinkedByAHashOfItsContentAndNeedsNoLogin() {
    Matcher link =
        Pattern.compile("/assets/css/base-[0-9a-f]{32}\\.css")
            .matcher(api.anonymous().get("/login").expect(200).text());

    assertThat(link.find()).isTrue();
    assertThat(api.anonymous().get(link.group()).expect(200).header("Cache-Control"))
        .contains("max-age");
  }

  @Test
  void aLiveRegionUpdatesAndRedrawsItsChartButLeavesAnEditedFormAlone() {
    Page page = browser.open("/gallery");
    assertThat(page.locator("#rendering")).not().hasText(page.textContent("#rendering"));
    assertThat(page.locator(".chart canvas")).hasCount(1);

    page.fill("#note", "half a thought");
    page.click("h1");
    page.waitForResponse("**/gallery/region", () -> {});
    page.waitForResponse("**/gallery/region", () -> {});

    assertThat(page.locator("#note")).hasValue("half a thought");
    page.hover(".u-over");
    assertThat(page.locator(".u-legend")).containsText("2030-01-01 00:05:00 UTC");
    assertThat(page.locator(".u-legend")).containsText("5.29 GiB");
    browser.screenshot("gallery");
  }

  @Test
  void htmxAsksFirstSendsTheCsrfTokenAndShowsARefusalAsText() {
    Page page = browser.open("/gallery");

    page.click("button:text('Refuse')");
    page.click("dialog button:text('Go on')");

    assertThat(page.locator("#toasts")).hasText("<b>Not now.</b>");
  }

  @Test
  void aPageWhoseSessionHasEndedGoesToSignIn() {
    String name = Visitor.newUser(api, "viewer");
    Page page = browser.logIn(name, Visitor.PASSWORD);
    page.navigate("/gallery");

    api.delete("/api/v1/users/" + name).expect(204);

    assertThat(page.getByText("Your session has ended")).isVisible();
    assertThat(page.locator(".sidebar")).hasCount(0);
  }

  @Test
  void theThemeFollowsTheSystemUntilItIsToggled() {
    Page page = browser.open("/account");
    assertThat(page.locator("body")).hasCSS("background-color", LIGHT);
    page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
    assertThat(page.locator("body")).hasCSS("background-color", DARK);

    page.click("[data-theme-toggle]");
    page.reload();

    assertThat(page.locator("body")).hasCSS("background-color", LIGHT);
  }

  @Test
  void theLogoAndTheIconsAreDrawn() {
    Page page = browser.open("/account");

    assertThat(page.evaluate("document.querySelector('.brand img').naturalWidth > 0"))
        .isEqualTo(true);
    page.waitForFunction(
        "() => [...document.querySelectorAll('.menu use')].every(icon => icon.getBBox().width > 0)");
  }

  @Test
  void thePagerKeepsTheRestOfTheQuery() {
    Page page = browser.open("/gallery?sort=a%20b&cursor=1");

    assertThat(page.getAttribute("a[rel=next]", "href")).isEqualTo("?sort=a%20b&cursor=a%26b");
  }
}
