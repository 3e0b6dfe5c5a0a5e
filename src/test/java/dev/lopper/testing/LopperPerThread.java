package dev.lopper.testing;

import java.nio.file.Path;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;

/**
 * Gives each thread that runs tests a Lopper of its own, with its own database and sandbox. So a
 * Lopper serves one test at a time, while all share the JVM's loaded and compiled code.
 */
final class LopperPerThread implements ContextCustomizerFactory {
  /** Spring keeps one context for all test classes whose customizers are equal. */
  private record OwnData(Thread owner) implements ContextCustomizer {
    @Override
    public void customizeContext(
        ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
      Path folder = Scratch.folder();
      SpringApplication.getShutdownHandlers().add(() -> Scratch.delete(folder));
      TestPropertyValues.of("lopper.data-dir=" + folder).applyTo(context);
    }
  }

  @Override
  public ContextCustomizer createContextCustomizer(
      Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
    return new OwnData(Thread.currentThread());
  }
}
