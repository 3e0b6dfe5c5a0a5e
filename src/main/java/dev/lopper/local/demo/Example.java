package dev.lopper.local.demo;

import java.time.Duration;
import java.time.Instant;

/** One thing that the demo shows. A single thread calls these. */
abstract class Example {
  final String name;

  /** The time between two calls of {@link #generateTraffic}. */
  final Duration trafficInterval;

  Example(String name, Duration trafficInterval) {
    this.name = name;
    this.trafficInterval = trafficInterval;
  }

  /** Runs until it has succeeded once, so it must be safe to repeat after a crash at any point. */
  abstract void setUp(DemoActions actions, Instant beganAt);

  /** Makes a little traffic, without growing the data for ever. */
  abstract void generateTraffic(DemoActions actions, Instant now);
}
