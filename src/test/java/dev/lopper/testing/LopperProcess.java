package dev.lopper.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.Lopper;
import dev.lopper.local.LocalPostgres;
import dev.lopper.local.PostgresPrograms;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Lopper in a JVM of its own. Unless variables say otherwise it is in local mode, without the demo,
 * with the admin password and token of {@link LopperIT}. Ports and data outlive a restart.
 */
public final class LopperProcess implements AutoCloseable {
  public static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  /** What spares a short-lived JVM work. The pom says why, and gives the tests' own the same. */
  public static final List<String> QUICK_START_OPTIONS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:MetaspaceSize=256m",
          "-XX:ActiveProcessorCount=1",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-BytecodeVerificationRemote");

  private final Path folder = Scratch.folder();
  private final Path log = folder.resolve("lopper.log");
  private final Map<String, String> variables = new HashMap<>();
  private final List<String> jvmOptions = new ArrayList<>(QUICK_START_OPTIONS);
  private final List<String> program;
  private ProcessBuilder givenCommand;
  private Process process;

  public LopperProcess() {
    this(null);
  }

  /** {@code program} is the JVM's arguments that name what to run, or null for the usual. */
  LopperProcess(List<String> program) {
    this.program = program;
    with("SERVER_ADDRESS", "127.0.0.1");
    with("SERVER_PORT", Integer.toString(Scratch.freePort()));
    with("LOPPER_SANDBOX_PORT", Integer.toString(Scratch.freePort()));
    with("LOPPER_DATA_DIR", folder.resolve("data").toString());
    with("LOPPER_DEMO", "false");
    with("LOPPER_ADMIN_PASSWORD", LopperIT.ADMIN_PASSWORD);
    with("LOPPER_ADMIN_TOKEN", LopperIT.ADMIN_TOKEN);
    with("NO_GCE_CHECK", "true");
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Runs this jar as it is shipped, so the JVM verifies its classes. */
  public static LopperProcess ofJar(Path jar) {
    return new LopperProcess(List.of("-XX:+BytecodeVerificationRemote", "-jar", jar.toString()));
  }

  /** Runs exactly this command, with only its variables, among which must be SERVER_PORT. */
  public static LopperProcess of(ProcessBuilder command) {
    LopperProcess lopper = new LopperProcess();
    lopper.givenCommand = command;
    lopper.variables.clear();
    return lopper.with(command.environment());
  }

  /** Sets a variable for the next start, or with a null value unsets it. */
  public LopperProcess with(String name, String value) {
    variables.compute(name, (unused, old) -> value);
    return this;
  }

  public LopperProcess with(Map<String, String> more) {
    more.forEach(this::with);
    return this;
  }

  /** Leaves out {@link #QUICK_START_OPTIONS}, as a measurement must. */
  public LopperProcess withUsualJvm() {
    jvmOptions.removeAll(QUICK_START_OPTIONS);
    return this;
  }

  public LopperProcess withJvmOption(String option) {
    jvmOptions.add(option);
    return this;
  }

  /** Starts it, or starts it again, and waits until it is ready. */
  public LopperProcess start() {
    return launch().awaitReady();
  }

  /** Starts it without waiting. */
  public LopperProcess launch(String... arguments) {
    ProcessBuilder builder = givenCommand != null ? givenCommand : command(arguments);
    builder.environment().putAll(variables);
    try {
      process =
          builder.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile())).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  private ProcessBuilder command(String... arguments) {
    // Native libraries are unpacked into the temporary folder, and a killed JVM leaves them there.
    ProcessBuilder builder = new ProcessBuilder(JAVA, "-Xmx1g", "-Djava.io.tmpdir=" + folder);
    builder.command().addAll(jvmOptions);
    builder
        .command()
        .addAll(
            program != null
                ? program
                : UnpackedJar.arguments().orElse(List.of(Lopper.class.getName())));
    builder.command().addAll(List.of(arguments));
    builder.environment().keySet().removeIf(name -> name.matches("(LOPPER|SPRING|SERVER)_.*"));
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return builder;
  }

  public LopperProcess awaitReady() {
    try {
      await()
          .atMost(Timeouts.START)
          .pollInterval(Duration.ofMillis(200))
          .ignoreExceptionsInstanceOf(UncheckedIOException.class)
          .until(() -> !isAlive() || api().anonymous().get(readinessPath()).status() == 200);
    } catch (ConditionTimeoutException late) {
      signal("QUIT");
      await().atMost(Timeouts.WAIT).until(() -> log().contains("JNI global refs"));
      throw new AssertionError("Lopper did not become ready. Its log and threads:\n" + log(), late);
    }
    if (!isAlive()) {
      throw new AssertionError("Lopper ended instead of starting:\n" + log());
    }
    return this;
  }

  private String readinessPath() {
    return variables.containsKey("MANAGEMENT_SERVER_PORT")
        ? "/readyz"
        : "/actuator/health/readiness";
  }

  /** Starts it, which must fail with this reason, said once and with no stack trace. */
  public void assertRefusesToStart(String reason) {
    assertThat(launch().awaitExit()).isOne();
    assertThat(log()).containsOnlyOnce(reason).doesNotContain("\tat ", "WARN");
  }

  /** Waits for the process to end, and returns its exit code. */
  public int awaitExit() {
    return process
        .onExit()
        .orTimeout(Timeouts.START.toSeconds(), TimeUnit.SECONDS)
        .join()
        .exitValue();
  }

  /** SIGKILL. */
  public void kill() {
    process.destroyForcibly();
    awaitExit();
  }

  /** SIGTERM; returns once the process has ended. */
  public void terminate() {
    process.destroy();
    awaitExit();
  }

  /** SIGSTOP. */
  public void suspend() {
    signal("STOP");
  }

  /** SIGCONT. */
  public void resume() {
    signal("CONT");
  }

  /** SIGKILL, then a new start. */
  public void killAndRestart() {
    kill();
    start();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public long pid() {
    return process.pid();
  }

  public String url() {
    return "http://127.0.0.1:" + variables.get("SERVER_PORT");
  }

  /** A client with the admin token. */
  public Api api() {
    return new Api(url()).withToken(LopperIT.ADMIN_TOKEN);
  }

  /** The sandbox that this process uses: its own, or the one it was given. */
  public String sandboxUrl() {
    return variables.getOrDefault(
        "LOPPER_SANDBOX_URL", "http://127.0.0.1:" + variables.get("LOPPER_SANDBOX_PORT"));
  }

  public SandboxClient bigQuery() {
    return new SandboxClient(sandboxUrl());
  }

  public Path dataFolder() {
    return Path.of(variables.get("LOPPER_DATA_DIR"));
  }

  /** All that it has printed, over all its starts. */
  public String log() {
    try {
      return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills it, stops the PostgreSQL server that this leaves behind, and deletes its files. */
  @Override
  public void close() {
    if (process != null) {
      kill();
    }
    Path postgres = folder.resolve("data").resolve("postgres");
    try {
      if (Files.exists(postgres)) {
        LocalPostgres.open(PostgresPrograms.bundled(folder), postgres).close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Scratch.delete(folder);
  }

  private void signal(String name) {
    Programs.run("sh", "-c", "kill -" + name + " " + pid()).expectSuccess();
  }
}
