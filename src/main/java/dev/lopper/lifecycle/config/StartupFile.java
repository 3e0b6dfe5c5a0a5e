package dev.lopper.lifecycle.config;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.support.web.SentBody;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/**
 * Applies LOPPER_CONFIG_FILE. A file that cannot be read stops the start, and so a roll-out.
 * Anything else may pass, so it is tried again in the background.
 */
@Component
public class StartupFile implements SmartLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(StartupFile.class);
  private static final Duration FIRST_WAIT = Duration.ofSeconds(1);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /** How far this replica has come with the file, and what blocks the rest. */
  public record State(String path, boolean applied, List<FieldProblem> errors) {}

  private final Configurator configurator;
  private final String path;
  private final @Nullable ConfigurationFile file;
  private final Set<String> done = new HashSet<>();
  private volatile State state;
  private volatile CountDownLatch stopped = new CountDownLatch(0);

  StartupFile(Configurator configurator, @Value("${lopper.config-file:}") String path) {
    this.configurator = configurator;
    this.path = path.strip();
    this.file = path.isBlank() ? null : read(Path.of(this.path), System.getenv());
    this.state = new State(this.path, false, List.of());
  }

  /** Empty if there is no such file. */
  public Optional<State> state() {
    return file == null ? Optional.empty() : Optional.of(state);
  }

  /** The tables and topics of a source that the file lists, until all of it is applied. */
  public List<String> awaitedOrigins(String source) {
    if (file == null || state.applied()) {
      return List.of();
    }
    return file.tables().stream()
        .flatMap(entry -> Stream.ofNullable(entry.request().source()))
        .filter(reference -> source.equals(Texts.orEmpty(reference.name())))
        .map(
            reference ->
                Texts.orEmpty(reference.table() != null ? reference.table() : reference.topic()))
        .toList();
  }

  static ConfigurationFile read(Path path, Map<String, String> environment) {
    String errors;
    try (InputStream bytes = Files.newInputStream(path)) {
      ConfigurationFile file = ConfigurationFile.mounted(SentBody.textOf(bytes), environment);
      if (file.problems().errors().isEmpty()) {
        return file;
      }
      errors = listed(file.problems().errors());
    } catch (RefusedException refusal) {
      errors = listed(refusal.problemsOrDetail());
    } catch (IOException e) {
      errors = "It is missing, is not a file, or may not be read.";
    }
    throw new IllegalStateException("Cannot use LOPPER_CONFIG_FILE, " + path + ". " + errors);
  }

  private void applyUntilDone(ConfigurationFile configuration, CountDownLatch stop) {
    long wait = FIRST_WAIT.toMillis();
    try {
      while (!attempt(configuration) && !stop.await(wait, TimeUnit.MILLISECONDS)) {
        wait = Math.min(2 * wait, LONGEST_WAIT.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean attempt(ConfigurationFile configuration) {
    List<FieldProblem> errors;
    try {
      errors = configurator.applyWhatItCan(configuration, done).errors();
    } catch (RefusedException lockedByAnotherReplica) {
      return false;
    } catch (RuntimeException failure) {
      errors = List.of(new FieldProblem("", failure.toString()));
    }
    if (errors.isEmpty()) {
      LOG.info("The settings are as {} gives them", path);
    } else if (!errors.equals(state.errors()) && isRunning()) {
      LOG.warn("Cannot apply all of {} yet, and keeps trying. {}", path, listed(errors));
    }
    state = new State(path, errors.isEmpty(), errors);
    return errors.isEmpty();
  }

  private static String listed(List<FieldProblem> problems) {
    return problems.stream()
        .map(each -> each.message() + (each.field().isEmpty() ? "" : " (" + each.field() + ")"))
        .collect(Collectors.joining(" "))
        .replaceAll("\\p{Cntrl}", " ");
  }

  @Override
  public void start() {
    CountDownLatch stop = new CountDownLatch(1);
    stopped = stop;
    if (file != null) {
      Thread thread = new Thread(() -> applyUntilDone(file, stop), "configuration-file");
      thread.setDaemon(true);
      thread.start();
    }
  }

  @Override
  public void stop() {
    stopped.countDown();
  }

  @Override
  public boolean isRunning() {
    return stopped.getCount() > 0;
  }
}
