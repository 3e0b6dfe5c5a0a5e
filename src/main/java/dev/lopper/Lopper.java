package dev.lopper;

import dev.lopper.sandbox.Sandbox;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Starts the control plane, or with the argument {@code sandbox} only the sandbox. */
@SpringBootApplication(proxyBeanMethods = false)
public class Lopper {
  public static void main(String[] args) {
    if (args.length == 0 || !args[0].equals("sandbox")) {
      SpringApplication.run(Lopper.class, args);
    } else if (ModeSelector.HAS_LOCAL_MODE) {
      Sandbox.main(Arrays.copyOfRange(args, 1, args.length));
    } else {
      System.err.println("lopper-server.jar has no sandbox. Run `java -jar lopper.jar sandbox`.");
      System.exit(1);
    }
  }

  /** PostgreSQL and BigQuery keep microseconds, so a stored instant reads back equal. */
  @Bean
  Clock clock() {
    // Not Clock.tick, whose millis() divides by zero on Java 17 when a tick is this short.
    InstantSource micros = () -> Instant.now().truncatedTo(ChronoUnit.MICROS);
    return micros.withZone(ZoneOffset.UTC);
  }
}
