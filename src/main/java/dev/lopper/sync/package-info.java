/** Tells an orchestrator when all that a source had committed is in BigQuery. */
@NullMarked
package dev.lopper.sync;

import org.jspecify.annotations.NullMarked;
