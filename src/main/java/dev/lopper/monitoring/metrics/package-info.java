/** What Prometheus is told about tables and sources. */
@NullMarked
package dev.lopper.monitoring.metrics;

import org.jspecify.annotations.NullMarked;
