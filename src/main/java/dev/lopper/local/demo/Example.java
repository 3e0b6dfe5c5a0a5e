package dev.lopper.local.demo;

import java.time.Duration;
import java.time.Instant;

/** One thing that the demo shows. A single thread calls these. */
interface Example {
  String name();

  /** The time between two calls of {@link #generateTraffic}. */
  Duration trafficInterval();

  /** Runs until it has succeeded once, so it must be safe to repeat after a crash at any point. */
  void setUp(DemoActions actions, Instant beganAt);

  /** Makes a little traffic, without growing the data for ever. */
  void generateTraffic(DemoActions actions, Instant now);
}
