package dev.lopper.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser.NewContextOptions;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.BrowserType.LaunchOptions;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.Playwright.CreateOptions;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.Cookie;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One test's windows on a Lopper, in a Chromium that its thread's tests share. Closing it fails the
 * test if a script threw, logged an error or broke the content security policy.
 */
public final class Browser implements AutoCloseable {
  private static final double TIMEOUT_MILLIS = (double) Timeouts.WAIT.toMillis();

  // Playwright serves only one thread.
  private static final ThreadLocal<com.microsoft.playwright.Browser> CHROMIUM =
      ThreadLocal.withInitial(Browser::launch);

  private static final Map<String, Visitor> ADMINS = new ConcurrentHashMap<>();

  private final String url;
  private final List<BrowserContext> windows = new ArrayList<>();
  private final List<String> errors = new ArrayList<>();
  private Page admin;
  private Page newest;

  public Browser(String url) {
    this.url = url;
  }

  /** The page that is logged in as admin. It takes paths, such as {@code navigate("/tables")}. */
  public Page page() {
    return admin == null ? open("/") : admin;
  }

  /**
   * Takes the admin's page to a path. It logs in by HTTP, which spares the drawing of two pages.
   */
  public Page open(String path) {
    if (admin == null) {
      String[] cookie = ADMINS.compute(url, Browser::signedIn).cookie().split("=", 2);
      admin = anonymousPage();
      admin.context().addCookies(List.of(new Cookie(cookie[0], cookie[1]).setUrl(url)));
    }
    admin.navigate(path);
    return admin;
  }

  /** A password is slow to check by design, so a session serves until a test ends it. */
  private static Visitor signedIn(String url, Visitor earlier) {
    return earlier != null && earlier.isSignedIn()
        ? earlier
        : Visitor.signedIn(url, "admin", LopperIT.ADMIN_PASSWORD);
  }

  /** A new window, in which this user has logged in. */
  public Page logIn(String user, String password) {
    Page page = anonymousPage();
    page.navigate("/login");
    page.fill("input[name=username]", user);
    page.fill("input[name=password]", password);
    page.press("input[name=password]", "Enter");
    page.waitForURL(address -> !address.contains("/login"));
    return page;
  }

  /** A new window with no cookies. */
  public Page anonymousPage() {
    BrowserContext window =
        CHROMIUM
            .get()
            .newContext(new NewContextOptions().setBaseURL(url).setViewportSize(1280, 900));
    windows.add(window);
    window.setDefaultTimeout(TIMEOUT_MILLIS);
    window.onWebError(error -> errors.add(error.error()));
    window.onConsoleMessage(
        message -> {
          if (message.type().equals("error") && !isRefusal(message.text(), message.location())) {
            errors.add(message.text() + " at " + message.location());
          }
        });
    newest = window.newPage();
    return newest;
  }

  /** With {@code -Dscreenshots}, saves the newest window as target/screenshots/NAME.png. */
  public void screenshot(String name) {
    if (Boolean.getBoolean("screenshots")) {
      Path file = Path.of("target", "screenshots", name + ".png");
      newest.screenshot(new Page.ScreenshotOptions().setPath(file).setFullPage(true));
    }
  }

  /** Forgets the errors that hold this text, because the test caused them. */
  public void forgive(String text) {
    errors.removeIf(error -> error.contains(text));
  }

  @Override
  public void close() {
    windows.forEach(BrowserContext::close);
    assertThat(errors).as("Errors in the browser's console").isEmpty();
  }

  /** Chromium logs every 4xx, but a refused form or page is no fault. A missing asset is. */
  private static boolean isRefusal(String text, String location) {
    return text.contains("status of 4") && !location.matches(".*\\.(js|css|svg|png)\\b.*");
  }

  private static synchronized com.microsoft.playwright.Browser launch() {
    PlaywrightAssertions.setDefaultAssertionTimeout(TIMEOUT_MILLIS);
    Playwright playwright =
        Playwright.create(
            new CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    Runtime.getRuntime().addShutdownHook(new Thread(playwright::close));
    return playwright
        .chromium()
        .launch(
            new LaunchOptions()
                .setTimeout((double) Timeouts.START.toMillis())
                .setExecutablePath(
                    // The shell is Chromium without its toolbars, which cost more to start
                    // for each window than most tests do to run.
                    Programs.require(
                        "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"))
                .setArgs(
                    List.of(
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync")));
  }
}
